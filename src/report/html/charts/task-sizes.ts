/**
 * Plots each task's bytes against its records. Both scales are logarithmic, and tasks on the diagonal have the median
 * task's row size. A hot key adds ordinary rows, so it moves a task along the diagonal. A giant row moves it straight up.
 */
import { formatBytes, formatRatio, plural } from '../../../base/format.js';
import type { FlowName } from '../../../model/facts/stage-profile.js';
import type { TaskSize, TaskSizes } from '../../../views/schemas/pages/charts.js';
import { html, type Html } from '../html.js';
import { percent } from '../parts.js';

const FLOW_NAMES: Record<FlowName, string> = {
  input: 'input',
  shuffleRead: 'shuffle read',
  shuffleWrite: 'shuffle write',
  output: 'output',
};

/** The axes span at least these multiples of the median, so that an even stage looks like one dot. */
const MIN_RANGE = [1 / 2, 16];
const MARGIN = 0.1;
const MAX_TICKS = 4;

const compact = new Intl.NumberFormat('en-US', { notation: 'compact' });

export const taskSizeGuide = (): Html =>
  html`<p class="caption">
    Each dot is a group of similar tasks, and the ringed dot is the heaviest task. Tasks on the dashed line
    have the median row size. A hot key moves a task along the line, and a giant row moves it straight up.
  </p>`;

export function taskSizeChart(sizes: TaskSizes, hasFindings: boolean): Html {
  const { stage, flow, tasks, median, heaviest, clusters } = sizes;
  const dots = clusters.length > 0 ? clusters : [{ ...median, tasks: tasks - 1 }];
  const multiples = [...dots, heaviest].flatMap(({ bytes, records }) => [
    bytes / median.bytes,
    records / median.records,
  ]);
  const logs = [...multiples, ...MIN_RANGE].map(Math.log);
  const [least, most] = [Math.min(...logs), Math.max(...logs)];
  const [low, high] = [least - MARGIN * (most - least), most + MARGIN * (most - least)];
  const along = (value: number, middle: number): number => (Math.log(value / middle) - low) / (high - low);
  const x = (records: number): string => percent(along(records, median.records));
  const y = (bytes: number): string => percent(1 - along(bytes, median.bytes));
  const dot = ({ bytes, records }: TaskSize, radius: number, kind: string): Html =>
    html`<circle class="${kind}" cx="${x(records)}" cy="${y(bytes)}" r="${radius.toFixed(1)}" />`;

  const within = (middle: number, base: number): number[] =>
    powersBetween(middle * Math.exp(low), middle * Math.exp(high), base);
  const byteTicks = within(median.bytes, 4).map(
    (bytes) =>
      html`<rect class="grid" y="${y(bytes)}" width="100%" height="1" />
        <text class="end" y="${y(bytes)}" dx="-6" dy="4">${formatBytes(bytes)}</text>`,
  );
  const recordTicks = within(median.records, 10).map(
    (records) =>
      html`<rect class="grid" x="${x(records)}" width="1" height="100%" />
        <text class="middle" x="${x(records)}" y="100%" dy="15">${compact.format(records)}</text>`,
  );
  const caption = captionOf(sizes);
  return html`<figure class="scatter">
    <h4>Stage ${stage} <span class="muted">${FLOW_NAMES[flow]} · ${plural(tasks, 'task')}</span></h4>
    <svg role="img" aria-label="${caption}">
      ${byteTicks}${recordTicks}
      <rect class="frame" width="100%" height="100%" />
      <line class="diagonal" x1="0" y1="100%" x2="100%" y2="0" />
      <text class="middle" x="50%" y="100%" dy="30">records</text>
      <text class="hint" x="6" y="13">↑ wider rows</text>
      <text class="hint end" x="100%" y="36%" dx="-6">more rows ↗</text>
      ${dots.map((cluster) => dot(cluster, Math.min(9, 3 + 1.5 * Math.log10(cluster.tasks)), 'tasks'))}
      <line
        class="reach"
        x1="${x(median.records)}"
        y1="${y(median.bytes)}"
        x2="${x(heaviest.records)}"
        y2="${y(heaviest.bytes)}"
      />
      ${dot(heaviest, 5, hasFindings ? 'heaviest flagged' : 'heaviest')}
    </svg>
    <figcaption class="caption">${caption}</figcaption>
  </figure>`;
}

function captionOf({ flow, median, heaviest, clusters }: TaskSizes): string {
  const [bytes, records] = [heaviest.bytes / median.bytes, heaviest.records / median.records];
  return (
    `The heaviest task has ${formatBytes(heaviest.bytes)} in ${plural(heaviest.records, 'record')}: ` +
    `${formatRatio(bytes)} the bytes and ${formatRatio(records)} the records of the median task.` +
    (flow === 'input' && bytes > 2 * records
      ? ' Input bytes also vary with caching and with skipped columns.'
      : '') +
    (clusters.length === 0
      ? ' Retention has removed the other tasks, so only the heaviest and the median are drawn.'
      : '')
  );
}

function powersBetween(low: number, high: number, base: number): number[] {
  const first = Math.max(0, Math.ceil(Math.log(low) / Math.log(base)));
  const count = Math.floor(Math.log(high) / Math.log(base)) - first + 1;
  const stride = Math.max(1, Math.ceil(count / MAX_TICKS));
  return Array.from({ length: Math.ceil(count / stride) }, (_, i) => base ** (first + i * stride));
}
