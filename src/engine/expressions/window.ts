import type { DataType } from '../data-type.js';
import type { AggregateCall, Attribute, Expression } from './expression.js';

/** A function that exists only over a window, such as `rank` or `lag`. */
export interface AnalyticCall {
  readonly kind: 'analytic';
  readonly name: string;
  readonly args: readonly Expression[];
  readonly type: DataType;
  readonly ignoreNulls: boolean;
}

/**
 * An end of a frame. In ROWS an offset is a number of rows, negative if preceding. In RANGE it is the
 * key at which the frame ends, computed from the current row and of the type of the one ORDER BY key.
 */
export type Bound = 'unbounded' | 'current' | { readonly rows: number } | { readonly key: Expression };

export interface Frame {
  readonly unit: 'rows' | 'range';
  readonly start: Bound;
  readonly end: Bound;
}

export interface WindowFunction {
  readonly call: AnalyticCall | AggregateCall;
  readonly frame: Frame;
}

export interface WindowColumn extends WindowFunction {
  readonly attribute: Attribute;
}
