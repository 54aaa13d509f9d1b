/** A job over time. Each run is one column through the marks of fixes, its ledger, its duration and two buttons that pick it. */
import type { CoreLine } from '../../../model/account/ledger.js';
import { LINE_NAMES } from '../../../model/account/opening.js';
import type { JobPage, JobRun } from '../../../views/schemas/pages/jobs.js';
import { html, type Content, type Html } from '../html.js';
import { STACKED_LINES, swatch } from '../ledger-bar.js';
import type { Links } from '../links.js';
import { percent, timeOf } from '../parts.js';
import { bars, DURATIONS, LEDGERS } from './bars.js';
import { fixMarks, fixRules } from './fix-marks.js';
import type { NumberedFix } from './fixes.js';

/** The chart has room for at least this many columns, so that a job's first runs are not as wide as the page. */
const MIN_SLOTS = 10;
/** The caption does not explain a colour that takes less of each bar than this. */
const VISIBLE_SHARE = 0.01;

export function trendChart(job: JobPage, fixes: readonly NumberedFix[], links: Links): Html {
  const runs = job.runs.shown.toReversed();
  const slots = Math.max(MIN_SLOTS, runs.length);
  const lines = STACKED_LINES.filter((line) => runs.some(({ ledger }) => ledger?.core[line]));
  const measures = lines.length > 0 ? [LEDGERS, DURATIONS] : [DURATIONS];
  const charts = measures.map(
    (measure, index) =>
      html`<div class="axis-title"><b>${measure.title}</b>${measure === LEDGERS && legend(lines, runs)}</div>
        ${index === 0 && fixMarks(runs, fixes, slots, job.currency)}
        <svg
          class="${measure.name}"
          role="group"
          aria-label="${measure.title} of each run. The table of runs has the figures."
        >
          ${bars(measure, runs, slots, links)}${fixRules(runs, fixes, slots)}${measure === DURATIONS && dates(runs, slots)}
        </svg>`,
  );
  return html`<figure class="trend ${runs.length > MIN_SLOTS && 'crowded'}">
    ${charts} ${picker(runs, slots, links)}
    <figcaption class="caption">${caption(runs, lines.length > 0)}</figcaption>
  </figure>`;
}

function legend(lines: readonly CoreLine[], runs: readonly JobRun[]): Html {
  return html`<ul class="legend">
    ${lines.map((line) => html`<li>${swatch(line)}${LINE_NAMES[line]}</li>`)}
    ${runs.some((run) => run.ledger && !run.complete) && html`<li>${swatch('work partial')}pale: the run lacks events, and missing tasks look idle</li>`}
  </ul>`;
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
      <span class="choice" aria-hidden="true">${label}</span>
      ${runs.map((run) => html`<label><input type="radio" name="${label.toLowerCase()}" value="${run.runId}" aria-label="${timeOf(run.startedAt)}, ${run.outcome}" ${run === chosen && 'checked'} /></label>`)}
      ${Array.from({ length: slots - runs.length }, () => html`<span></span>`)}
    </div>`;
  return html`<form action="${links.diff(before.runId, after.runId)}">
    ${row('Before', before)}${row('After', after)}<button>Compare the two runs</button>
  </form>`;
}

function caption(runs: readonly JobRun[], hasLedgers: boolean): Html {
  return html`Each bar is a run, and leads to it.
  ${runs.some((run) => run.wastedWallMs > VISIBLE_SHARE * (run.durationMs ?? Infinity) && run.outcome !== 'failed') && html`<span class="key">Orange</span> is the part of a duration that fixes would save.`}
  ${runs.some((run) => run.outcome === 'failed') && 'A run that failed is red, with a cross.'}
  ${runs.some((run) => run.durationMs === null && run.outcome !== 'failed') && 'A run without an end has a stub for its duration.'}
  ${hasLedgers && runs.some((run) => !run.ledger) && 'A gap is a run without a ledger.'}`;
}
