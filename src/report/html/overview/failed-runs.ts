import { plural, shorten } from '../../../base/format.js';
import { titleOf } from '../../../model/findings/report.js';
import type { FailedRun, Overview } from '../../../views/schemas/pages/overview.js';
import { html, type Content, type Html } from '../html.js';
import type { Links } from '../links.js';
import { durationOrDash, nameOf, timeOf } from '../parts.js';
import { table } from '../table.js';
import type { Address } from './address.js';
import { heldOf } from './amounts.js';
import { amountCell, ownerLink } from './columns.js';

const SUMMARY_LENGTH = 180;

/** The jobs that failed last. The list of all failed runs takes its place. */
export function latestFailures(
  { failingJobs, failedRuns, list }: Overview,
  to: Address,
  links: Links,
): Content {
  if (failedRuns === 0 || list === 'failures') return false;
  const items = failingJobs.shown.map(({ latest, failedRuns: count }) => {
    const earlier = count > 1 && `, and ${plural(count - 1, 'earlier run')}`;
    return html`<li>
      <a href="${links.run(latest.runId)}"><b>${nameOf(latest.job)}</b></a>
      <span class="muted">${timeOf(latest.startedAt)}${earlier}</span> ${causeOf(latest)}
    </li>`;
  });
  const others = failingJobs.count - items.length;
  return html`<section class="card failed-runs" aria-labelledby="failed-runs">
    <h2 id="failed-runs">${plural(failedRuns, 'run')} failed, in ${plural(failingJobs.count, 'job')}</h2>
    <ul>
      ${items}
    </ul>
    <a href="${to({ list: 'failures', sort: undefined })}"
      >All failed runs${others > 0 && `, with ${plural(others, 'more job')}`}</a
    >
  </section>`;
}

function causeOf({ failure }: FailedRun): Html {
  if (!failure) return html`<p class="muted">No finding names the cause.</p>`;
  // Beside a failed run, the rule `job-failure` goes without saying.
  const title = titleOf(failure).replace(/^job-failure \((.*)\)$/, '$1');
  const cause = title === 'unknown' ? 'unknown cause' : title;
  return html`<p>
    <span class="badge failed">${cause}</span>
    ${shorten(failure.summary, SUMMARY_LENGTH)}
  </p>`;
}

export function failureTable(
  runs: readonly FailedRun[],
  currency: string | null,
  to: Address,
  links: Links,
): Html {
  return table(
    runs,
    [
      {
        title: 'Run',
        kind: 'wide',
        cell: (run) =>
          html`<a class="subject" href="${links.run(run.runId)}">${nameOf(run.job)}</a>
            ${run.owner !== null && ownerLink(run.owner, to)} ${causeOf(run)}`,
      },
      { title: 'Started', kind: 'number', cell: (run) => timeOf(run.startedAt) },
      { title: 'Duration', kind: 'number', cell: (run) => durationOrDash(run.durationMs) },
      { title: 'Held', kind: 'number', cell: (run) => amountCell(heldOf(run), currency) },
    ],
    { label: 'Failed runs' },
  );
}
