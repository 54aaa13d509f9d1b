/** The bars of a job's trend: one for each run, in a chart of its ledger and in one of its duration. */
import { formatMs, plural } from '../../../base/format.js';
import { LINE_NAMES, shareText } from '../../../model/account/opening.js';
import type { JobRun } from '../../../views/schemas/pages/jobs.js';
import { html, type Content, type Html } from '../html.js';
import { STACKED_LINES } from '../ledger-bar.js';
import type { Links } from '../links.js';
import { percent, timeOf } from '../parts.js';

/** The part of a column's width that is left free on each side of its bar. */
const GAP = 0.12;
/** The height of the bar of a run whose figure is unknown. */
const STUB = 0.04;

interface Column {
  /** What the chart's full height stands for. */
  readonly topMs: number;
  readonly middle: string;
  /** Draws a part of the bar, between two shares of the chart's height. */
  readonly part: (tone: string, from: number, to: number) => Html;
}

interface Measure {
  readonly name: string;
  readonly title: string;
  readonly msOf: (run: JobRun) => number | null | undefined;
  readonly draw: (run: JobRun, column: Column) => Content;
}

export const LEDGERS: Measure = {
  name: 'ledgers',
  title: 'Core time held',
  msOf: ({ ledger }) => ledger?.heldCoreMs,
  draw({ ledger, complete }, { topMs, part }) {
    let belowMs = 0;
    const parts = STACKED_LINES.map((line) => {
      const ms = ledger?.core[line];
      if (!ms) return null;
      belowMs += ms;
      return part(line, (belowMs - ms) / topMs, belowMs / topMs);
    });
    return html`<g class="${!complete && 'partial'}">${parts}</g>`;
  },
};

export const DURATIONS: Measure = {
  name: 'durations',
  title: 'Duration',
  msOf: ({ durationMs }) => durationMs,
  draw({ outcome, durationMs, wastedWallMs }, { topMs, middle, part }) {
    const height = durationMs === null ? STUB : Math.max(0.01, durationMs / topMs || 0);
    if (outcome === 'failed')
      return html`${part('failed', 0, height)}<text class="middle cross" x="${middle}" dy="-2">×</text>`;
    if (durationMs === null) return part('faint', 0, height);
    const neededShare = Math.max(0, height - wastedWallMs / topMs);
    return [part('unknown', 0, height), wastedWallMs > 0 && part('flagged', neededShare, height)];
  },
};

/** The keyboard skips the bars, since the table of runs has the same links. */
export function bars({ msOf, draw }: Measure, runs: readonly JobRun[], slots: number, links: Links): Content {
  const topMs = Math.max(0, ...runs.map((run) => msOf(run) ?? 0));
  const columns = runs.map((run, index) => {
    const [x, width] = [(index + GAP) / slots, (1 - 2 * GAP) / slots].map(percent);
    const part: Column['part'] = (tone, from, to) =>
      html`<rect
        class="${tone}"
        x="${x}"
        width="${width}"
        y="${percent(1 - to)}"
        height="${percent(to - from)}"
      />`;
    const bar = draw(run, { topMs, part, middle: percent((index + 0.5) / slots) });
    return html`<a href="${links.run(run.runId)}" tabindex="-1"><title>${tooltip(run)}</title>${bar}</a>`;
  });
  return [ticks(topMs), columns];
}

function tooltip({ startedAt, outcome, durationMs, ledger, findings }: JobRun): string {
  const lines = STACKED_LINES.flatMap((line) =>
    ledger?.core[line] ? `\n${shareText(ledger.core[line], ledger.heldCoreMs)} ${LINE_NAMES[line]}` : [],
  );
  return [
    `${timeOf(startedAt)}: ${outcome}`,
    durationMs !== null && `took ${formatMs(durationMs)}`,
    plural(findings.length, 'finding'),
    ledger && `held ${formatMs(ledger.heldCoreMs)} of core time${lines.join('')}`,
  ]
    .filter(Boolean)
    .join(', ');
}

function ticks(topMs: number): Html[] {
  return (topMs > 0 ? [0, 0.5, 1] : [0]).map(
    (share) =>
      html`<rect class="grid" y="${percent(1 - share)}" width="100%" height="1" />
        <text class="end" y="${percent(1 - share)}" dx="-6" dy="4"
          >${share === 0 ? '0' : formatMs(share * topMs)}</text
        >`,
  );
}
