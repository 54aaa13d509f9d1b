/** A run as one file that works offline. */
import { formatCount, formatMs, shorten } from '../../../base/format.js';
import type { ShortList } from '../../../views/paging.js';
import type { RunReport } from '../../../views/run-page/report.js';
import type { QueryDetail } from '../../../views/schemas/pages/run-parts.js';
import { allFailures } from '../failures/list.js';
import { saysItAll } from '../failures/summary.js';
import { html, type Content, type Html } from '../html.js';
import { executorTable, prunedNotice } from '../lists/executors.js';
import type { Listed } from '../lists/listed.js';
import { queryTable } from '../lists/queries.js';
import { stageTable } from '../lists/stages.js';
import { page } from '../page.js';
import { badge, nameOf, queryName } from '../parts.js';
import { planAnchors } from '../plan/section.js';
import { queryCharts, queryIntroduction } from '../query/section.js';
import { costliestOperators } from '../run/costliest.js';
import { findingAnchors } from '../run/findings.js';
import { runSummary } from '../run/summary.js';
import { ANCHORS, RunLinks, type ListName } from '../run-links.js';

/** Under 5 MB, which mail and chat take as an attachment. The rest is for links that only the last drawing has. */
const MAX_BYTES = 4_700_000;
const ROWS_IN_VIEW = 15;

/** The charted queries take the room that the rest leaves, most important first. The first always stays. */
export function reportPage(report: RunReport): string {
  const { details } = report.run;
  const links = linksOf(report, details);
  let room = MAX_BYTES - Buffer.byteLength(draw(report, []));
  const charted = details.filter((query, index) => {
    const bytes = Buffer.byteLength(chartedQuery(query, report, links).toString());
    if (index > 0 && bytes > room) return false;
    room -= bytes;
    return true;
  });
  return draw(report, charted);
}

function linksOf(
  { run, failures, queries, stages, executors }: RunReport,
  charted: readonly QueryDetail[],
): RunLinks {
  const lists = { queries, stages, executors };
  return new RunLinks(
    run.runId,
    new Set([
      'findings',
      ...(saysItAll(failures) ? [] : ['failures']),
      ...Object.entries(lists).flatMap(([name, { count }]) => (count > 0 ? name : [])),
      ...findingAnchors(run),
      ...charted.flatMap(planAnchors),
      ...queries.shown.map(({ id }) => ANCHORS.query(id)),
      ...stages.shown.map(({ id }) => ANCHORS.stage(id)),
      ...executors.shown.map(({ id }) => ANCHORS.executor(id)),
    ]),
  );
}

function draw(report: RunReport, charted: readonly QueryDetail[]): string {
  const { run, queries, stages, executors, prunedTasks } = report;
  const links = linksOf(report, charted);
  const listed = (name: ListName): Listed<unknown> => ({
    label: name,
    search: `Search ${name}`,
    sortedBy: 'cost',
    links,
    price: run.price,
  });
  const isCharted = (id: string): boolean => charted.some((query) => query.id === id);
  return page({ title: nameOf(run.name) }, [
    runSummary(run, links),
    allFailures(report.failures, links),
    list('queries', 'Queries', queries, [
      queryTable(queries.shown, {
        ...listed('queries'),
        anchor: ({ id }) => (isCharted(id) ? undefined : ANCHORS.query(id)),
      }),
    ]),
    list(
      'stages',
      'Stages',
      stages,
      stageTable(stages.shown, { ...listed('stages'), anchor: ({ id }) => ANCHORS.stage(id) }),
    ),
    costliestOperators(run, links),
    list('executors', 'Executors', executors, [
      executorTable(executors.shown, { ...listed('executors'), anchor: ({ id }) => ANCHORS.executor(id) }),
      prunedNotice(prunedTasks),
    ]),
    charted.length > 0 &&
      html`<section id="charts">
        <h2>Plans and charts</h2>
        ${
          queries.count > charted.length &&
          html`<p class="caption">
            ${charted.length} of ${formatCount(queries.count)} queries
            ${charted.length === 1 ? 'is charted' : 'are charted: those that failed, have the largest findings or cost most'}.
            To chart another, run
            <code>shufflewatch report ${run.runId} --query ID</code>.
          </p>`
        }
        ${charted.map((query, index) => chartedQuery(query, report, links, index === 0))}
      </section>`,
  ]);
}

/** A long table scrolls in a frame of its own, so that what follows it stays near. */
function list(name: ListName, title: string, { count, shown }: ShortList<unknown>, table: Content): Content {
  return (
    count > 0 &&
    html`<section id="${name}">
      <h2>${title}</h2>
      ${
        count > shown.length &&
        html`<p class="caption">
          ${formatCount(shown.length)} of ${formatCount(count)} ${name} are listed: the costliest, and those
          that this report names.
          <code>shufflewatch serve</code> shows all.
        </p>`
      }
      ${shown.length > ROWS_IN_VIEW ? html`<div class="rows" role="group" aria-label="${title}" tabindex="0">${table}</div>` : table}
    </section>`
  );
}

function chartedQuery(query: QueryDetail, { run }: RunReport, links: RunLinks, isOpen = false): Html {
  const { id, status, ms, callSite, label } = query;
  const whole = { heldCoreMs: run.ledger?.heldCoreMs ?? null, price: run.price };
  return html`<details class="query" id="${ANCHORS.query(id)}" ${isOpen && 'open'}>
    <summary>
      <h2>${queryName(id)}</h2>
      ${status !== 'succeeded' && badge(status)}
      <span class="muted">${formatMs(ms)} · ${shorten(callSite ?? label, 80)}</span>
    </summary>
    ${queryIntroduction(query, whole, links)} ${queryCharts(query, whole, links)}
  </details>`;
}
