import { formatCount, formatMs } from '../../../base/format.js';
import { shareText } from '../../../model/account/opening.js';
import type { OperatorLine } from '../../../views/schemas/operator.js';
import { html, type Content, type Html } from '../html.js';
import { linked, nameOf } from '../parts.js';
import type { RunLinks } from '../run-links.js';
import { table, type Column } from '../table.js';
import { bytesColumn, numberColumn, withoutEmpty } from './columns.js';

export const operatorName = ({ query, id, name, table: source }: OperatorLine, links: RunLinks): Content =>
  linked(links.operator(query, id), nameOf(source ? `${name} of ${source}` : name));

export const operatorTime = ({ coreMs, estimated }: OperatorLine): string =>
  `${estimated ? 'about ' : ''}${formatMs(coreMs ?? 0)}`;

/** @param ofOneStage Leaves out the stage and the query, which would be the same in every row. */
export function operatorTable(
  operators: readonly OperatorLine[],
  links: RunLinks,
  label: string,
  ofOneStage = false,
): Html {
  const where = ({ query, stage }: OperatorLine): Html =>
    html`<span class="muted"
      >in ${stage !== null && [linked(links.stage(stage), `stage ${stage}`), ' of ']}query ${query}</span
    >`;
  const columns: Column<OperatorLine>[] = [
    {
      title: 'Operator',
      kind: 'wide',
      cell: (operator) => [operatorName(operator, links), ' ', !ofOneStage && where(operator)],
    },
    {
      title: 'Task time',
      sort: 'cost',
      kind: 'number',
      cell: (operator) => html`<b>${operatorTime(operator)}</b>`,
      value: ({ coreMs }) => coreMs,
    },
    numberColumn(
      'Share of its stage',
      undefined,
      (share) => shareText(share, 1),
      ({ stageShare }) => stageShare,
    ),
    numberColumn('Rows in', undefined, formatCount, ({ rowsIn }) => rowsIn),
    numberColumn('Rows out', undefined, formatCount, ({ rowsOut }) => rowsOut),
    bytesColumn('Spill', undefined, ({ spillBytes }) => spillBytes),
  ];
  return table(operators, withoutEmpty(columns, operators), { label, sortedBy: 'cost' });
}
