/** The list of both runs' queries, or the one query that was asked for. */
import { formatCount } from '../../../base/format.js';
import type { SideBySide } from '../../../views/schemas/pages/side-by-side.js';
import { PAIRS_PER_PAGE } from '../../../views/side-by-side/query-pairs.js';
import { html, type Html } from '../html.js';
import { hiddenFields, pager, searchForm } from '../table.js';
import type { DiffLinks } from './links.js';
import { queryPair } from './query.js';

export function queries(runs: SideBySide, links: DiffLinks, isAlone: boolean): Html {
  const {
    search,
    page: number,
    queries: { count, shown },
  } = runs;
  const kept = { before: runs.before.runId, after: runs.after.runId };
  const from = (number - 1) * PAIRS_PER_PAGE;
  const stretch =
    count > shown.length &&
    ` These are ${formatCount(from + 1)} to ${formatCount(from + shown.length)} of ${formatCount(count)}.`;
  const none = search === '' ? 'Neither run has a query that ran a Spark job.' : 'No query matches.';
  return html`<h2 id="queries">${isAlone ? 'One query' : 'Queries'}</h2>
    ${
      isAlone
        ? otherQueries(runs, links)
        : html`<div class="filters">
            <span class="muted"
              >${count === 0 ? none : ['The largest change in duration comes first.', stretch]}</span
            >
            ${(count > 1 || search !== '') && searchForm(links.here(), { label: 'Find a query', search }, kept)}
          </div>`
    }
    ${shown.map((query) => queryPair(query, links, isAlone))}
    ${pager(number, Math.ceil(count / PAIRS_PER_PAGE), (to) => links.here({ search, page: to }))}`;
}

/** A rewritten query can look like one that is gone and one that is new. Here a reader pairs them. */
function otherQueries({ before, after, queries: { shown } }: SideBySide, links: DiffLinks): Html {
  const [query] = shown;
  return html`<form class="picker" action="${links.here()}">
    ${hiddenFields({ before: before.runId, after: after.runId })}
    <label>Query before <input name="beforeQuery" value="${query?.ids.before}" size="6" /></label>
    <label>Query after <input name="afterQuery" value="${query?.ids.after}" size="6" /></label>
    <button>Compare</button>
  </form>`;
}
