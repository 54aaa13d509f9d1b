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

export function operatorTable(operators: readonly OperatorLine[], links: RunLinks, label: string): Html {
  const columns: Column<OperatorLine>[] = [
    {
      title: 'Operator',
      kind: 'wide',
      cell: (operator) => {
        const { query, stage, stageShare } = operator;
        const inStage =
          stage !== null &&
          html`${shareText(stageShare ?? 0, 1)} of ${linked(links.stage(stage), `stage ${stage}`)} in `;
        return html`${operatorName(operator, links)} <span class="muted">${inStage}query ${query}</span>`;
      },
    },
    {
      title: 'Core time',
      sort: 'cost',
      kind: 'number',
      cell: (operator) => html`<b>${operatorTime(operator)}</b>`,
      value: ({ coreMs }) => coreMs,
    },
    numberColumn('Rows in', undefined, formatCount, ({ rowsIn }) => rowsIn),
    numberColumn('Rows out', undefined, formatCount, ({ rowsOut }) => rowsOut),
    bytesColumn('Spill', undefined, ({ spillBytes }) => spillBytes),
  ];
  return table(operators, withoutEmpty(columns, operators), { label, sortedBy: 'cost' });
}
