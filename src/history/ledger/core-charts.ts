/**
 * A run's timeline of cores needs its whole schedule, and its curve of sizes a dozen replays. For a small run that takes
 * milliseconds, so nothing is stored. For a large one, both are stored when it is judged.
 */
import type { CoreTimeline } from '../../model/account/core-timeline.js';
import type { Simulation } from '../../model/account/simulation.js';
import { IS_OPEN, SUBJECT } from '../runs/findings.js';
import { nameOfScope, type StoredRun } from '../scope.js';

export interface CoreCharts {
  readonly timeline: CoreTimeline;
  readonly simulation: Simulation | null;
}

/** A run of up to this size is charted in about 40 ms. */
export const SMALL_RUN = 4000;
/** One of this size takes up to 0.2 s, which is still less than charting it at each review while it is live. */
export const MEDIUM_RUN = 15_000;
/** What reading and replaying one of each costs, counted in tasks. */
const SIZES = { stage: 20, query: 5, executor: 5 };

/** Whether the run is no larger than `size` tasks. It reads few rows, however large the run is. */
export function isWithinSize({ store, run }: StoredRun, size: number): boolean {
  const rows = (table: string, each: number, column = '1'): string =>
    `(SELECT ${column} FROM ${table} WHERE run = @run LIMIT ${Math.floor(size / each) + 1})`;
  const sql = `SELECT 1 WHERE ${size} >=
    (SELECT ${SIZES.stage} * count(*) + total(planned_tasks) FROM ${rows('sw_stages', SIZES.stage, 'planned_tasks')})
    + (SELECT ${SIZES.query} * count(*) FROM ${rows('sw_queries', SIZES.query)})
    + (SELECT ${SIZES.executor} * count(*) FROM ${rows('sw_executors', SIZES.executor)})`;
  return store.get(sql, { run }) !== undefined;
}

export function storeCoreCharts({ store, run }: StoredRun, { timeline, simulation }: CoreCharts): void {
  store.run(
    `INSERT INTO sw_core_charts (run, timeline, simulation) VALUES (?, ?, ?)
     ON CONFLICT DO UPDATE SET timeline = excluded.timeline, simulation = excluded.simulation`,
    ...[run, JSON.stringify(timeline), simulation && JSON.stringify(simulation)],
  );
}

export function dropCoreCharts({ store, run }: StoredRun): void {
  store.run('DELETE FROM sw_core_charts WHERE run = ?', run);
}

/** Makes the timeline final up to its end. Store the charts of the whole run afterwards. */
export function closeTimeline({ store, run }: StoredRun, timeline: CoreTimeline): void {
  store.run(
    `INSERT INTO sw_core_charts (run, timeline, closed) VALUES (@run, @closed, @closed)
     ON CONFLICT DO UPDATE SET closed = excluded.closed`,
    { run, closed: JSON.stringify(timeline) },
  );
}

export function readCoreCharts({ store, run }: StoredRun): CoreCharts | undefined {
  const sql = 'SELECT timeline, simulation FROM sw_core_charts WHERE run = ?';
  const row = store.get<{ timeline: string; simulation: string | null }>(sql, run);
  return (
    row && {
      timeline: JSON.parse(row.timeline) as CoreTimeline,
      simulation: row.simulation === null ? null : (JSON.parse(row.simulation) as Simulation),
    }
  );
}

/** What a timeline needs besides the application's facts. */
export function readTimelineContext({ store, run }: StoredRun): {
  withFindings: Set<string>;
  closed?: CoreTimeline;
} {
  const scopes = store.column<number>(
    `SELECT ${SUBJECT} AS subject FROM sw_findings f WHERE run = ? AND ${IS_OPEN} AND subject NOT NULL`,
    run,
  );
  const [closed] = store.column<string>(
    'SELECT closed FROM sw_core_charts WHERE run = ? AND closed NOT NULL',
    run,
  );
  return {
    withFindings: new Set(scopes.map(nameOfScope)),
    closed: closed === undefined ? undefined : (JSON.parse(closed) as CoreTimeline),
  };
}
