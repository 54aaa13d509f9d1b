/** The pages that list all of a run's queries, stages, executors or problems. */
import { formatCount } from '../../../base/format.js';
import { LINE_NAMES } from '../../../model/account/opening.js';
import { ROWS_PER_PAGE } from '../../../views/lists/listing.js';
import type { ShortList } from '../../../views/paging.js';
import type {
  ExecutorList,
  ProblemList,
  QueryList,
  RunContext,
  StageList,
} from '../../../views/schemas/pages/run-lists.js';
import { html, type Content, type Html } from '../html.js';
import { STACKED_LINES, swatch } from '../ledger-bar.js';
import type { Links, Parameters } from '../links.js';
import { lineOf } from '../lists/columns.js';
import { executorName, executorTable, prunedNotice } from '../lists/executors.js';
import type { Listed } from '../lists/listed.js';
import { problemTable } from '../lists/problems.js';
import { queryTable } from '../lists/queries.js';
import { stageName, stageTable } from '../lists/stages.js';
import { linked, queryName } from '../parts.js';
import { partPage } from '../run/frame.js';
import { RunLinks, type ListName } from '../run-links.js';
import { pager, searchForm } from '../table.js';

export function queryListPage({ run, queries, ...filter }: QueryList, server: Links): string {
  const { finding, inside, status, sort } = filter;
  const list = new ListPage('queries', run, filter, server);
  const only = [
    finding !== undefined && html`those with ${linked(list.links.finding(finding), 'one problem')}`,
    inside !== undefined && html`those inside ${linked(list.links.query(inside), queryName(inside))}`,
    status !== undefined && `those with the status "${status}"`,
  ];
  return list.draw({ title: 'Queries', search: 'Id, SQL, table or line of code', only, rows: queries }, [
    list.lineLinks(),
    lineOf(sort) &&
      html`<p class="caption">A query's part of a line includes the driver's gap before the query.</p>`,
    queryTable(queries.shown, list.options(queries)),
  ]);
}

export function stageListPage({ run, stages, ...filter }: StageList, server: Links): string {
  const { query, executor } = filter;
  const list = new ListPage('stages', run, filter, server);
  const only = [
    query !== undefined && html`those of ${linked(list.links.query(query), queryName(query))}`,
    executor !== undefined && html`those with a task on ${executorName(executor, list.links)}`,
  ];
  return list.draw({ title: 'Stages', search: 'Id, table, operator or line of code', only, rows: stages }, [
    list.lineLinks(),
    stageTable(stages.shown, { ...list.options(stages), ofOneQuery: query !== undefined }),
  ]);
}

export function executorListPage(
  { run, executors, prunedTasks, ...filter }: ExecutorList,
  server: Links,
): string {
  const { stage } = filter;
  const list = new ListPage('executors', run, filter, server);
  const only = [stage !== undefined && html`the tasks of ${stageName(stage, list.links)}`];
  return list.draw({ title: 'Executors', search: 'Id, host or "lost"', only, rows: executors }, [
    executorTable(executors.shown, { ...list.options(executors), ofOneStage: stage !== undefined }),
    prunedNotice(prunedTasks),
  ]);
}

export function problemListPage({ run, findings, ...filter }: ProblemList, server: Links): string {
  const list = new ListPage('findings', run, filter, server);
  const only = [filter.kind];
  return list.draw(
    { title: 'Findings', search: 'Rule, table or line of code', only, rows: findings },
    problemTable(findings.shown, run, list.links),
  );
}

interface Heading {
  readonly title: string;
  /** What the search field takes. */
  readonly search: string;
  /** Each filter that is on, in words. */
  readonly only: readonly Content[];
  readonly rows: ShortList<unknown>;
}

class ListPage {
  readonly links: RunLinks;

  constructor(
    private readonly name: ListName,
    private readonly run: RunContext,
    private readonly filter: Parameters & {
      readonly search: string;
      readonly page: number;
      readonly sort?: string;
    },
    private readonly server: Links,
  ) {
    this.links = new RunLinks(run.runId, new Set(), server);
  }

  options({ count }: ShortList<unknown>): Listed<unknown> {
    const { name, links, run, filter } = this;
    return {
      label: name,
      links,
      price: run.price,
      isPaged: count > ROWS_PER_PAGE,
      sortedBy: filter.sort ?? '',
      sortLink: (sort) => this.#with({ sort }),
    };
  }

  /** The legend of the rows' bars. Each entry sorts the rows by its line. */
  lineLinks(): Content {
    const entries = STACKED_LINES.map(
      (line) =>
        html`<li>
          ${swatch(line)}<a
            href="${this.#with({ sort: line })}"
            aria-current="${String(line === this.filter.sort)}"
            >${LINE_NAMES[line]}</a
          >
        </li>`,
    );
    return (
      Boolean(this.run.heldCoreMs) &&
      html`<ul class="legend">
        <li>Sort by</li>
        ${entries}
      </ul>`
    );
  }

  draw({ title, search: label, only, rows: { count, shown } }: Heading, table: Content): string {
    const { name, run, filter, server, links } = this;
    const { search, page, ...kept } = filter;
    const whole = server.run(run.runId, [name]);
    const filters = [...only, search !== '' && `those that match "${search}"`].filter(Boolean);
    const heading: Html = html`<div class="filters">
        <h1>${title} <span class="muted">${formatCount(count)}</span></h1>
        ${searchForm(whole, { label, search }, kept)}
      </div>
      ${filters.length > 0 && html`<p class="caption">Only ${filters.map((each, index) => [index > 0 && ', and only ', each])}. <a href="${whole}">Show all ${name}</a></p>`}`;
    return partPage({ run, title, path: [name], parameters: filter }, server, links, [
      heading,
      shown.length > 0 ? table : html`<p class="lead">There are no ${name} to show.</p>`,
      pager(page, Math.ceil(count / ROWS_PER_PAGE), (number) => this.#with({ page: number })),
    ]);
  }

  #with(changes: Parameters): string {
    return this.server.run(this.run.runId, [this.name], { ...this.filter, page: 1, ...changes });
  }
}
