/** A job's fixes: where each landed, what it saved against what was predicted, and where its problem came back. */
import { formatCount, formatMs, listOf } from '../../../base/format.js';
import { titleOf } from '../../../model/findings/report.js';
import type { JobFix, JobPage, JobRun } from '../../../views/schemas/pages/jobs.js';
import { outcomeText } from '../../terminal/savings.js';
import { html, type Content, type Html } from '../html.js';
import type { Links } from '../links.js';
import { linked, meter, timeOf } from '../parts.js';

export interface NumberedFix extends JobFix {
  /** Ties the fix to its marks in the trend and in the table of runs. */
  readonly number: number;
}

export interface FixMark {
  readonly fix: NumberedFix;
  readonly kind: 'landed' | 'undone';
  readonly text: string;
}

/** Oldest first, as the trend is read. */
export function numberedFixes({ fixes }: JobPage): NumberedFix[] {
  return fixes.shown
    .toSorted((a, b) => Date.parse(a.fixedAt ?? '') - Date.parse(b.fixedAt ?? ''))
    .map((fix, index) => ({ ...fix, number: index + 1 }));
}

export const fixAnchor = ({ number }: NumberedFix): string => `fix-${number}`;

/** The fixes that landed with this run, and those whose problem came back in it. */
export function marksOf({ runId, startedAt }: JobRun, fixes: readonly NumberedFix[]): FixMark[] {
  return fixes.flatMap((fix): FixMark[] => {
    if (fix.fixedRunId === runId) return [{ fix, kind: 'landed', text: `Fix ${fix.number}` }];
    const isBack = startedAt !== null && fix.problems.some(({ cameBackAt }) => cameBackAt === startedAt);
    return isBack ? [{ fix, kind: 'undone', text: `Fix ${fix.number} undone` }] : [];
  });
}

export function fixList(job: JobPage, fixes: readonly NumberedFix[], links: Links): Content {
  const { count } = job.fixes;
  return (
    count > 0 &&
    html`<h2>Fixes</h2>
      ${fixes.map((fix) => fixCard(fix, job, links))}
      ${count > fixes.length && html`<p class="caption">These are ${fixes.length} of ${formatCount(count)} fixes. The others are on the pages of their runs, and in <code>shufflewatch savings</code>.</p>`}`
  );
}

function fixCard(fix: NumberedFix, { currency, runs }: JobPage, links: Links): Html {
  const { number, problems, beforeRunId, fixedRunId, fixedAt } = fix;
  const returns = problems.map((problem) => {
    const run = runs.shown.find(({ startedAt }) => startedAt === problem.cameBackAt);
    const address = run?.previousRunId ? links.diff(run.previousRunId, run.runId) : undefined;
    return (
      problem.cameBackAt !== null &&
      html`<p class="came-back">
        ${titleOf(problem)} came back on ${linked(address, timeOf(problem.cameBackAt))}, which ended its
        saving.
      </p>`
    );
  });
  return html`<section id="${fixAnchor(fix)}" class="card job-fix">
    <div>
      <h3>Fix ${number}: ${listOf(problems.map(titleOf))} stopped on ${timeOf(fixedAt)}</h3>
      <p>${outcomeText(fix, currency)}</p>
      ${returns}
      ${fix.hasBothRuns && html`<p><a href="${links.diff(beforeRunId, fixedRunId)}">Before and after fix ${number}</a></p>`}
    </div>
    ${againstPrediction(fix)}
  </section>`;
}

/** The sentence beside it has the same figures. */
function againstPrediction({ savedCoreMs, predictedCoreMs }: JobFix): Content {
  if (!predictedCoreMs) return null;
  const wholeMs = Math.max(savedCoreMs, predictedCoreMs);
  return html`<div class="two-bars" aria-hidden="true">
    <span>Saved</span>${meter(savedCoreMs / wholeMs, 'succeeded')}<span
      >${formatMs(Math.max(0, savedCoreMs))}</span
    >
    <span>Predicted</span>${meter(predictedCoreMs / wholeMs, 'faint')}<span
      >${formatMs(predictedCoreMs)}</span
    >
  </div>`;
}
