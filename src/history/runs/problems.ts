/**
 * Stores the sums that `model/findings/cost.ts` defines, so that reading a streaming job's problems takes as long after a
 * million micro-batches as after one.
 */
import { groupBy } from '../../base/statistics.js';
import {
  largestFirst,
  tallyOf,
  totalsOf,
  totalWaste,
  wasteOfRun,
  type Totals,
  type Waste,
  type WeighedTally,
} from '../../model/findings/cost.js';
import type { Finding } from '../../model/findings/finding.js';
import type { StoredRun } from '../scope.js';

/** A stored finding without the effect of a ruling. Whatever will be stored again must be read this way. */
export const AS_ITS_RULE_MADE_IT = `iif(own_remedy IS NULL, finding, json_set(finding, '$.remedy', json(own_remedy)))`;

/** Updates a problem's totals when one of its findings appears, changes or is withdrawn. */
export function updateTotals(
  { store, run }: StoredRun,
  fingerprint: string,
  before: Finding | undefined,
  after: Finding | undefined,
): void {
  const [removed, added] = [totalsOf(before ? [before] : []), totalsOf(after ? [after] : [])];
  const change = (key: keyof Totals): number => added[key] - removed[key];
  store.run(
    `INSERT INTO sw_problems (run, fingerprint, revision, queries, costed, upper_bounds, wall_ms, core_ms, core_ms_at_stake)
     VALUES (?, ?, 1, ?, ?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET revision = revision + 1, queries = queries + excluded.queries,
       costed = costed + excluded.costed, upper_bounds = upper_bounds + excluded.upper_bounds,
       wall_ms = wall_ms + excluded.wall_ms, core_ms = core_ms + excluded.core_ms,
       core_ms_at_stake = core_ms_at_stake + excluded.core_ms_at_stake`,
    run,
    fingerprint,
    ...(['queries', 'costed', 'upperBounds', 'wallMs', 'coreMs', 'coreMsAtStake'] as const).map(change),
  );
}

/** Reads all the run's problems, so call it once after judging its queries, not after each of them. */
export function updateWaste(stored: StoredRun): void {
  const { store, run } = stored;
  const tallies = talliesOf(stored);
  store.run('DELETE FROM sw_rule_waste WHERE run = ?', run);
  for (const [rule, own] of groupBy(tallies, (tally) => tally.rule)) {
    store.run(
      'INSERT INTO sw_rule_waste (run, rule, wall_ms, core_ms) VALUES (@run, @rule, @wastedWallMs, @wastedCoreMs)',
      { run, rule, ...wasteOfRun(own) },
    );
  }
  if (tallies.length === 0) {
    store.run('DELETE FROM sw_waste WHERE run = ?', run);
    return;
  }
  const { wastedWallMs, wastedCoreMs } = wasteOfRun(tallies);
  store.run(
    'REPLACE INTO sw_waste (run, wall_ms, core_ms) VALUES (?, ?, ?)',
    run,
    wastedWallMs,
    wastedCoreMs,
  );
}

/** For a run that was judged without the replay, this is less than the sum of its findings, which overlap. */
export function readWasteByRule({ store, run }: StoredRun): (Waste & { rule: string })[] {
  return store.all(
    'SELECT rule, core_ms AS wastedCoreMs, wall_ms AS wastedWallMs FROM sw_rule_waste WHERE run = ?',
    run,
  );
}

export const readWaste = (stored: StoredRun): Waste => totalWaste(readWasteByRule(stored));

export function countProblems({ store, run }: StoredRun): number {
  const sql = 'SELECT count(*) AS count FROM sw_problems WHERE run = ?';
  return store.get<{ count: number }>(sql, run)?.count ?? 0;
}

/** The run's open problems, largest first. It equals `tallyFindings` of the run's open findings. */
export const talliesOf = (stored: StoredRun): WeighedTally[] =>
  readProblems(stored, 'finding').map(({ tally }) => tally);

/** The same with the remedies that their rules gave them, and the scope of each one's worst finding. */
export const problemsBeforeRulings = (stored: StoredRun): StoredProblem[] =>
  readProblems(stored, AS_ITS_RULE_MADE_IT);

interface StoredProblem {
  readonly tally: WeighedTally;
  readonly scope: number;
}

function readProblems({ store, run }: StoredRun, findingSql: string): StoredProblem[] {
  // The ORDER BY repeats the index's expressions, so SQLite finds the worst finding without a sort.
  const rows = store.all<Totals & { worst: string; scope: number }>(
    `SELECT queries, costed, upper_bounds AS upperBounds, wall_ms AS wallMs, core_ms AS coreMs,
       core_ms_at_stake AS coreMsAtStake, ${findingSql} AS worst, f.scope
     FROM sw_problems p CROSS JOIN sw_findings f ON f.rowid = (
       SELECT rowid FROM sw_findings INDEXED BY sw_worst_findings
       WHERE run = p.run AND fingerprint = p.fingerprint AND status = 'open'
       ORDER BY instr('critical warning info', finding ->> 'severity'), -coalesce(finding ->> '$.cost.wallMs', 0), scope
       LIMIT 1)
     WHERE p.run = ?`,
    run,
  );
  return rows
    .map((row) => ({ tally: tallyOf(JSON.parse(row.worst) as Finding, row), scope: row.scope }))
    .sort((a, b) => largestFirst(a.tally, b.tally));
}
