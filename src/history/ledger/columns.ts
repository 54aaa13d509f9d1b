/** The columns in which `sw_ledger_entries` and `sw_query_costs` hold the lines of a ledger. */
import { sum } from '../../base/statistics.js';
import {
  CORE_LINES,
  LINES,
  linesOf,
  WALL_LINES,
  type Holding,
  type Line,
} from '../../model/account/ledger.js';

export function columnOf(line: Line): string {
  const name = line.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
  return WALL_LINES.some((wall) => wall === line) ? `wall_${name}` : name;
}

/** A line, or all the core time that was held. */
export type Measure = Line | 'cost';

export const amountIn = (measure: Measure): string =>
  measure === 'cost' ? CORE_LINES.map(columnOf).join(' + ') : columnOf(measure);

/** Selects the sum of each line under the line's name. */
export const SUMS = LINES.map((line) => `sum(${columnOf(line)}) AS ${line}`).join();
export type Sums = Readonly<Record<Line, number | null>>;

/** Null for the sums of no rows. */
export function holdingOf(sums: Sums | undefined): Holding | null {
  if (!sums || sums.work === null) return null;
  const core = linesOf(CORE_LINES, (line) => sums[line] ?? 0);
  return { heldCoreMs: sum(Object.values(core)), core, wall: linesOf(WALL_LINES, (line) => sums[line] ?? 0) };
}
