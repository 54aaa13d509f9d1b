import { formatCount, plural } from '../../../base/format.js';
import type { StageLine } from '../../../views/schemas/pages/run-lists.js';
import type { Content, Html } from '../html.js';
import { linked, queryName } from '../parts.js';
import type { RunLinks } from '../run-links.js';
import { table, type Column } from '../table.js';
import { bytesColumn, costColumn, lineColumns, numberColumn, timeColumn, withoutEmpty } from './columns.js';
import type { Listed } from './listed.js';
import { subject } from './queries.js';

export const stageName = (id: number, links: RunLinks): Content => linked(links.stage(id), `Stage ${id}`);

/** @param ofOneQuery Leaves out the query's name, which would be the same in every row. */
export function stageSubject(stage: StageLine, links: RunLinks, ofOneQuery = false): Html {
  const { id, query, attempts, label, callSite } = stage;
  const of = query !== null &&
    !ofOneQuery && [' of ', linked(links.query(query), queryName(query).replace('Query', 'query'))];
  return subject([stageName(id, links), of], stage, [
    attempts > 1 ? plural(attempts, 'attempt') : null,
    label,
    callSite,
  ]);
}

export function stageTable(
  stages: readonly StageLine[],
  options: Listed<StageLine> & { readonly ofOneQuery?: boolean },
): Html {
  const { links, price, sortedBy, isPaged, ofOneQuery } = options;
  const columns: Column<StageLine>[] = [
    {
      title: 'Stage',
      kind: 'wide',
      sort: 'start',
      value: ({ id }) => id,
      cell: (stage) => stageSubject(stage, links, ofOneQuery),
    },
    ...lineColumns<StageLine>(sortedBy, ({ holding }) => [holding]),
    costColumn(stages, price),
    timeColumn('Duration', 'duration', ({ ms }) => ms),
    numberColumn('Tasks', undefined, formatCount, ({ tasks }) => tasks),
    timeColumn('Task time', 'taskTime', ({ taskMs }) => taskMs),
    bytesColumn('Input', 'input', ({ inputBytes }) => inputBytes),
    bytesColumn('Shuffle read', 'shuffleRead', ({ shuffleReadBytes }) => shuffleReadBytes),
    bytesColumn('Shuffle write', 'shuffleWrite', ({ shuffleWriteBytes }) => shuffleWriteBytes),
    bytesColumn('Spill', 'spill', ({ spillBytes }) => spillBytes),
  ];
  return table(stages, isPaged ? columns : withoutEmpty(columns, stages, sortedBy), options);
}
