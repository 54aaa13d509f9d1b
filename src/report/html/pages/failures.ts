import type { FailuresPage } from '../../../views/schemas/failures.js';
import { hasFailures } from '../../failure-words.js';
import { endingsCard } from '../failures/ending.js';
import { WHOLE } from '../failures/group.js';
import { setbacks } from '../failures/setbacks.js';
import { html } from '../html.js';
import type { Links } from '../links.js';
import { partPage } from '../run/frame.js';
import { RunLinks } from '../run-links.js';
import { pager } from '../table.js';

export function failuresPage({ run, failures, page, pages }: FailuresPage, server: Links): string {
  const { endings, queries, attempts, lostExecutors } = failures;
  const links = new RunLinks(run.runId, new Set(), server);
  const hasSetbacks = queries.count + attempts.count + lostExecutors.length > 0;
  return partPage({ run, title: 'Failures', path: ['failures'], parameters: { page } }, server, links, [
    html`<h1>Failures</h1>`,
    !hasFailures(failures) && pages === 1 && html`<p class="lead">The log shows no failure in this run.</p>`,
    endings.length > 0 && endingsCard(failures, links, Infinity),
    hasSetbacks &&
      html`<section class="failures" id="failures">
        <h2>During the run</h2>
        ${pages > 1 && html`<p class="caption">The first page has the latest failures.</p>`}
        ${setbacks(failures, links, WHOLE)}
      </section>`,
    pager(page, pages, (number) => server.run(run.runId, ['failures'], { page: number })),
  ]);
}
