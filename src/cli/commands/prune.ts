import { loadConfig } from '../../app/config.js';
import { textLog } from '../../app/service-log.js';
import { prune } from '../../app/upkeep.js';
import { Store } from '../../history/store.js';
import { formatBytes } from '../../model/format.js';
import { interruptSignal } from '../interrupt.js';
import { command, type CommonOptions } from '../options.js';
import { log, print, printJson } from '../output.js';

export const pruneCommand = command(
  'prune',
  'Apply the retention to a history, as "watch" does by itself',
  'prune --config shufflewatch.yaml',
).action(async (options: CommonOptions) => {
  const { retention } = await loadConfig(options.config);
  // Reading refuses a history that is not there, which opening would create.
  Store.reading(options.db, () => undefined);
  const store = Store.open(options.db);
  try {
    const pruned = await prune(store, retention, textLog(log), interruptSignal());
    if (options.json) printJson({ pruned, bytes: store.bytesInUse });
    else print(`The history holds ${formatBytes(store.bytesInUse)}.`);
  } finally {
    store.close();
  }
});
