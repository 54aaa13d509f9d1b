/** The summary of a query, and the comparison of two. These types are the JSON of `history RUN` and `diff`. */
import type { EquiJoin, Side } from '../spark/plan/joins.js';
import type { Ledger } from './account/ledger.js';
import type { Status } from './facts/status.js';

/** How long a query or a stage took, and how much input it read. A size is null if a task did not report it. */
export interface Usage {
  readonly ms: number;
  readonly coreMs: number;
  readonly inputBytes: number | null;
  readonly inputRecords: number | null;
}

/** The usage that a query's later runs are compared with. An input of 0 means that its size is not known. */
export interface Timing extends Usage {
  readonly inputBytes: number;
  readonly inputRecords: number;
}

export interface QuerySummary extends Usage {
  /** Null for a job outside SQL. */
  readonly id: number | null;
  readonly description: string;
  readonly status: Status;
  readonly tables: readonly string[];
  readonly adaptive: boolean;
  readonly cores: number | null;
  readonly joins: readonly JoinSummary[];
  readonly stages: readonly StageSummary[];
}

export interface JoinSummary {
  readonly type: string;
  readonly strategy: EquiJoin['strategy'];
  /** The strategy before AQE. Null where the first plan had no such join. */
  readonly planned: EquiJoin['strategy'] | null;
  readonly buildSide: Side | null;
  /** AQE split at least one skewed partition of the join. */
  readonly split: boolean;
  readonly left: JoinSide;
  readonly right: JoinSide;
}

/** Which sizes are known depends on the strategy. */
export interface JoinSide {
  readonly keys: readonly string[];
  readonly tables: readonly string[];
  readonly rows: number | null;
  /** The uncompressed size, which AQE compares with its thresholds. */
  readonly shuffleBytes: number | null;
  /** The size of the side's files and ranges, from which the planner estimates the side. */
  readonly sourceBytes: number | null;
}

export const ADAPTATIONS = ['coalesced', 'skewed', 'local'] as const;

export interface StageSummary extends Usage {
  readonly id: number;
  /** In words, such as "shuffle on customer_id". */
  readonly work: string;
  readonly tables: readonly string[];
  /** How AQE changed the way in which the stage read its shuffles. */
  readonly reads: readonly (typeof ADAPTATIONS)[number][];
  readonly tasks: number;
  readonly shuffleReadBytes: number | null;
  readonly shuffleWriteBytes: number | null;
  readonly spillDiskBytes: number | null;
}

/** The same thing in two runs. Null in the run that lacks it. */
export interface Pair<T> {
  readonly before: T | null;
  readonly after: T | null;
}

/** Null where the setting is unset. */
export interface SettingChange extends Pair<string> {
  readonly key: string;
}

export type QueryTotals = Omit<QuerySummary, 'joins' | 'stages'>;

export interface QueryComparison extends Pair<QueryTotals> {
  readonly settings: readonly SettingChange[];
  /** Sentences that say how the plan and AQE's decisions changed. */
  readonly changes: readonly string[];
  readonly joins: readonly Pair<JoinSummary>[];
  readonly stages: readonly Pair<StageSummary>[];
}

/** The second run's ledger less the first's. */
export type LedgerChange = Pick<Ledger, 'heldCoreMs' | 'core' | 'wall'>;

/** What a change must keep to, to pass in CI. */
export interface Gate {
  /** How much more core time the second run may hold, in percent of the first run's. */
  readonly failAbove: number;
  /** Work was removed on purpose, so a second run that stops short of the first has not died. */
  readonly allowFewerQueries?: boolean;
}

export const GATE_STATUSES = ['passed', 'failed', 'undecided'] as const;

export interface GateVerdict extends Pick<Gate, 'failAbove'> {
  readonly status: (typeof GATE_STATUSES)[number];
  /** Null unless both runs' core times can be compared. */
  readonly changePercent: number | null;
  /** It quotes nothing from the runs. */
  readonly reason: string;
}

export const STRATEGY_NAMES: Readonly<Record<EquiJoin['strategy'], string>> = {
  BroadcastHashJoin: 'broadcast',
  SortMergeJoin: 'sort-merge',
  ShuffledHashJoin: 'shuffled hash',
};

/** "customer_id", or "id = customer_id". */
export function joinKeysOf({ left, right }: JoinSummary): string {
  return [...new Set([left.keys.join(', '), right.keys.join(', ')])].join(' = ') || 'a constant';
}

/** The pairs whose item is in both runs. */
export function matched<T>(pairs: readonly Pair<T>[]): { before: T; after: T }[] {
  return pairs.flatMap(({ before, after }) => (before && after ? { before, after } : []));
}

/** The order of queries in a comparison: by how much their duration moved, either way. */
export function mostChangedFirst(a: Pair<Pick<Usage, 'ms'>>, b: Pair<Pick<Usage, 'ms'>>): number {
  return shiftOf(b) - shiftOf(a);
}

const shiftOf = ({ before, after }: Pair<Pick<Usage, 'ms'>>): number =>
  Math.abs((after?.ms ?? 0) - (before?.ms ?? 0));
