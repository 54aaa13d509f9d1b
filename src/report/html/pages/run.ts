import type { RunPage } from '../../../views/schemas/pages/run-page.js';
import type { QueryDetail } from '../../../views/schemas/pages/run-parts.js';
import { html, type Html } from '../html.js';
import type { Links } from '../links.js';
import { page } from '../page.js';
import { badge, linked, nameOf, queryName } from '../parts.js';
import { planAnchors } from '../plan/section.js';
import { queryCharts, queryIntroduction } from '../query/section.js';
import { costliestOperators, costliestQueries, costliestStages } from '../run/costliest.js';
import { findingAnchors } from '../run/findings.js';
import { runSummary } from '../run/summary.js';
import { ANCHORS, RunLinks } from '../run-links.js';

/** @param queryId The one query that was asked for, if any. */
export function runPage(run: RunPage, server: Links, queryId?: string): string {
  const links = new RunLinks(
    run.runId,
    new Set([...findingAnchors(run), ...run.details.flatMap(planAnchors)]),
    server,
  );
  // A charted query lists its own costliest operators.
  const isCharted = ({ query }: { query: number }): boolean =>
    run.details.some(({ id }) => id === String(query));
  const json = server.api.run(run.runId, [], { query: queryId });
  return page({ title: nameOf(run.name), links: server, trail: [[nameOf(run.job), server.job(run)]], json }, [
    runSummary(run, links),
    costliestQueries(run, links),
    costliestStages(run, links),
    !run.costliestOperators.every(isCharted) && costliestOperators(run, links),
    run.details.map((query) => chartedQuery(query, run, links)),
  ]);
}

function chartedQuery(query: QueryDetail, { ledger, price }: RunPage, links: RunLinks): Html {
  const { id, status } = query;
  const whole = { heldCoreMs: ledger?.heldCoreMs ?? null, price };
  return html`<section class="query" id="${ANCHORS.query(id)}">
    <h2>${linked(links.query(id), queryName(id))} ${status !== 'succeeded' && badge(status)}</h2>
    ${queryIntroduction(query, whole, links)} ${queryCharts(query, whole, links, { withTable: false })}
  </section>`;
}
