/** The three ways to find the build rows that have a streamed row's key. A NULL key matches nothing. */
import { type Batch, isValid, rowRange } from '../columns/column.js';
import { rowComparator } from '../columns/compare.js';
import { KeyTable } from './key-table.js';
import type { Spans } from './row-pairs.js';

export interface JoinIndex {
  /** The build side's row numbers, arranged so that equal keys are neighbours. */
  readonly rows: Int32Array;
  /** Each streamed key's span of `rows`. */
  find(keys: Batch): Spans;
}

function hasNull({ columns }: Batch, row: number): boolean {
  for (const column of columns) if (!isValid(column, row)) return true;
  return false;
}

function emptySpans(length: number): Spans {
  return { starts: new Int32Array(length), ends: new Int32Array(length) };
}

function hashIndex(build: Batch): JoinIndex {
  const table = new KeyTable(build.columns.map(({ type }) => type));
  const groups = table.lookUp(build, true);
  const bounds = new Int32Array(table.size + 1);
  for (const group of groups) bounds[group + 1]!++;
  for (let group = 0; group < table.size; group++) bounds[group + 1]! += bounds[group]!;
  const next = bounds.slice();
  const rows = new Int32Array(build.length);
  for (let row = 0; row < build.length; row++) rows[next[groups[row]!]!++] = row;

  const find = (keys: Batch): Spans => {
    const spans = emptySpans(keys.length);
    table.lookUp(keys, false).forEach((group, row) => {
      if (group < 0 || hasNull(keys, row)) return;
      spans.starts[row] = bounds[group]!;
      spans.ends[row] = bounds[group + 1]!;
    });
    return spans;
  };
  return { rows, find };
}

/** Both sides arrive sorted, so the span only ever moves forward. */
function mergeIndex(build: Batch): JoinIndex {
  let [start, end] = [0, 0];
  const find = (keys: Batch): Spans => {
    const compare = rowComparator(keys.columns, build.columns);
    const spans = emptySpans(keys.length);
    for (let row = 0; row < keys.length; row++) {
      if (hasNull(keys, row)) continue;
      if (start === end || compare(row, start) > 0) {
        for (start = end; start < build.length && compare(row, start) > 0;) start++;
        for (end = start; end < build.length && compare(row, end) === 0;) end++;
      }
      spans.starts[row] = start;
      spans.ends[row] = end;
    }
    return spans;
  };
  return { rows: rowRange(0, build.length), find };
}

/** Without keys, every row is a candidate. */
function loopIndex(build: Batch): JoinIndex {
  return {
    rows: rowRange(0, build.length),
    find: ({ length }) => ({
      starts: new Int32Array(length),
      ends: new Int32Array(length).fill(build.length),
    }),
  };
}

export const JOIN_INDEXES = { hash: hashIndex, merge: mergeIndex, loop: loopIndex };
