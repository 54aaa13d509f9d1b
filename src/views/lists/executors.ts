/** A run's executors, sorted and searched. */
import { readLedger } from '../../history/ledger/ledgers.js';
import type { StoredRun } from '../../history/scope.js';
import { durationOf } from '../../model/account/ledger.js';
import { isRelease } from '../../spark/events/failures.js';
import { readRunContext } from '../runs/context.js';
import { readRunHeading } from '../runs/heading.js';
import { originOfRun } from '../runs/queries.js';
import type { ExecutorFilter, ExecutorLine, ExecutorList, TaskTotals } from '../schemas/pages/run-lists.js';
import { idIn, matcherOf, pageOf, ranked, ROWS_PER_PAGE } from './listing.js';
import { countPrunedTasks, readTaskTotals } from './task-totals.js';

const FIGURES: Record<ExecutorFilter['sort'], (executor: ExecutorLine) => number | null | undefined> = {
  cost: ({ heldCoreMs }) => heldCoreMs,
  start: ({ life }) => life && -life.startMs,
  taskTime: ({ tasks }) => tasks?.ms,
  failed: ({ tasks }) => tasks?.failed,
  gc: ({ tasks }) => tasks?.gcMs,
  spill: ({ tasks }) => tasks?.spillBytes,
  heap: ({ peakHeapBytes }) => peakHeapBytes,
};

export function readExecutorList(
  stored: StoredRun,
  filter: ExecutorFilter,
  size = ROWS_PER_PAGE,
): ExecutorList {
  const { search, stage, sort, page } = filter;
  const [matches, wantedId] = [matcherOf(search), idIn(search, 'executor')];
  const executors = readExecutorLines(stored, readTaskTotals(stored, { stage }))
    .filter(({ tasks }) => stage === undefined || tasks !== null)
    .filter(
      ({ id, host, removal, removedReason }) =>
        search === '' || id === wantedId || [host, removal, removedReason].some(matches),
    );
  return {
    ...filter,
    run: readRunContext(stored),
    executors: pageOf(ranked(executors, FIGURES[sort]), { page, size }, (executor) => executor),
    prunedTasks: countPrunedTasks(stored, stage),
  };
}

type Row = Pick<ExecutorLine, 'id' | 'host' | 'cores' | 'removedReason' | 'heapBytes' | 'peakHeapBytes'> & {
  readonly addedAt: number | null;
  readonly removedAt: number | null;
};

/** In the order in which they were added. An executor whose start the log lacks is known from its tasks. */
export function readExecutorLines(
  stored: StoredRun,
  totals: ReadonlyMap<string, TaskTotals>,
): ExecutorLine[] {
  const rows = stored.store.many<Row>(
    `SELECT e.executor_id AS id, e.host, e.cores, e.added_at AS addedAt, e.removed_at AS removedAt,
       e.removed_reason AS removedReason, memory_bytes AS heapBytes, peak_heap_bytes AS peakHeapBytes
     FROM sw_executors e JOIN sw_runs USING (run) JOIN executors USING (run_id, executor_id)
     WHERE run = ? ORDER BY e.added_at, length(e.executor_id), e.executor_id`,
    stored.run,
  );
  const added = new Set(rows.map(({ id }) => id));
  const unknown = {
    host: null,
    cores: null,
    addedAt: null,
    removedAt: null,
    removedReason: null,
    heapBytes: null,
    peakHeapBytes: null,
  };
  for (const id of totals.keys()) if (!added.has(id)) rows.push({ id, ...unknown });

  const [origin, { ledger }] = [originOfRun(stored), readLedger(stored)];
  const runMs = ledger ? durationOf(ledger) : (readRunHeading(stored).durationMs ?? Infinity);
  const inRun = (time: number): number => Math.min(runMs, Math.max(0, time - origin));
  return rows.map(({ addedAt, removedAt, ...executor }) => {
    const [startMs, endMs] = [inRun(addedAt ?? 0), inRun(removedAt ?? Infinity)];
    const life =
      addedAt !== null && Number.isFinite(endMs) ? { startMs, ms: Math.max(0, endMs - startMs) } : null;
    return {
      ...executor,
      life,
      heldCoreMs: life && executor.cores !== null ? executor.cores * life.ms : null,
      removal: removedAt === null ? null : isRelease(executor.removedReason ?? '') ? 'released' : 'lost',
      tasks: totals.get(executor.id) ?? null,
    };
  });
}

export function countExecutors({ store, run }: StoredRun): number {
  return store.column<number>('SELECT count(*) FROM sw_executors WHERE run = ?', run)[0] ?? 0;
}
