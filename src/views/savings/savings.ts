/** What fixes have saved, from the same rows as the SQL view `savings`. */
import { HOUR_MS } from '../../base/time-spans.js';
import { storedPriceList } from '../../history/money/rates.js';
import type { Store } from '../../history/store.js';
import { verdictOn } from '../../model/savings/verdict.js';
import { isoTime } from '../iso-time.js';
import { shortList } from '../paging.js';
import type { FixLine, SavedTotals, Savings } from '../schemas/savings.js';

/** It picks the runs whose savings are counted. In a pattern, `*` stands for any characters. */
export interface SavingsFilter {
  readonly job?: string;
  readonly owner?: string;
  /** The run started at or after this time, and before `until`. */
  readonly since?: number;
  readonly until?: number;
}

/** A pruned run keeps the currency that the history had then, and amounts in two currencies do not add up. */
export const SAVED_MONEY = 'iif(currency = @currency, money, NULL)';
const TOTALS = `count(DISTINCT run_id) AS runs, count(DISTINCT run_id) FILTER (WHERE currency = @currency) AS pricedRuns,
  total(core_ms) AS savedCoreMs, sum(${SAVED_MONEY}) AS savedMoney,
  total(wall_ms) AS savedWallMs, sum(gib_ms) / ${HOUR_MS} AS savedGibHours,
  sum(predicted_core_ms) AS predictedCoreMs,
  sum(predicted_money) FILTER (WHERE currency = @currency) AS predictedMoney`;
const MATCHING = `FROM sw_savings WHERE NOT came_back AND job GLOB @job AND coalesce(owner, '') GLOB @owner
  AND started_at >= @since AND started_at < @until`;
const LARGEST_FIRST = 'savedMoney DESC, savedCoreMs DESC';

type FixRow = SavedTotals & Pick<FixLine, 'job' | 'beforeRunId' | 'fixedRunId'>;

/** @param limit The most owners, jobs and fixes to list. The totals cover all. */
export function readSavings(store: Store, limit: number, filter: SavingsFilter = {}): Savings {
  const { job = '*', owner = '*', since = -Infinity, until = Infinity } = filter;
  const currency = storedPriceList(store)?.currency ?? null;
  const globOf = (pattern: string): string => pattern.replace(/[[?]/g, '[$&]');
  const parameters = { currency, job: globOf(job), owner: globOf(owner), since, until };
  const totalsBy = <Keys>(columns: string, order: string): (Keys & SavedTotals)[] =>
    store.many(`SELECT ${columns}, ${TOTALS} ${MATCHING} GROUP BY 1 ORDER BY ${order}, 1`, parameters);

  const total = store.get<SavedTotals>(`SELECT ${TOTALS} ${MATCHING}`, parameters);
  if (!total) throw new Error('An aggregate always has a row');
  return {
    currency,
    total,
    months: totalsBy<{ month: string }>(
      "coalesce(strftime('%Y-%m', started_at / 1000.0, 'unixepoch'), '') AS month",
      '1',
    ),
    owners: shortList(totalsBy<{ owner: string | null }>('owner', LARGEST_FIRST), limit),
    jobs: shortList(totalsBy<{ job: string }>('job', LARGEST_FIRST), limit),
    fixes: readFixes(store, limit, MATCHING, parameters),
  };
}

/** The fixes of the job with exactly this name, largest saving first. */
export function readFixesOfJob(store: Store, job: string): readonly FixLine[] {
  const currency = storedPriceList(store)?.currency ?? null;
  return readFixes(store, Infinity, 'FROM sw_savings WHERE NOT came_back AND job = @job', { job, currency })
    .shown;
}

function readFixes(
  store: Store,
  limit: number,
  from: string,
  parameters: Readonly<Record<string, string | number | null>>,
): Savings['fixes'] {
  const fixes = store.many<FixRow>(
    `SELECT fixed_run_id AS fixedRunId, before_run_id AS beforeRunId, job, ${TOTALS} ${from}
     GROUP BY 1 ORDER BY ${LARGEST_FIRST}, 1`,
    parameters,
  );
  return { count: fixes.length, shown: fixes.slice(0, limit).map((fix) => readFixLine(store, fix)) };
}

function readFixLine(store: Store, fix: FixRow): FixLine {
  const rows = store.all<
    Omit<FixLine['problems'][number], 'cameBackAt'> & { fixedAt: number; backAt: number | null }
  >(
    `SELECT fingerprint, rule, cause, started_at AS fixedAt, (
       SELECT started_at FROM sw_savings INDEXED BY sw_ended_savings
       WHERE came_back AND fixed_run_id = s.run_id AND fingerprint = s.fingerprint) AS backAt
     FROM sw_savings s WHERE run_id = ? AND fixed_run_id = run_id ORDER BY core_ms DESC, fingerprint`,
    fix.fixedRunId,
  );
  return {
    ...fix,
    problems: rows.map(({ fingerprint, rule, cause, backAt }) => ({
      fingerprint,
      rule,
      cause,
      cameBackAt: isoTime(backAt),
    })),
    fixedAt: isoTime(rows[0]?.fixedAt ?? null),
    verdict: verdictOn(fix),
  };
}
