/** Finds the largest row in a stream of batches, and that row's largest column. */
import { KIB } from '../../base/byte-size.js';
import type { LargestRow, RowFlow } from '../../spark/events/engine-evidence.js';
import type { Batch, Column } from '../columns/column.js';
import { takeRows } from '../columns/gather.js';
import { type Part, partsOf, Picked } from '../columns/picked.js';
import { longestIn } from '../columns/slice.js';
import { rowSizes } from '../shuffle/unsafe-row.js';
import { cutShort, keyPart } from './key-text.js';
import type { RowLabels } from './labels.js';

/** A smaller row causes no trouble, so its key, which is the user's data, is not recorded. */
const KEYED_FROM = KIB;
/**
 * Rows that a task reads have no computed size yet. Most batches are too small to hold a row of this size, and are
 * skipped.
 */
const READ_FROM = 256 * KIB;
/** The most that Spark's row format adds to a value: its slot, padding, and the header of an array or struct. */
const CELL_OVERHEAD = 32;

export class LargestRowFinder {
  found?: LargestRow;

  constructor(private readonly flow: RowFlow) {}

  /** For rows whose sizes are known. */
  offer(batch: Batch, sizes: Int32Array, labels: RowLabels, floor = 0): void {
    let bytes = Math.max(this.found?.bytes ?? 0, floor - 1);
    let largest = -1;
    for (let row = 0; row < sizes.length; row++) if (sizes[row]! > bytes) bytes = sizes[(largest = row)]!;
    if (largest >= 0) this.found = { flow: this.flow, bytes, ...describe(batch, largest, bytes, labels) };
  }

  *watch(batches: Iterable<Batch>, labels: RowLabels): Generator<Batch> {
    for (const batch of batches) {
      const bound = partsOf(batch).reduce((sum, part) => sum + mostBytesOfCell(part), 0);
      if (bound >= (this.found?.bytes ?? READ_FROM)) this.offer(batch, rowSizes(batch), labels, READ_FROM);
      yield batch;
    }
  }
}

/** A dictionary serves many batches, so its longest entry is remembered. */
const longestEntries = new WeakMap<Column, number>();

function mostBytesOfCell(part: Part): number {
  if (!(part instanceof Picked)) return mostBytes(part, 1);
  const { origin } = part;
  if (!origin.offsets || origin.elements) return mostBytes(origin, 1);
  if (!longestEntries.has(origin)) longestEntries.set(origin, longestIn(origin.offsets));
  return CELL_OVERHEAD + longestEntries.get(origin)!;
}

/** An upper bound on the bytes of `cells` cells of the column, computed without reading any cell. */
function mostBytes({ offsets, elements, members = [], length }: Column, cells: number): number {
  const span = offsets ? offsets[length]! - offsets[0]! : 0;
  const inside = members.reduce((sum, member) => sum + mostBytes(member, cells), 0);
  return cells * CELL_OVERHEAD + inside + (elements ? mostBytes(elements, span) : span);
}

function describe(
  batch: Batch,
  row: number,
  bytes: number,
  { columns, keyColumns }: RowLabels,
): Pick<LargestRow, 'column' | 'columnBytes' | 'key'> {
  const cells = takeRows(batch, Int32Array.of(row)).columns;
  const payloads = cells.map(payloadOf);
  const columnBytes = Math.max(0, ...payloads);
  const name = columnBytes > 0 ? columns[payloads.indexOf(columnBytes)] : undefined;
  return {
    column: name === undefined ? null : cutShort(name),
    columnBytes,
    key: bytes < KEYED_FROM ? [] : keyColumns.map((key) => keyPart(key, cells[key.position]!, 0)),
  };
}

/** A row of one column is a word for NULLs, a slot, and the payload. */
function payloadOf(cell: Column): number {
  return rowSizes({ length: 1, columns: [cell] })[0]! - 16;
}
