/** The work of one task, as plain data: a tree of operators whose expressions are bound to positions. */
import type { DataType, Value } from '../data-type.js';
import type { Fold } from '../expressions/aggregates.js';
import type { Expression, SortKey } from '../expressions/expression.js';
import type { Segment } from '../shuffle/map-output.js';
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
  | { kind: 'count'; input: Operator; nodeId: number }
  | { kind: 'filter'; input: Operator; condition: Expression }
  | { kind: 'project'; input: Operator; values: readonly Expression[] }
  | { kind: 'explode'; input: Operator; array: Expression; kept: readonly Expression[]; outer: boolean }
  | { kind: 'aggregate'; input: Operator; keys: readonly Expression[]; folds: readonly Fold[] }
  | { kind: 'sort'; input: Operator; types: readonly DataType[]; order: readonly SortKey[]; limit?: number }
  | { kind: 'limit'; input: Operator; limit: number }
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
      /** Tasks with the same broadcast share one build side in each worker. */
      broadcastId?: number;
    }
>;

export type OperatorOf<Kind extends Operator['kind']> = Extract<Operator, { kind: Kind }>;
