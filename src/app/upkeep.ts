/** The service's chores: closing runs that have gone silent, and keeping the history within its retention. */
import { setImmediate as nextTurn } from 'node:timers/promises';
import { closeQuietRuns } from '../history/arrivals.js';
import { NOTHING_PRUNED, pruneSteps, type Pruned, type Retention } from '../history/retention.js';
import type { Store } from '../history/store.js';
import type { Partition } from '../history/stream-position.js';
import { formatBytes, plural } from '../model/format.js';
import { MINUTE_MS } from '../model/time-spans.js';
import type { Pipeline } from './pipeline.js';
import type { ServiceLog } from './service-log.js';

const RUNS_PER_TRANSACTION = 50;

/** Only what has been read can show a silence, so it is measured up to `caughtUpAt` and not up to now. */
export async function closeSilentRuns(
  pipeline: Pipeline,
  place: Partition,
  caughtUpAt: number,
  log: ServiceLog,
): Promise<void> {
  const { store, config } = pipeline;
  const since = caughtUpAt - config.service.silentAfterMinutes * MINUTE_MS;
  for (;;) {
    const closed = store.transaction(() => {
      const runs = closeQuietRuns(store, place, since, RUNS_PER_TRANSACTION);
      pipeline.ingest(runs.map((run) => ({ ...run, events: [] })));
      return runs;
    });
    if (closed.length === 0) return;
    for (const { runId, appId } of closed)
      log.warn(`${appId} has gone silent, and is closed as incomplete.`, { runId, appId });
    await nextTurn();
  }
}

export async function prune(
  store: Store,
  retention: Retention,
  log: ServiceLog,
  signal: AbortSignal,
): Promise<Pruned> {
  const total = { ...NOTHING_PRUNED };
  for (const { tasks, queries, runs } of pruneSteps(store, retention, Date.now())) {
    total.tasks += tasks;
    total.queries += queries;
    total.runs += runs;
    await nextTurn();
    if (signal.aborted) return total;
  }
  if (total.tasks + total.queries + total.runs > 0)
    log.info(
      `Pruned ${plural(total.tasks, 'task row')}, ${plural(total.queries, 'query', 'queries')} and ${plural(total.runs, 'run')}.`,
      total,
    );
  const bytes = store.bytesInUse;
  if (bytes > retention.maxSize) {
    log.warn(
      `The history holds ${formatBytes(bytes)}, more than retention.maxSize. What is left is still running or has an alert to deliver.`,
      { bytes },
    );
  }
  return total;
}
