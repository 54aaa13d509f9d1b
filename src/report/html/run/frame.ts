/** What the pages of one run have in common. */
import type { RunContext } from '../../../views/schemas/pages/run-lists.js';
import { html, type Content, type Html } from '../html.js';
import type { Links, Parameters } from '../links.js';
import { page } from '../page.js';
import { badge, byline, nameOf, timeOf } from '../parts.js';
import type { ListName, RunLinks } from '../run-links.js';

const TABS = {
  findings: 'Findings',
  failures: 'Failures',
  queries: 'Queries',
  stages: 'Stages',
  executors: 'Executors',
};

/** @param current Absent on the run's own page. */
export function tabs(
  links: RunLinks,
  current?: ListName,
  counts: Partial<Record<ListName, string>> = {},
): Html {
  const tab = (title: Content, address: string | undefined, isCurrent: boolean): Content =>
    address !== undefined && html`<a href="${address}" aria-current="${String(isCurrent)}">${title}</a>`;
  const lists = Object.keys(TABS) as ListName[];
  return html`<nav class="tabs" aria-label="Parts of the run">
    ${tab('Summary', links.summary(), current === undefined)}
    ${lists.map((name) => tab([TABS[name], counts[name] && html` <span class="muted">${counts[name]}</span>`], links.list(name), name === current))}
  </nav>`;
}

interface Part {
  readonly run: Pick<RunContext, 'runId' | 'name' | 'job' | 'startedAt' | 'outcome'>;
  readonly title: string;
  /** The page's own address below the run's. */
  readonly path: readonly [ListName, (string | number)?];
  readonly parameters?: Parameters;
}

/** A page about a part of a run. The run stays in sight above it. */
export function partPage(
  { run, title, path, parameters }: Part,
  server: Links,
  links: RunLinks,
  main: Content,
): string {
  const json = server.api.run(
    run.runId,
    path.filter((step) => step !== undefined),
    parameters,
  );
  return page(
    {
      title: `${title} · ${nameOf(run.name)}`,
      links: server,
      trail: [[nameOf(run.job), server.job(run)]],
      json,
    },
    html`<header class="part">
        ${byline([
          html`${badge(run.outcome)} <a href="${server.run(run.runId)}">${nameOf(run.name)}</a>`,
          timeOf(run.startedAt),
        ])}
        ${tabs(links, path[0])}
      </header>
      ${main}`,
  );
}
