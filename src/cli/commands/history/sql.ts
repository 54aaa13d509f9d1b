import { Option } from 'commander';
import { formatCount } from '../../../base/format.js';
import { UserError } from '../../../base/user-error.js';
import { cellText, renderTable } from '../../../report/terminal/table.js';
import { runUserQuery, type Cell, type Table } from '../../../views/sql.js';
import { command, type CommonOptions } from '../../options/common.js';
import { EXIT, fail, log, print, printPieces } from '../../output.js';
import { streamFromHistory } from '../../steps/stream-history.js';

/** The widths of a table depend on all its rows, so they are held in memory. */
const MAX_TABLE_ROWS = 10_000;

export const sqlCommand = command(
  'sql',
  'Query the history with read-only SQL',
  'sql "SELECT job, rule, severity FROM findings" --csv',
)
  .argument('<query>', 'a SQLite SELECT over the views in docs/history.md')
  .addOption(new Option('--csv', 'print CSV').conflicts('json'))
  .action((sql: string, { db, csv, json }: CommonOptions & { csv?: true }) =>
    streamFromHistory(db, async (store) => {
      try {
        const table = runUserQuery(store, sql);
        if (csv ?? json) {
          const { csvOf, jsonOf } = await import('../../../report/terminal/rows.js');
          await (csv ? printPieces(csvOf(table), 'text') : printPieces(jsonOf(table), 'json'));
        } else printTable(table);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        fail(error.message, EXIT.failed);
      }
    }),
  );

function printTable({ columns, rows }: Table): void {
  const first: (readonly Cell[])[] = [];
  // A cell may hold a whole plan, of which a table shows only the start.
  const cut = (cell: Cell): Cell => (typeof cell === 'string' ? cellText(cell) : cell);
  for (const row of rows) if (first.push(row.map(cut)) > MAX_TABLE_ROWS) break;
  print(renderTable(columns, first.slice(0, MAX_TABLE_ROWS)));
  if (first.length > MAX_TABLE_ROWS)
    log(`These are the first ${formatCount(MAX_TABLE_ROWS)} rows. --csv and --json print all.`);
}
