/** One figure of a run against its number of cores. The cores are on a logarithmic scale, as sizes double. */
import { formatCount, plural } from '../../../base/format.js';
import type { SizedRun } from '../../../views/schemas/simulation.js';
import { html, type Html } from '../html.js';
import { percent } from '../parts.js';
import { widthsToClear } from './labels.js';

export interface Measure {
  readonly title: string;
  readonly valueOf: (run: SizedRun) => number;
  readonly textOf: (run: SizedRun) => string;
}

export interface Sizes {
  /** Smallest first. */
  readonly runs: readonly SizedRun[];
  readonly today: number;
  readonly enough: number;
}

/** The shares of the plot that are left free for labels. */
const [MARGIN, HEADROOM] = [0.09, 0.18];
const CLOSE = 0.22;

export function sizePlot({ runs, today, enough }: Sizes, { title, valueOf, textOf }: Measure): Html {
  const logs = runs.map(({ cores }) => Math.log(cores));
  const [least, most] = [Math.min(...logs), Math.max(...logs)];
  const highest = Math.max(1, ...runs.map(valueOf));
  const points = runs.map((run) => ({
    run,
    at: MARGIN + (1 - 2 * MARGIN) * (most > least ? (Math.log(run.cores) - least) / (most - least) : 0.5),
    y: percent(1 - ((1 - HEADROOM) * valueOf(run)) / highest),
  }));
  const lines = points.slice(1).map((to, index) => {
    const from = points[index] ?? to;
    return html`<line x1="${percent(from.at)}" y1="${from.y}" x2="${percent(to.at)}" y2="${to.y}" />`;
  });

  // Where labels would collide, those of the marked sizes stay.
  const rankOf = ({ run }: (typeof points)[number]): number => [enough, today].indexOf(run.cores);
  const ranked = points.toSorted((a, b) => rankOf(b) - rankOf(a));
  const valueWidths = widthsToClear(ranked.map(({ run, at }) => ({ text: textOf(run), at })));
  const tickWidths = widthsToClear(ranked.map(({ run, at }) => ({ text: formatCount(run.cores), at })));
  // The words under two sizes that are close together lean away from each other.
  const areClose = today !== enough && Math.abs(Math.log(today / enough)) < CLOSE * (most - least);
  const marks = ranked.map(({ run, at, y }, rank) => {
    const x = percent(at);
    const [isToday, isEnough] = [run.cores === today, run.cores === enough];
    const weight = isToday || isEnough ? 'marked' : '';
    const word = isToday && isEnough ? 'today, enough' : isToday ? 'today' : 'enough';
    const anchor = !areClose ? 'middle' : run.cores === Math.min(today, enough) ? 'end' : 'start';
    const dx = { end: -1, middle: 0, start: 1 }[anchor];
    return html`<g class="${weight}">
      <title>${plural(run.cores, 'core')}: ${textOf(run)}</title>
      ${weight && html`<line class="drop" x1="${x}" y1="${y}" x2="${x}" y2="100%" />`}
      ${isEnough && html`<circle class="enough" cx="${x}" cy="${y}" r="7" />`}
      <circle class="${isToday ? 'today' : 'plain'}" cx="${x}" cy="${y}" r="${isToday ? 4.5 : 3}" />
      ${valueWidths[rank] && html`<text class="middle value ${valueWidths[rank]}" x="${x}" y="${y}" dy="-11">${textOf(run)}</text>`}
      ${tickWidths[rank] && html`<text class="middle ${tickWidths[rank]}" x="${x}" y="100%" dy="14">${formatCount(run.cores)}</text>`}
      ${weight && html`<text class="${anchor}" x="${x}" y="100%" dx="${dx}" dy="27">${word}</text>`}
    </g>`;
  });
  const description = runs.map((run) => `${textOf(run)} on ${plural(run.cores, 'core')}`).join(', ');
  return html`<figure class="size-plot">
    <figcaption>${title} <span class="muted">by number of cores</span></figcaption>
    <svg role="img" aria-label="${description}">
      <rect class="faint" y="100%" width="100%" height="1" />
      ${lines}${marks.toReversed()}
    </svg>
  </figure>`;
}
