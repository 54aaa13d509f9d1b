import { formatMs } from '../../../base/format.js';
import type { Status } from '../../../model/facts/status.js';
import type { QueryLine } from '../../../views/schemas/pages/run-lists.js';
import { html, type Content, type Html } from '../html.js';
import { badge, linked, queryName, withShortPath } from '../parts.js';
import { table, type Column } from '../table.js';
import { costColumn, lineColumns, timeColumn, withoutEmpty } from './columns.js';
import type { Listed } from './listed.js';

export function queryTable(queries: readonly QueryLine[], options: Listed<QueryLine>): Html {
  const { links, price, sortedBy } = options;
  const columns: Column<QueryLine>[] = [
    {
      title: 'Query',
      kind: 'wide',
      cell: (query) =>
        subject(linked(links.query(query.id), queryName(query.id)), query, [query.callSite, query.label]),
    },
    ...lineColumns<QueryLine>(sortedBy, ({ holding, gapBefore }) => [holding, gapBefore]),
    costColumn(queries, price),
    timeColumn('Duration', 'duration', ({ ms }) => ms),
    {
      title: 'Started after',
      sort: 'start',
      kind: 'number',
      ascends: true,
      cell: ({ startMs }) => formatMs(startMs),
      value: ({ startMs }) => startMs,
    },
  ];
  return table(queries, withoutEmpty(columns, queries, sortedBy), options);
}

/** The first cell of a row: its name, what is wrong with it, and one line on what it is. */
export function subject(
  name: Content,
  { status, hasFindings }: { status: Status; hasFindings: boolean },
  notes: readonly (string | null)[],
): Html {
  const note = [...new Set(notes.flatMap((each) => (each ? withShortPath(each) : [])))].join(' · ');
  return html`${name} ${status !== 'succeeded' && badge(status)}
    ${hasFindings && html`<span class="badge warning">finding</span>`} <span class="about">${note}</span>`;
}
