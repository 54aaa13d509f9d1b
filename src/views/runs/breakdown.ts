/** Opens each line of a run's ledger into its largest entries, queries and call sites. It reads no task rows. */
import { readLargest } from '../../history/ledger/largest.js';
import type { StoredRun } from '../../history/scope.js';
import { CORE_LINES, WALL_LINES, type Ledger } from '../../model/account/ledger.js';
import type { LedgerLine } from '../schemas/ledger.js';

/** The lines of core time and then those of wall-clock time, each largest first. Empty lines are left out. */
export function readBreakdown(stored: StoredRun, ledger: Ledger | null): LedgerLine[] {
  if (!ledger) return [];
  const core = CORE_LINES.map((line) => ({
    kind: 'core' as const,
    line,
    ms: ledger.core[line],
    unexplainedMs: line === 'work' ? null : ledger.unexplained[line],
  }));
  const wall = WALL_LINES.map((line) => ({
    kind: 'wall' as const,
    line,
    ms: ledger.wall[line],
    unexplainedMs: null,
  }));
  const { byLine } = readLargest(stored);
  return [...core.sort(largestFirst), ...wall.sort(largestFirst)]
    .filter(({ ms }) => ms > 0)
    .map((opened) => ({ ...opened, ...byLine[opened.line] }));
}

const largestFirst = (a: { ms: number }, b: { ms: number }): number => b.ms - a.ms;
