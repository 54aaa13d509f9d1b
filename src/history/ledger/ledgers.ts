/** Stores a run's ledger with its entries. They hold no task, so they outlast the pruning of tasks. */
import { sum } from '../../base/statistics.js';
import {
  CORE_LINES,
  joinLedgers,
  WALL_LINES,
  WASTE_LINES,
  type Books,
  type Ledger,
  type LedgerEntry,
} from '../../model/account/ledger.js';
import type { LedgerSummary } from '../../model/account/opening.js';
import { largeUnexplainedOf, type Unexplained } from '../../model/account/unexplained.js';
import type { StoredRun } from '../scope.js';
import { columnOf } from './columns.js';
import { storeQueryCosts } from './costs.js';
import { storeLargest } from './largest.js';

type AmountOf = (amounts: Ledger | LedgerEntry) => number;

const AMOUNTS = new Map<string, AmountOf>([
  ...CORE_LINES.map((line): [string, AmountOf] => [columnOf(line), ({ core }) => core[line]]),
  ...WALL_LINES.map((line): [string, AmountOf] => [columnOf(line), ({ wall }) => wall[line]]),
  ...WASTE_LINES.map((line): [string, AmountOf] => [
    `unexplained_${columnOf(line)}`,
    ({ unexplained }) => unexplained[line],
  ]),
]);

/** The columns that can change while an entry keeps its key. */
const FIGURES = ['call_site', 'started_at', ...AMOUNTS.keys()];
const COLUMNS = ['run', 'key', 'phase', 'query_id', 'job_id', 'stage_id', 'attempt', ...FIGURES];
const READ_FIGURES = `SELECT key, json_array(${FIGURES.join()}) AS figures FROM sw_ledger_entries
  WHERE run = ? AND key NOT LIKE 'closed,%'`;
const INTO_ENTRIES = `INTO sw_ledger_entries (${COLUMNS.join()}) VALUES (${COLUMNS.map(() => '?').join()})`;
const WRITE_ENTRY = `REPLACE ${INTO_ENTRIES}`;
const ADD_TO_ENTRY = `INSERT ${INTO_ENTRIES}
  ON CONFLICT DO UPDATE SET ${[...AMOUNTS.keys()].map((name) => `${name} = ${name} + excluded.${name}`).join()}`;

/** Writes only the entries that have changed, so another review of a long live run writes a few rows. */
export function storeLedger(stored: StoredRun, books: Books): void {
  const { store, run } = stored;
  const { ledger, entries, callSiteOf } = books;
  const unexplained = largeUnexplainedOf(ledger, entries, callSiteOf);
  store.run(
    `INSERT INTO sw_ledgers (run, ledger, unexplained) VALUES (?, ?, ?)
     ON CONFLICT DO UPDATE SET ledger = excluded.ledger, unexplained = excluded.unexplained`,
    ...[run, JSON.stringify(afterClosed(stored, ledger)), unexplained && JSON.stringify(unexplained)],
  );
  const rows = store.many<{ key: string; figures: string }>(READ_FIGURES, run);
  const written = new Map(rows.map(({ key, figures }) => [key, figures]));
  const amounts = amountsOf(books);
  for (const [index, entry] of entries.entries()) {
    const place = [entry.phase, entry.queryId, entry.jobId, entry.stageId, entry.attempt];
    const figures = [callSiteOf(entry), Math.round(entry.from), ...amounts.map((column) => column[index])];
    const key = place.join();
    if (written.get(key) !== JSON.stringify(figures)) store.run(WRITE_ENTRY, run, key, ...place, ...figures);
    written.delete(key);
  }
  for (const key of written.keys())
    store.run('DELETE FROM sw_ledger_entries WHERE run = ? AND key = ?', run, key);
  storeQueryCosts(stored, { lostEntries: written.size > 0 });
  storeLargest(stored, entries.length);
}

/**
 * Makes the ledger final up to `until`. Its entries are added up by phase and call site, so that they stay few
 * however long the run lasts. Store the ledger of the rest afterwards.
 */
export function closeLedger(stored: StoredRun, books: Books, until: number): void {
  const { store, run } = stored;
  const closed = JSON.stringify(afterClosed(stored, books.ledger));
  store.run(
    'INSERT INTO sw_ledgers (run, ledger, closed) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET closed = excluded.closed',
    ...[run, closed, closed],
  );
  store.run('UPDATE sw_runs SET closed_until = ? WHERE run = ?', until, run);
  const amounts = amountsOf(books);
  for (const [index, entry] of books.entries.entries()) {
    const callSite = books.callSiteOf(entry);
    const key = ['closed', entry.phase, callSite].join();
    const figures = [Math.round(entry.from), ...amounts.map((column) => column[index])];
    store.run(ADD_TO_ENTRY, run, key, entry.phase, null, null, null, null, callSite, ...figures);
  }
}

function afterClosed({ store, run }: StoredRun, ledger: Ledger): Ledger {
  const row = store.get<{ closed: string }>(
    'SELECT closed FROM sw_ledgers WHERE run = ? AND closed NOT NULL',
    run,
  );
  return row ? joinLedgers([JSON.parse(row.closed) as Ledger, ledger]) : ledger;
}

/** One list for each column, with a value for each entry. */
const amountsOf = ({ ledger, entries }: Books): number[][] =>
  [...AMOUNTS.values()].map((amountOf) => inWholeMs(entries.map(amountOf), amountOf(ledger)));

/** Rounds the parts so that they add up to `total`. The last ones take the difference, as they change most often. */
function inWholeMs(parts: readonly number[], total: number): number[] {
  const rounded = parts.map(Math.round);
  let missing = Math.round(total) - sum(rounded);
  for (let index = parts.length - 1; index >= 0 && missing !== 0; index--) {
    if (!parts[index]) continue;
    const before = rounded[index] ?? 0;
    const step = Math.max(missing, -before);
    rounded[index] = before + step;
    missing -= step;
  }
  return rounded;
}

export function readLedger({ store, run }: StoredRun): Omit<LedgerSummary, 'outcome'> {
  const sql = 'SELECT ledger, unexplained FROM sw_ledgers WHERE run = ?';
  const row = store.get<{ ledger: string; unexplained: string | null }>(sql, run);
  return {
    ledger: row ? (JSON.parse(row.ledger) as Ledger) : null,
    unexplained: row?.unexplained ? (JSON.parse(row.unexplained) as Unexplained) : null,
  };
}
