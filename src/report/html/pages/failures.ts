import type { FailuresPage } from '../../../views/schemas/failures.js';
import { hasFailures } from '../../failure-words.js';
import { endingOf, titleOfEndings } from '../failures/ending.js';
import { WHOLE } from '../failures/group.js';
import { setbacks } from '../failures/setbacks.js';
import { html } from '../html.js';
import type { Links } from '../links.js';
import { page } from '../page.js';
import { badge, byline, nameOf } from '../parts.js';
import { RunLinks } from '../run-links.js';
import { pager } from '../table.js';

export function failuresPage(view: FailuresPage, links: Links): string {
  const { runId, failures, pages } = view;
  const { endings, outcome, queries, attempts, lostExecutors } = failures;
  const parts = new RunLinks(runId, new Set(), links);
  const hasMore = queries.count + attempts.count + lostExecutors.length > 0;
  const frame = {
    title: `Failures of ${nameOf(view.name)}`,
    links,
    trail: [
      [nameOf(view.job), links.job(view)],
      [`run ${runId}`, links.run(runId)],
    ] as const,
    json: links.api.run(runId, ['failures'], { page: view.page }),
  };
  return page(
    frame,
    html`<header>
        <h1>Failures</h1>
        ${byline([badge(outcome), nameOf(view.name), `run ${runId}`])}
      </header>
      ${!hasFailures(failures) && pages === 1 && html`<p class="notice">The log shows no failure in this run.</p>`}
      ${
        endings.length > 0 &&
        html`<section class="card failures ${outcome === 'unknown' ? outcome : 'failed'}" id="failure">
          <h2>${titleOfEndings(failures)}</h2>
          ${endings.map((ending) => endingOf(ending, parts))}
        </section>`
      }
      ${
        hasMore &&
        html`<section class="failures" id="failures">
          <h2>${endings.length > 0 ? 'What else failed' : 'Along the way'}</h2>
          ${pages > 1 && html`<p class="caption">The first page has the latest failures.</p>`}
          ${setbacks(failures, parts, WHOLE)}
        </section>`
      }
      ${pager(view.page, pages, (number) => links.run(runId, ['failures'], { page: number }))}`,
  );
}
