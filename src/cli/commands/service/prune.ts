import { loadConfig } from '../../../app/config.js';
import { textLog } from '../../../app/service-log.js';
import { logPolicy, logUnconfirmedTime, prune } from '../../../app/watch/pruning.js';
import { formatBytes } from '../../../base/format.js';
import { policyOf, storeChoices } from '../../../history/retention/policy.js';
import { Store } from '../../../history/store.js';
import { interruptSignal } from '../../interrupt.js';
import { command, type CommonOptions } from '../../options/common.js';
import { log, print, printJson } from '../../output.js';

export const pruneCommand = command(
  'prune',
  'Remove old data from the history now, as "watch" does regularly',
  'prune --config shufflewatch.yaml',
)
  .option('--trust-clock', 'trust the clock after the history was unused for long, and prune at once')
  .action(async (options: CommonOptions & { trustClock?: true }) => {
    const { retention } = await loadConfig(options.config);
    // Opening would create a missing history, so reading goes first and refuses it.
    Store.reading(options.db, () => undefined);
    const store = Store.open(options.db);
    try {
      const { trustClock } = options;
      const lines = textLog(log);
      await storeChoices(store, retention);
      logPolicy(store, lines);
      const pruned = await prune(store, { log: lines, signal: interruptSignal(), trustClock });
      if (!trustClock) logUnconfirmedTime(store, lines);
      if (options.json) printJson({ pruned, bytes: store.bytesInUse, retention: policyOf(store).retention });
      else print(`The history holds ${formatBytes(store.bytesInUse)}.`);
    } finally {
      store.close();
    }
  });
