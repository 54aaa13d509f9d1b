/** What the bundled engine reports and Spark does not. It travels in the `shufflewatch.*` events. */

export const SKEW_CAUSES = [
  'aqe-disabled',
  'skew-join-disabled',
  'below-threshold',
  'join-type',
  'extra-shuffle',
  'not-a-join',
  'single-mapper',
  'hidden-by-map-status',
] as const;

export type AdaptiveRule =
  'coalescePartitions' | 'skewJoin' | 'rebalance' | 'localRead' | 'dynamicJoinSelection';
export type SkewCause = (typeof SKEW_CAUSES)[number];

/** One pass of the optimizer and the planner over a running query. */
export interface Replan {
  readonly millis: number;
  readonly adopted: boolean;
  readonly reason: string;
}

/** Why an adaptive rule left a plan as it was. */
export interface Decline {
  readonly rule: AdaptiveRule;
  /** A plain sentence, without users' data. */
  readonly reason: string;
  /** The stages that wrote the shuffles concerned. */
  readonly stageIds?: readonly number[];
  readonly cause?: SkewCause;
}

/** The ways in which rows enter and leave a task. A result counts as output. */
export const ROW_FLOWS = ['input', 'shuffleRead', 'shuffleWrite', 'output'] as const;
export type RowFlow = (typeof ROW_FLOWS)[number];

/** One column of a shuffle key. The value is users' data, and is truncated. */
export interface KeyPart {
  readonly name: string;
  readonly value: string | null;
}

/** Sizes are those of Spark's row format, before compression. */
export interface LargestRow {
  readonly flow: RowFlow;
  readonly bytes: number;
  /** The row's largest column. Null if no column varies in size. */
  readonly column: string | null;
  readonly columnBytes: number;
  /** Empty unless the row is large and crosses a hash shuffle. */
  readonly key: readonly KeyPart[];
}

/** The rows and bytes that were counted for one key. The true figures can be higher. */
export interface KeyCount {
  readonly key: readonly KeyPart[];
  readonly rows: number;
  readonly bytes: number;
}

/** A hash shuffle's totals, and its heaviest keys from the heaviest down. */
export interface HotKeys {
  readonly rows: number;
  readonly bytes: number;
  readonly keys: readonly KeyCount[];
}
