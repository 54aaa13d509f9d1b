import { Store } from '../../history/store.js';
import { runUserQuery } from '../../history/user-query.js';
import { UserError } from '../../model/user-error.js';
import { renderTable } from '../../report/table.js';
import { command, type CommonOptions } from '../options.js';
import { EXIT, fail, print, printJson } from '../output.js';

export const sqlCommand = command(
  'sql',
  'Query the history, read-only',
  'sql "SELECT job, rule, severity FROM findings"',
)
  .argument('<query>', 'a SQLite SELECT over the documented views')
  .action((sql: string, options: CommonOptions) => {
    Store.reading(options.db, (store) => {
      try {
        const { columns, rows } = runUserQuery(store, sql);
        if (options.json)
          printJson(rows.map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]]))));
        else print(renderTable(columns, rows));
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        fail(error.message, EXIT.failed);
      }
    });
  });
