/** The runs and savings that the overview counts, as SQL that each of its queries shares. */
import { DAY_MS, HOUR_MS } from '../../base/time-spans.js';
import { storedPriceList } from '../../history/money/rates.js';
import type { Store } from '../../history/store.js';
import type { OverviewFilter } from './choices.js';

export interface Selection {
  readonly store: Store;
  /** Null where dates give the period. */
  readonly days: OverviewFilter['days'] | null;
  /** A condition on `sw_runs r`. */
  readonly runs: string;
  /** A condition on `sw_savings`. */
  readonly savings: string;
  readonly parameters: {
    readonly since: number;
    readonly until: number;
    readonly search: string;
    readonly owner: string | null;
    readonly rule: string | null;
    readonly currency: string | null;
  };
}

/** While the currency changes, some runs still have a price in the old one. They count as having none. */
export const WITH_RATES = 'LEFT JOIN sw_rates p ON p.run = r.run AND p.currency = @currency';
/** Needs `WITH_RATES`. */
export const inMoney = (coreMs: string): string => `(${coreMs}) / ${HOUR_MS}.0 * held_core_hour`;

export const WITH_LEDGERS = 'LEFT JOIN sw_ledgers l INDEXED BY sw_held ON l.run = r.run';
/** Needs `WITH_LEDGERS`, whose index has this expression. */
export const HELD = "ledger ->> 'heldCoreMs'";
/** Needs a table of waste as `w`, which has no row for a run without findings. */
export const WASTED = 'coalesce(w.core_ms, 0)';

const STARTED = 'coalesce(started_at, 0) >= @since AND coalesce(started_at, 0) < @until';
/** A whole run counts if it ended in the period or is still running. */
const LASTED = `(coalesce(ended_at, started_at, 0) >= @since OR (ended_at IS NULL AND
  r.run IN (SELECT run FROM sw_arrivals INDEXED BY sw_open_arrivals WHERE state = 'open')))`;
/** A saving counts if its run does. Of a pruned run, only the start is known. */
const SAVED_SINCE = `(started_at >= @since OR run_id IN (SELECT (SELECT run_id FROM sw_runs WHERE run = r.run)
  FROM sw_runs r INDEXED BY sw_runs_by_job WHERE started_at < @since AND ended_at >= @since))`;

export function select(store: Store, filter: OverviewFilter, now: number): Selection {
  const { since, until = Infinity, search, owner = null, rule = null } = filter;
  const days = (since ?? filter.until) === undefined ? filter.days : null;
  const byLength = typeof days === 'number';
  const named = [
    search && 'instr(lower(job), lower(@search))',
    owner !== null && "coalesce(owner, '') = @owner",
  ];
  const allOf = (...conditions: (string | false)[]): string =>
    conditions.filter(Boolean).join(' AND ') || 'true';
  return {
    store,
    days,
    runs: allOf(
      days !== 'all' && (byLength ? LASTED : STARTED),
      ...named,
      rule !== null && 'EXISTS (SELECT 1 FROM sw_rule_waste WHERE run = r.run AND rule = @rule)',
    ),
    savings: allOf(
      'NOT came_back',
      days !== 'all' && (byLength ? SAVED_SINCE : STARTED),
      ...named,
      rule !== null && 'rule = @rule',
    ),
    parameters: {
      since: byLength ? newestStart(store, now) - days * DAY_MS : (since ?? -Infinity),
      ...{ until, search, owner, rule },
      currency: storedPriceList(store)?.currency ?? null,
    },
  };
}

/** A period of some days ends with the newest run, so that a history of old logs does not look empty. */
function newestStart(store: Store, now: number): number {
  const sql = 'SELECT max(started_at) AS at FROM sw_runs WHERE started_at <= ?';
  return store.get<{ at: number | null }>(sql, now)?.at ?? now;
}
