/** Where a run's time went. docs/ledger.md defines each line. */
import { sum } from '../../base/statistics.js';
import type { DriverPhase } from './schedule.js';

export const IDLE_LINES = ['noJob', 'tooFewTasks', 'tail', 'scheduling'] as const;
export const WASTE_LINES = [...IDLE_LINES, 'lost', 'overhead'] as const;
export const CORE_LINES = [...WASTE_LINES, 'work'] as const;
export const WALL_LINES = ['startup', 'driver', 'stages'] as const;
export const LINES = [...CORE_LINES, ...WALL_LINES] as const;

export type WasteLine = (typeof WASTE_LINES)[number];
export type CoreLine = (typeof CORE_LINES)[number];
export type WallLine = (typeof WALL_LINES)[number];
export type Line = CoreLine | WallLine;

/** Milliseconds, by line. */
export type Lines<Name extends string, Value = number> = Readonly<Record<Name, Value>>;

export function linesOf<Name extends string, Value>(
  lines: readonly Name[],
  valueOf: (line: Name) => Value,
): Lines<Name, Value> {
  const result: Partial<Record<Name, Value>> = {};
  for (const line of lines) result[line] = valueOf(line);
  return result as Lines<Name, Value>;
}

interface Amounts {
  readonly core: Lines<CoreLine>;
  readonly wall: Lines<WallLine>;
  /** The part of each line of `core` that would be left if every finding were fixed. */
  readonly unexplained: Lines<WasteLine>;
}

export interface Ledger extends Amounts {
  /** Each executor's cores times its life. The lines of `core` add up to it. */
  readonly heldCoreMs: number;
  /** The log names no executor, or the history no longer has the times of some tasks. */
  readonly estimated: boolean;
}

/** The part of a run's ledger that belongs to one query or stage. */
export type Holding = Pick<Ledger, 'heldCoreMs' | 'core' | 'wall'>;

/** One stage attempt, or the driver's time in one phase of one query. A run's entries add up to its ledger. */
export interface LedgerEntry extends Amounts {
  readonly phase: DriverPhase | 'stage';
  /** When its first part began. */
  readonly from: number;
  /** Between two queries, these name the work that came next. */
  readonly queryId?: number;
  readonly jobId?: number;
  readonly stageId?: number;
  readonly attempt?: number;
}

/** An entry as a report names it, with its time in one line. */
export interface LedgerPart {
  readonly phase: LedgerEntry['phase'];
  readonly query: number | null;
  readonly job: number | null;
  readonly stage: number | null;
  readonly callSite: string | null;
  /** Above 1 where `ms` is the sum of the entries with this phase and call site. The ids are those of the largest. */
  readonly entries: number;
  readonly ms: number;
}

export function totalOf(parts: readonly Amounts[]): Amounts {
  return {
    core: linesOf(CORE_LINES, (line) => sum(parts.map(({ core }) => core[line]))),
    wall: linesOf(WALL_LINES, (line) => sum(parts.map(({ wall }) => wall[line]))),
    unexplained: linesOf(WASTE_LINES, (line) => sum(parts.map(({ unexplained }) => unexplained[line]))),
  };
}

/** The ledger of a run, from those of its consecutive parts. */
export function joinLedgers(parts: readonly Ledger[]): Ledger {
  const heldCoreMs = sum(parts.map((part) => part.heldCoreMs));
  return { heldCoreMs, ...totalOf(parts), estimated: parts.some(({ estimated }) => estimated) };
}

/** The run's duration, or its time so far. */
export const durationOf = ({ wall }: Ledger): number => wall.startup + wall.driver + wall.stages;

/** A ledger with its entries. For an endless run, they cover the part that is not closed yet. */
export interface Books {
  readonly ledger: Ledger;
  readonly entries: readonly LedgerEntry[];
  readonly callSiteOf: (entry: LedgerEntry) => string | undefined;
}
