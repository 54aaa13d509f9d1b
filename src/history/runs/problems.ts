/** A run's findings by fingerprint. Reading them costs the same after one micro-batch as after a million. */
import type { Finding } from '../../model/finding.js';
import type { Tally } from '../../model/report.js';
import type { StoredRun } from '../scope.js';

interface Row extends Record<
  'queries' | 'costed' | 'upperBounds' | 'wallMs' | 'coreMs' | 'coreMsAtStake',
  number
> {
  readonly worst: string;
}

export interface WeighedTally extends Tally {
  /** Its cost or, for the findings that claim none, the core time of the stages that they touch. */
  readonly coreMsAtStake: number;
}

export function countProblems({ store, run }: StoredRun): number {
  const sql = 'SELECT count(*) AS count FROM sw_problems WHERE run = ?';
  return store.get<{ count: number }>(sql, run)?.count ?? 0;
}

export function talliesOf({ store, run }: StoredRun): WeighedTally[] {
  // The order is that of the index, which spares the sort.
  const rows = store.all<Row>(
    `SELECT queries, costed, upper_bounds AS upperBounds, wall_ms AS wallMs, core_ms AS coreMs,
       core_ms + touched_core_ms AS coreMsAtStake, finding AS worst
     FROM sw_problems p CROSS JOIN sw_findings f ON f.rowid = (
       SELECT rowid FROM sw_findings INDEXED BY sw_worst_findings
       WHERE run = p.run AND fingerprint = p.fingerprint AND status = 'open'
       ORDER BY instr('critical warning info', finding ->> 'severity'), -coalesce(finding ->> '$.cost.wallMs', 0), scope
       LIMIT 1)
     WHERE p.run = ?`,
    run,
  );
  return rows.map(({ worst, queries, costed, upperBounds, wallMs, coreMs, coreMsAtStake }) => ({
    ...(JSON.parse(worst) as Finding),
    cost: costed > 0 ? { wallMs, coreMs, upperBound: upperBounds > 0 } : null,
    queries,
    coreMsAtStake,
  }));
}
