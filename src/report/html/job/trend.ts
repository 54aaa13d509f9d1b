/** A job over time. Each run is one column through the marks of fixes, its ledger, its duration and two buttons that pick it. */
import { formatMs, plural } from '../../../base/format.js';
import { LINE_NAMES, shareText } from '../../../model/account/opening.js';
import type { JobPage, JobRun } from '../../../views/schemas/jobs.js';
import { html, type Content, type Html } from '../html.js';
import { ledgerLegend, STACKED_LINES } from '../ledger-bar.js';
import type { Links } from '../links.js';
import { percent, timeOf } from '../parts.js';
import { fixMarks, fixRules } from './fix-marks.js';
import type { NumberedFix } from './fixes.js';

/** The chart has room for at least this many columns, so that a job's first runs are not as wide as the page. */
const MIN_SLOTS = 10;
/** The part of a column's width that is left free on each side of its bar. */
const GAP = 0.12;
/** The height of the bar of a run whose figure is unknown. */
const STUB = 0.04;

/** Draws a part of a run's bar, between two shares of the chart's height. */
type Part = (kind: string, from: number, to: number) => Html;

export function trendChart(job: JobPage, fixes: readonly NumberedFix[], links: Links): Html {
  const runs = job.runs.shown.toReversed();
  const slots = Math.max(MIN_SLOTS, runs.length);

  const chart = (
    name: string,
    kind: string,
    msOf: (run: JobRun) => number | null,
    bar: (run: JobRun, topMs: number, part: Part, middle: string) => Content,
  ): Html => {
    const topMs = Math.max(0, ...runs.map((run) => msOf(run) ?? 0));
    const columns = runs.map((run, index) => {
      const part: Part = (tone, from, to) =>
        html`<rect
          class="${tone}"
          x="${percent((index + GAP) / slots)}"
          width="${percent((1 - 2 * GAP) / slots)}"
          y="${percent(1 - to)}"
          height="${percent(to - from)}"
        />`;
      // The table of runs has the same links for the keyboard.
      return html`<a href="${links.run(run.runId)}" tabindex="-1"
        ><title>${tooltip(run)}</title>${bar(run, topMs, part, percent((index + 0.5) / slots))}</a
      >`;
    });
    return html`<p class="axis-title">${name}</p>
      <svg class="${kind}" role="img" aria-label="${name} of each run. The table of runs has the figures.">
        ${ticks(topMs)}${columns}${fixRules(runs, fixes, slots)}${kind === 'durations' && dates(runs, slots)}
      </svg>`;
  };

  const lines = STACKED_LINES.filter((line) => runs.some(({ ledger }) => ledger?.core[line]));
  return html`<figure class="trend ${runs.length > MIN_SLOTS && 'crowded'}">
    ${lines.length > 0 && ledgerLegend(lines)} ${fixMarks(runs, fixes, slots, job.currency)}
    ${lines.length > 0 && chart('Core time held', 'ledgers', ({ ledger }) => ledger?.heldCoreMs ?? null, ledgerColumn)}
    ${chart('Duration', 'durations', ({ durationMs }) => durationMs, durationColumn)}
    ${picker(runs, slots, links)}
    <figcaption class="caption">${caption(runs, lines.length > 0)}</figcaption>
  </figure>`;
}

function ledgerColumn({ ledger, complete }: JobRun, topMs: number, part: Part): Content {
  let belowMs = 0;
  const parts = STACKED_LINES.map((line) => {
    const ms = ledger?.core[line];
    return ms ? part(line, belowMs / topMs, (belowMs += ms) / topMs) : null;
  });
  return html`<g class="${!complete && 'partial'}">${parts}</g>`;
}

function durationColumn(
  { outcome, durationMs, wastedWallMs }: JobRun,
  topMs: number,
  part: Part,
  middle: string,
): Content {
  const height = durationMs === null ? STUB : Math.max(0.01, durationMs / topMs || 0);
  if (outcome === 'failed')
    return html`${part('failed', 0, height)}<text
        class="middle cross"
        x="${middle}"
        y="${percent(1 - height)}"
        dy="-3"
        >×</text
      >`;
  if (durationMs === null) return part('faint', 0, height);
  return [
    part('unknown', 0, height),
    wastedWallMs > 0 && part('flagged', Math.max(0, height - wastedWallMs / topMs), height),
  ];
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

function dates(runs: readonly JobRun[], slots: number): Html {
  const [first, last] = [runs[0], runs.at(-1)].map((run) => run?.startedAt?.slice(0, 10));
  // Under few bars, the two dates would run into each other.
  if (runs.length <= 0.6 * slots)
    return html`<text y="100%" dy="16">${[...new Set([first, last])].filter(Boolean).join(' to ')}</text>`;
  return html`<text y="100%" dy="16">${first}</text
    ><text class="end" x="${percent(runs.length / slots)}" y="100%" dy="16">${last}</text>`;
}

/** Radio buttons need no script, and the arrow keys move along them. */
function picker(runs: readonly JobRun[], slots: number, links: Links): Content {
  const [before, after] = runs.slice(-2);
  if (!before || !after) return null;
  const row = (label: string, chosen: JobRun): Html =>
    html`<div role="radiogroup" aria-label="The run ${label.toLowerCase()}">
      <span class="name" aria-hidden="true">${label}</span>
      ${runs.map((run) => html`<label><input type="radio" name="${label.toLowerCase()}" value="${run.runId}" aria-label="${timeOf(run.startedAt)}, ${run.outcome}" ${run === chosen && 'checked'} /></label>`)}
      ${Array.from({ length: slots - runs.length }, () => html`<span></span>`)}
    </div>`;
  return html`<form action="${links.diff(before.runId, after.runId)}">
    ${row('Before', before)}${row('After', after)}<button>Compare the two runs</button>
  </form>`;
}

function caption(runs: readonly JobRun[], hasLedgers: boolean): Html {
  return html`Each bar is a run, and leads to it.
  ${runs.some((run) => run.wastedWallMs > 0 && run.outcome !== 'failed') && html`<span class="key">Orange</span> is the part of a duration that fixes would save.`}
  ${runs.some((run) => run.outcome === 'failed') && 'A run that failed is red, with a cross.'}
  ${runs.some((run) => run.durationMs === null && run.outcome !== 'failed') && 'A run without an end has a stub for its duration.'}
  ${runs.some((run) => run.ledger && !run.complete) && 'A pale ledger lacks some events, and missing tasks look like idle cores.'}
  ${hasLedgers && runs.some((run) => !run.ledger) && 'A gap is a run without a ledger.'}`;
}
