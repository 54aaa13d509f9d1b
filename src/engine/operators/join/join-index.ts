/** The three ways to find the build rows that have a streamed row's key. A NULL key matches nothing. */
import { type Batch, isValid, rowRange, rowsWhere } from '../../columns/column.js';
import { rowComparator } from '../../columns/compare.js';
import { concatenate } from '../../columns/gather.js';
import { evaluateAll } from '../../expressions/kernel/kernel.js';
import { keyTableFor } from '../key-tables/choose-key-table.js';
import { RankTable } from '../key-tables/rank-table.js';
import type { OperatorOf } from '../operator.js';
import type { Spans } from '../row-pairs.js';

export interface JoinIndex {
  /** The build side's row numbers, arranged so that equal keys are neighbours. */
  readonly rows: Int32Array;
  /** Each streamed key's span of `rows`. */
  find(keys: Batch): Spans;
  /** Present if no key has several build rows. Returns the build row of each streamed key, or -1. */
  readonly partners?: (keys: Batch) => Int32Array;
}

export function hasNull({ columns }: Batch, row: number): boolean {
  for (const column of columns) if (!isValid(column, row)) return true;
  return false;
}

const mayHaveNull = ({ columns }: Batch): boolean => columns.some(({ validity }) => validity);

function emptySpans(length: number): Spans {
  return { starts: new Int32Array(length), ends: new Int32Array(length) };
}

/** Numbers the distinct keys of the build side. A NULL or unknown key gets -1. */
interface Numbering {
  readonly size: number;
  readonly ofBuild: Int32Array;
  of(keys: Batch): Int32Array;
}

function numbering(build: Batch): Numbering {
  const ranks = build.columns.length === 1 ? RankTable.of(build.columns[0]!) : undefined;
  if (ranks) {
    const of = (keys: Batch): Int32Array => ranks.lookUp(keys.columns[0]!);
    return { size: ranks.size, ofBuild: of(build), of };
  }
  const table = keyTableFor(build.columns.map(({ type }) => type));
  const lookUp = (keys: Batch, add: boolean): Int32Array => {
    const numbers = table.lookUp(keys, add);
    if (mayHaveNull(keys))
      for (let row = 0; row < keys.length; row++) if (hasNull(keys, row)) numbers[row] = -1;
    return numbers;
  };
  const ofBuild = lookUp(build, true);
  return { size: table.size, ofBuild, of: (keys) => lookUp(keys, false) };
}

function hashIndex(build: Batch): JoinIndex {
  const groups = numbering(build);
  const { rows, bounds, largest } = arrange(groups);
  return {
    rows,
    find: (keys) => spansOf(groups.of(keys), bounds),
    partners: largest <= 1 ? (keys) => toFirstRows(groups.of(keys), bounds, rows) : undefined,
  };
}

function spansOf(groups: Int32Array, bounds: Int32Array): Spans {
  const { starts, ends } = emptySpans(groups.length);
  for (let row = 0; row < groups.length; row++) {
    const group = groups[row]!;
    if (group < 0) continue;
    starts[row] = bounds[group]!;
    ends[row] = bounds[group + 1]!;
  }
  return { starts, ends };
}

function toFirstRows(groups: Int32Array, bounds: Int32Array, rows: Int32Array): Int32Array {
  for (let row = 0; row < groups.length; row++)
    if (groups[row]! >= 0) groups[row] = rows[bounds[groups[row]!]!]!;
  return groups;
}

/** Group `i` has the `rows` from `bounds[i]` up to `bounds[i + 1]`. */
function arrange({ size, ofBuild }: Numbering): { rows: Int32Array; bounds: Int32Array; largest: number } {
  const bounds = new Int32Array(size + 1);
  let largest = 0;
  for (let row = 0; row < ofBuild.length; row++)
    if (ofBuild[row]! >= 0) largest = Math.max(largest, ++bounds[ofBuild[row]! + 1]!);
  for (let group = 0; group < size; group++) bounds[group + 1]! += bounds[group]!;
  const next = bounds.slice();
  const rows = new Int32Array(ofBuild.length);
  for (let row = 0; row < ofBuild.length; row++) if (ofBuild[row]! >= 0) rows[next[ofBuild[row]!]!++] = row;
  return { rows, bounds, largest };
}

/** Both sides arrive sorted, so the span only ever moves forward. */
class MergeIndex implements JoinIndex {
  readonly rows: Int32Array;
  private start = 0;
  private end = 0;

  constructor(private readonly build: Batch) {
    this.rows = rowRange(0, build.length);
  }

  find(keys: Batch): Spans {
    const compare = rowComparator(keys.columns, this.build.columns);
    const { starts, ends } = emptySpans(keys.length);
    const skipsNulls = mayHaveNull(keys);
    const { length } = this.rows;
    let { start, end } = this;
    for (let row = 0; row < starts.length; row++) {
      if (skipsNulls && hasNull(keys, row)) continue;
      if (start === end || compare(row, start) > 0) {
        for (start = end; start < length && compare(row, start) > 0;) start++;
        for (end = start; end < length && compare(row, end) === 0;) end++;
      }
      starts[row] = start;
      ends[row] = end;
    }
    [this.start, this.end] = [start, end];
    return { starts, ends };
  }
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

const INDEXES = {
  hash: hashIndex,
  merge: (build: Batch): JoinIndex => new MergeIndex(build),
  loop: loopIndex,
};

export interface BuildSide {
  readonly batch: Batch;
  readonly index: JoinIndex;
  readonly hasNullKey: boolean;
}

export function buildSideOf({ algorithm, build }: OperatorOf<'join'>, input: Iterable<Batch>): BuildSide {
  const batch = concatenate(build.types, input);
  const keys = evaluateAll(build.keys, batch);
  const hasNullKey = keys.columns.some(
    (key) => key.validity && rowsWhere(key.length, (row) => !isValid(key, row)).length > 0,
  );
  return { batch, index: INDEXES[algorithm](keys), hasNullKey };
}
