import { Store } from '../../../history/store.js';
import { renderQuarantine } from '../../../report/terminal/service.js';
import { readQuarantine } from '../../../views/service.js';
import { command, type CommonOptions } from '../../options/common.js';
import { parseCount } from '../../options/values.js';
import { print, printJson } from '../../output.js';

export const quarantineCommand = command(
  'quarantine',
  'List the Kafka records that were not events, newest first',
  'quarantine --limit 10',
)
  .option('--limit <count>', 'how many to list', parseCount, 50)
  .action((options: CommonOptions & { limit: number }) => {
    const quarantine = Store.reading(options.db, (store) => readQuarantine(store, options.limit));
    if (options.json) printJson(quarantine);
    else print(renderQuarantine(quarantine));
  });
