/** The ranking functions, and those that pick another row's value. */
import { allocate, type Column, isValid, rowRange, rowsWhere } from '../../columns/column.js';
import { concatenate, take, takeRows } from '../../columns/gather.js';
import { evaluate, evaluateAll, evaluateConstant } from '../../expressions/kernel/kernel.js';
import type { AnalyticCall, Frame } from '../../expressions/window.js';
import { framesOf, type Partitions } from './window-frames.js';

export function analytic(call: AnalyticCall, frame: Frame, partitions: Partitions): Column {
  if (call.name === 'lag' || call.name === 'lead') return shifted(call, partitions);
  if (call.name === 'nth_value') return nthValue(call, frame, partitions);
  const { length } = partitions.batch;
  const values = allocate(call.type, length);
  const rankOf = ranker(call, partitions);
  const { starts, ends } = partitions.partition;
  for (let row = 0; row < length; row++) values[row] = rankOf(row, starts[row]!, ends[row]! - starts[row]!);
  return { type: call.type, length, values };
}

/** It is called for each row in turn, with the first row and the size of its partition. */
type Ranker = (row: number, first: number, size: number) => number;

function ranker({ name, args }: AnalyticCall, { peers }: Partitions): Ranker {
  switch (name) {
    case 'row_number':
      return (row, first) => row - first + 1;
    case 'rank':
      return (row, first) => peers.starts[row]! - first + 1;
    case 'dense_rank': {
      let rank = 0;
      return (row, first) => (rank = row === first ? 1 : rank + Number(peers.starts[row] === row));
    }
    case 'percent_rank':
      return (row, first, size) => (size > 1 ? (peers.starts[row]! - first) / (size - 1) : 0);
    case 'cume_dist':
      return (row, first, size) => (peers.ends[row]! - first) / size;
    case 'ntile': {
      const buckets = evaluateConstant(args[0]!) as number;
      return (row, first, size) => {
        // The first buckets each take one of the rows that are left over.
        const [small, larger] = [Math.floor(size / buckets), size % buckets];
        const place = row - first;
        return 1 + Math.floor(place < larger * (small + 1) ? place / (small + 1) : (place - larger) / small);
      };
    }
    default:
      throw new Error(`${name} is not a window function`);
  }
}

/** The rows that count, and for each row, up to one past the last, how many of them come before it. */
function countedRows(values: Column, ignoreNulls: boolean): { rows: Int32Array; before: Int32Array } {
  const { length } = values;
  if (!ignoreNulls) return { rows: rowRange(0, length), before: rowRange(0, length + 1) };
  const before = new Int32Array(length + 1);
  for (let row = 0; row < length; row++) before[row + 1] = before[row]! + Number(isValid(values, row));
  return { rows: rowsWhere(length, (row) => isValid(values, row)), before };
}

function shifted({ name, args, type, ignoreNulls }: AnalyticCall, { batch, partition }: Partitions): Column {
  const values = evaluate(args[0]!, batch);
  const offset = (evaluateConstant(args[1]!) as number) * (name === 'lag' ? -1 : 1);
  if (offset === 0) return values;
  const { rows, before } = countedRows(values, ignoreNulls);

  // If the partition has no such row, the default is used. The defaults are stored after the values.
  const lacking: number[] = [];
  const sources = new Int32Array(batch.length);
  for (let row = 0; row < batch.length; row++) {
    const at = offset < 0 ? before[row]! + offset : before[row + 1]! + offset - 1;
    const exists = at >= before[partition.starts[row]!]! && at < before[partition.ends[row]!]!;
    sources[row] = exists ? rows[at]! : batch.length + lacking.push(row) - 1;
  }
  const defaults = evaluateAll([args[2]!], takeRows(batch, Int32Array.from(lacking)));
  return take(
    concatenate([type], [{ length: batch.length, columns: [values] }, defaults]).columns[0]!,
    sources,
  );
}

function nthValue({ args, ignoreNulls }: AnalyticCall, frame: Frame, partitions: Partitions): Column {
  const values = evaluate(args[0]!, partitions.batch);
  const skipped = (evaluateConstant(args[1]!) as number) - 1;
  const { rows, before } = countedRows(values, ignoreNulls);
  const { starts, ends } = framesOf(frame, partitions);
  const sources = starts.map((start, row) =>
    before[start]! + skipped < before[ends[row]!]! ? rows[before[start]! + skipped]! : -1,
  );
  return take(values, sources);
}
