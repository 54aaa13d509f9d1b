/** Which rows each row of a window sees. */
import type { Batch } from '../../columns/column.js';
import { rowComparator } from '../../columns/compare.js';
import { type SortKey, valuesOf } from '../../expressions/expression.js';
import { evaluate, evaluateAll } from '../../expressions/kernel/kernel.js';
import type { Bound, Frame } from '../../expressions/window.js';
import type { OperatorOf } from '../operator.js';
import type { Spans } from '../row-pairs.js';

/** Whole partitions in sorted order, with each row's partition and its peers, which sort equal to it. */
export interface Partitions {
  readonly batch: Batch;
  readonly order: readonly SortKey[];
  readonly partition: Spans;
  readonly peers: Spans;
}

export function partitionsOf({ partitionBy, order }: OperatorOf<'window'>, batch: Batch): Partitions {
  const partition = equalNeighbours(evaluateAll(partitionBy, batch));
  const peers = equalNeighbours(evaluateAll(valuesOf(order), batch), partition);
  return { batch, order, partition, peers };
}

function equalNeighbours({ length, columns }: Batch, within?: Spans): Spans {
  const compare = rowComparator(columns, columns);
  const [starts, ends] = [new Int32Array(length), new Int32Array(length)];
  for (let row = 1; row < length; row++)
    starts[row] = within?.starts[row] === row || compare(row - 1, row) !== 0 ? row : starts[row - 1]!;
  for (let row = length - 1; row >= 0; row--)
    ends[row] = row + 1 < length && starts[row + 1] === starts[row] ? ends[row + 1]! : row + 1;
  return { starts, ends };
}

/** Neither end ever moves back from one row to the next. A frame is empty unless it ends after its start. */
export function framesOf({ unit, start, end }: Frame, partitions: Partitions): Spans {
  return { starts: edges(unit, start, 'starts', partitions), ends: edges(unit, end, 'ends', partitions) };
}

function edges(unit: Frame['unit'], bound: Bound, side: keyof Spans, partitions: Partitions): Int32Array {
  const { batch, order, partition, peers } = partitions;
  if (bound === 'unbounded') return partition[side];
  if (bound === 'current' && unit === 'range') return peers[side];

  const { starts, ends } = partition;
  const found = new Int32Array(batch.length);
  const inclusive = Number(side === 'ends');
  if (bound === 'current' || 'rows' in bound) {
    const offset = (bound === 'current' ? 0 : bound.rows) + inclusive;
    for (let row = 0; row < found.length; row++)
      found[row] = Math.min(Math.max(row + offset, starts[row]!), ends[row]!);
    return found;
  }
  const compare = rowComparator([evaluate(order[0]!.value, batch)], [evaluate(bound.key, batch)], order);
  for (let row = 0, edge = 0; row < found.length; row++) {
    edge = Math.max(edge, starts[row]!);
    while (edge < ends[row]! && Math.sign(compare(edge, row)) < inclusive) edge++;
    found[row] = edge;
  }
  return found;
}
