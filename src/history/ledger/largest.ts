/** The largest parts of a run's ledger, which take a pass over all its entries to find. It reads no task rows. */
import { LINES, linesOf, type LedgerPart, type Line, type Lines } from '../../model/account/ledger.js';
import type { StoredRun } from '../scope.js';
import { columnOf, SUMS } from './columns.js';
import { amountsByQuery, stagesByAmount } from './costs.js';

export interface Largest {
  readonly byLine: Lines<Line, LargestOfLine>;
  /** The stages, and the scopes of the queries, that held most core time. */
  readonly stages: readonly number[];
  readonly scopes: readonly number[];
}

interface LargestOfLine {
  readonly parts: readonly LedgerPart[];
  readonly queries: readonly { readonly query: number; readonly ms: number }[];
  readonly callSites: readonly { readonly callSite: string; readonly ms: number }[];
}

const MOST_SHOWN = 5;
/** Up to this many entries, finding the largest takes a few milliseconds, and storing them would only take room. */
const FEW_ENTRIES = 2000;

export function storeLargest(stored: StoredRun, entries: number): void {
  const largest = entries > FEW_ENTRIES ? JSON.stringify(findLargest(stored)) : null;
  stored.store.run('UPDATE sw_ledgers SET largest = ? WHERE run = ?', largest, stored.run);
}

export function readLargest(stored: StoredRun): Largest {
  const sql = 'SELECT largest FROM sw_ledgers WHERE run = ? AND largest NOT NULL';
  const row = stored.store.get<{ largest: string }>(sql, stored.run);
  return row ? (JSON.parse(row.largest) as Largest) : findLargest(stored);
}

function findLargest(stored: StoredRun): Largest {
  const queries = [...amountsByQuery(stored, 'cost')].sort(([, a], [, b]) => b - a);
  return {
    byLine: findByLine(stored),
    stages: stagesByAmount(stored, 'cost').slice(0, MOST_SHOWN),
    scopes: queries.slice(0, MOST_SHOWN).map(([scope]) => scope),
  };
}

function findByLine({ store, run }: StoredRun): Largest['byLine'] {
  const callSites = store.many<Lines<Line> & { callSite: string }>(
    `SELECT call_site AS callSite, ${SUMS} FROM sw_ledger_entries WHERE run = ? AND call_site NOT NULL
     GROUP BY call_site ORDER BY min(started_at)`,
    run,
  );
  return linesOf(LINES, (line) => {
    const column = columnOf(line);
    return {
      parts: store.all(
        `SELECT phase, query_id AS query, job_id AS job, stage_id AS stage, call_site AS callSite, 1 AS entries, ${column} AS ms
         FROM sw_ledger_entries WHERE run = ? AND ${column} > 0 ORDER BY ms DESC, started_at LIMIT ${MOST_SHOWN}`,
        run,
      ),
      queries: store.all(
        `SELECT scope AS query, sum(${column}) AS ms FROM sw_query_costs WHERE run = ? AND scope >= 0 AND ${column} > 0
         GROUP BY scope ORDER BY ms DESC, scope LIMIT ${MOST_SHOWN}`,
        run,
      ),
      callSites: callSites
        .map((sums) => ({ callSite: sums.callSite, ms: sums[line] }))
        .filter(({ ms }) => ms > 0)
        .sort((a, b) => b.ms - a.ms)
        .slice(0, MOST_SHOWN),
    };
  });
}
