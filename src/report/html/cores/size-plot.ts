/** One figure of a run against its number of cores. The cores are on a logarithmic scale, as sizes double. */
import { formatCount, plural } from '../../../base/format.js';
import { maxBy } from '../../../base/statistics.js';
import type { SizedRun } from '../../../views/schemas/simulation.js';
import { html, type Content, type Html } from '../html.js';
import { percent } from '../parts.js';
import { widthsToClear, type Anchor } from './labels.js';

export interface Measure {
  readonly title: string;
  readonly valueOf: (run: SizedRun) => number;
  /** The lines of a point's label. */
  readonly textsOf: (run: SizedRun) => readonly string[];
}

export interface Sizes {
  /** Smallest first. */
  readonly runs: readonly SizedRun[];
  readonly today: number;
  readonly enough: number;
}

interface Point {
  readonly run: SizedRun;
  readonly at: number;
  readonly y: string;
  readonly anchor: Anchor;
  /** "today", "enough", both or neither. */
  readonly role: string;
}

/** The shares of the plot that are left free for labels. */
const [MARGIN, HEADROOM] = [0.1, 0.25];
/** Where the two marked sizes are closer than this share of the width, their labels lean away from each other. */
const CLOSE = 0.22;
const LINE_PX = 12;

export const roleOf = (cores: number, { today, enough }: Sizes): string =>
  [cores === today && 'today', cores === enough && 'enough'].filter(Boolean).join(', ');

export function sizePlot(sizes: Sizes, { title, valueOf, textsOf }: Measure): Html {
  const points = pointsOf(sizes, valueOf);
  const lines = points.slice(1).map((to, index) => {
    const from = points[index] ?? to;
    return html`<line x1="${percent(from.at)}" y1="${from.y}" x2="${percent(to.at)}" y2="${to.y}" />`;
  });
  // Where labels would collide, those of the marked sizes stay.
  const ranked = points.toSorted((a, b) => Number(b.role !== '') - Number(a.role !== ''));
  const description = sizes.runs
    .map((run) => `${textsOf(run).join(' or ')} on ${plural(run.cores, 'core')}`)
    .join(', ');
  return html`<figure class="size-plot">
    <figcaption>${title} <span class="muted">by number of cores</span></figcaption>
    <svg role="img" aria-label="${description}">
      <rect class="faint" y="100%" width="100%" height="1" />
      ${lines}${ranked.toReversed().map((point) => dot(point, sizes))}
      ${labels(ranked, ({ run, y }) => ({ texts: textsOf(run), y, dy: 1 - LINE_PX * textsOf(run).length }))}
      ${labels(ranked, ({ run, role }) => ({ texts: [formatCount(run.cores), role].filter(Boolean), y: '100%', dy: 14 }))}
    </svg>
  </figure>`;
}

function pointsOf(sizes: Sizes, valueOf: Measure['valueOf']): Point[] {
  const { runs, today, enough } = sizes;
  const [least, most] = [runs[0]?.cores ?? today, runs.at(-1)?.cores ?? today];
  const along = (cores: number): number =>
    most > least ? MARGIN + ((1 - 2 * MARGIN) * Math.log(cores / least)) / Math.log(most / least) : 0.5;
  const highest = Math.max(1, ...runs.map(valueOf));
  const lean = today !== enough && Math.abs(along(today) - along(enough)) < CLOSE;
  return runs.map((run) => {
    const role = roleOf(run.cores, sizes);
    const side = run.cores === Math.min(today, enough) ? 'end' : 'start';
    const y = percent(1 - ((1 - HEADROOM) * valueOf(run)) / highest);
    return { run, role, y, at: along(run.cores), anchor: role && lean ? side : 'middle' };
  });
}

function dot({ run: { cores }, at, y, role }: Point, { today, enough }: Sizes): Content {
  const x = percent(at);
  return [
    role && html`<line class="drop" x1="${x}" y1="${y}" x2="${x}" y2="100%" />`,
    cores === enough && html`<circle class="enough" cx="${x}" cy="${y}" r="7" />`,
    html`<circle
      class="${cores === today ? 'today' : 'plain'}"
      cx="${x}"
      cy="${y}"
      r="${cores === today ? 4.5 : 3}"
    />`,
  ];
}

function labels(
  points: readonly Point[],
  labelOf: (point: Point) => { texts: readonly string[]; y: string; dy: number },
): Content {
  const all = points.map((point) => ({ ...point, ...labelOf(point) }));
  const widths = widthsToClear(
    all.map(({ texts, at, anchor }) => ({ text: maxBy(texts, ({ length }) => length) ?? '', at, anchor })),
  );
  return all.map(({ texts, at, anchor, role, y, dy }, index) => {
    const width = widths[index];
    if (!width) return null;
    const kind = `${anchor} ${width}${role && ' marked'}`;
    return texts.map(
      (text, line) =>
        html`<text class="${kind}" x="${percent(at)}" y="${y}" dy="${dy + line * LINE_PX}">${text}</text>`,
    );
  });
}
