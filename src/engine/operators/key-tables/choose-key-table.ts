import { holdsIntegers } from '../../columns/column.js';
import type { DataType } from '../../data-type.js';
import { IntegerTable } from './integer-table.js';
import type { KeyTable } from './key-table.js';
import { RowTable } from './row-table.js';

/** A single integer key has a faster table of its own. */
export function keyTableFor(types: readonly DataType[]): KeyTable {
  const [type, ...others] = types;
  return type && holdsIntegers(type) && others.length === 0 ? new IntegerTable(type) : new RowTable(types);
}
