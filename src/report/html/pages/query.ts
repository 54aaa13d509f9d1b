import type { QueryPage } from '../../../views/schemas/pages/run-parts.js';
import { html } from '../html.js';
import type { Links } from '../links.js';
import { badge, queryName } from '../parts.js';
import { planAnchors } from '../plan/section.js';
import { queryCharts, queryIntroduction } from '../query/section.js';
import { failedTasks } from '../run/failed-tasks.js';
import { findingCards } from '../run/findings.js';
import { partPage } from '../run/frame.js';
import { ANCHORS, RunLinks } from '../run-links.js';

export function queryPage({ run, query, failedAttempts, findings }: QueryPage, server: Links): string {
  const here = [...planAnchors(query), ...findings.map(({ fingerprint }) => ANCHORS.finding(fingerprint))];
  const links = new RunLinks(run.runId, new Set(here), server);
  const title = queryName(query.id);
  return partPage({ run, title, path: ['queries', query.id] }, server, links, [
    html`<h1>${title} ${badge(query.status)}</h1>`,
    queryIntroduction(query, run, links),
    failedTasks(failedAttempts, links),
    findingCards(findings, run, links),
    html`<h2 class="unseen">Plan and charts</h2>`,
    queryCharts(query, run, links),
  ]);
}
