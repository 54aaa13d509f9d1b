import { formatCount } from '../../../base/format.js';
import type { JobPage } from '../../../views/schemas/pages/jobs.js';
import { html, type Content } from '../html.js';
import type { Links } from '../links.js';
import { durationOrDash, headline, timeOf } from '../parts.js';
import { table } from '../table.js';

/** Each problem leads to its cause and its fix in the latest run that had it. */
export function problemTable({ problems: { count, shown }, runs }: JobPage, links: Links): Content {
  return (
    count > 0 &&
    html`<h2>Problems</h2>
      ${table(
        shown,
        [
          {
            title: 'Problem',
            kind: 'wide',
            cell: (problem) =>
              html`<a href="${links.run(problem.latestRunId, ['findings', problem.fingerprint])}"
                  >${headline(problem)}</a
                >
                <code class="muted">${problem.fingerprint}</code>`,
          },
          {
            title: 'Wasted core time',
            kind: 'number',
            cell: (problem) => durationOrDash(problem.wastedCoreMs),
          },
          { title: 'Runs', kind: 'number', cell: (problem) => `${problem.runs} of ${runs.shown.length}` },
          {
            title: 'Last seen',
            kind: 'number',
            cell: (problem) =>
              html`<a href="${links.run(problem.latestRunId)}">${timeOf(problem.latestStartedAt)}</a>`,
          },
        ],
        { label: 'Problems' },
      )}
      ${count > shown.length && html`<p class="caption">These are the ${shown.length} costliest of ${formatCount(count)} problems.</p>`}`
  );
}
