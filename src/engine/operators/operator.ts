/** The work of one task, as plain data: a tree of operators whose expressions are bound to positions. */
import type { DataType, Value } from '../data-type.js';
import type { Fold } from '../expressions/aggregates/calls.js';
import type { Expression, SortKey } from '../expressions/expression.js';
import type { WindowFunction } from '../expressions/window.js';
import type { ScanRequest, WriteTarget } from '../formats/table.js';
import type { Segment } from '../shuffle/segment.js';
import type { JoinType } from '../sql/ast.js';

export interface JoinInput {
  readonly input: Operator;
  readonly types: readonly DataType[];
  readonly keys: readonly Expression[];
}

export type Operator = Readonly<
  | { kind: 'range'; start: bigint; step: bigint; count: number }
  | { kind: 'values'; types: readonly DataType[]; rows: readonly (readonly Value[])[] }
  /** Reading a shuffle is charged to its exchange. Reading a broadcast is not. */
  | { kind: 'read'; types: readonly DataType[]; segments: readonly Segment[]; exchangeId?: number }
  | ({ kind: 'scan' } & ScanRequest)
  /** Outputs no rows. */
  | { kind: 'write'; input: Operator; target: WriteTarget; taskIndex: number }
  /** One of the partitions that a union or a coalesce takes in. It keeps its own number, as on Spark. */
  | { kind: 'partition'; input: Operator; index: number }
  /** One input after the other. */
  | { kind: 'concatenate'; inputs: readonly Operator[] }
  | { kind: 'expand'; input: Operator; projections: readonly (readonly Expression[])[] }
  /** The input is sorted by `partitionBy`, then by `order`. Outputs the input's columns, then one for each function. */
  | {
      kind: 'window';
      input: Operator;
      types: readonly DataType[];
      partitionBy: readonly Expression[];
      order: readonly SortKey[];
      functions: readonly WindowFunction[];
    }
  | { kind: 'count'; input: Operator; nodeId: number }
  | { kind: 'filter'; input: Operator; condition: Expression }
  | { kind: 'project'; input: Operator; values: readonly Expression[] }
  | {
      kind: 'explode';
      input: Operator;
      array: Expression;
      kept: readonly Expression[];
      outer: boolean;
      withPosition: boolean;
    }
  /** A partial aggregate may give a group more than once, as another will merge them. */
  | {
      kind: 'aggregate';
      input: Operator;
      keys: readonly Expression[];
      folds: readonly Fold[];
      partial: boolean;
    }
  | { kind: 'sort'; input: Operator; types: readonly DataType[]; order: readonly SortKey[]; limit?: number }
  | { kind: 'limit'; input: Operator; limit: number; offset?: number }
  | { kind: 'sample'; input: Operator; keys: readonly Expression[]; size: number }
  | {
      kind: 'join';
      algorithm: 'merge' | 'hash' | 'loop';
      type: JoinType;
      /** The side that is held in memory while the other streams past. */
      buildSide: 'left' | 'right';
      stream: JoinInput;
      build: JoinInput;
      /** Reads the left side's columns, then the right side's. */
      condition?: Expression;
      /** For NOT IN, an anti join on one key: a NULL key matches every row of the other side. */
      nullAware?: boolean;
      /** Tasks with the same broadcast share one build side in each worker. */
      broadcastId?: number;
    }
>;

export type OperatorOf<Kind extends Operator['kind']> = Extract<Operator, { kind: Kind }>;
