import { listQuarantine } from '../../../history/stream/quarantine.js';
import { Store } from '../../../history/store.js';
import { renderTable } from '../../../report/terminal/table.js';
import { command, parseCount, type CommonOptions } from '../../options/common.js';
import { print, printJson } from '../../output.js';

const COLUMNS = ['at', 'topic', 'partition', 'offset', 'reason'] as const;

export const quarantineCommand = command(
  'quarantine',
  'List the Kafka records that were not events, newest first',
  'quarantine --limit 10',
)
  .option('--limit <count>', 'how many to list', parseCount, 50)
  .action((options: CommonOptions & { limit: number }) => {
    const quarantined = Store.reading(options.db, (store) => listQuarantine(store, options.limit));
    const rows = quarantined.map((record) => COLUMNS.map((column) => record[column]));
    if (options.json) printJson({ quarantined });
    else print(rows.length > 0 ? renderTable(COLUMNS, rows) : 'No record is quarantined.');
  });
