/** Open-addressing hash tables that number distinct keys from 0. NULL equals NULL here. */
import type { Batch, Column } from '../../columns/column.js';

export interface KeyTable {
  readonly size: number;
  /** An estimate of its memory that grows smoothly, where its arrays grow by doubling. */
  readonly bytes: number;
  /** The number of each row's key. A key not seen before is added if `add`, and otherwise gives -1. */
  lookUp(keys: Batch, add: boolean): Int32Array;
  /** The keys, in the order of their numbers. */
  finish(): Column[];
}
