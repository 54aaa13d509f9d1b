/** What all join algorithms share: the extra condition, and what each join type does with a match. */
import { keepsUnmatched, otherSide } from '../../../spark/plan/joins.js';
import { SqlError } from '../../../spark/sql/sql-error.js';
import { type Batch, BATCH_ROWS, rowsWhere } from '../../columns/column.js';
import { concatenate, inBatches, takeInBatches, takeRows } from '../../columns/gather.js';
import { batchOfParts, compose, keepRows, partsOf, pickRows } from '../../columns/picked.js';
import { BOOLEAN } from '../../data-type.js';
import type { Expression } from '../../expressions/expression.js';
import { evaluateAll } from '../../expressions/kernel/kernel.js';
import { isExistenceJoin } from '../../logical/join-type.js';
import { passingRows } from '../filter.js';
import type { OperatorOf } from '../operator.js';
import { advance, narrow, pairsIn, type Spans } from '../row-pairs.js';
import { type BuildSide, hasNull } from './join-index.js';

const MOST_CANDIDATES = 2 ** 30;

/** Whether the join outputs rows of its build side depending on whether they found a match. */
export function givesBuildRows({ type, buildSide }: OperatorOf<'join'>): boolean {
  return keepsUnmatched(type, buildSide) || (isExistenceJoin(type) && buildSide === 'left');
}

/** Joins streamed batches to one build side. Their rows keep their order. */
export class Probe {
  private readonly buildMatched: Uint8Array;
  private readonly condition?: Expression;

  constructor(
    private readonly join: OperatorOf<'join'>,
    private readonly side: BuildSide,
  ) {
    this.condition = join.condition;
    this.buildMatched = new Uint8Array(givesBuildRows(join) ? side.batch.length : 0);
  }

  *joined(batch: Batch): Generator<Batch> {
    const { type, buildSide, stream, nullAware } = this.join;
    const keys = evaluateAll(stream.keys, batch);
    const { partners } = this.side.index;
    const pads = keepsUnmatched(type, otherSide(buildSide));
    if (partners && !this.condition && !isExistenceJoin(type) && this.buildMatched.length === 0) {
      const joined = this.alongKey(batch, partners(keys), pads);
      if (joined.length > 0) yield joined;
      return;
    }
    const spans = this.side.index.find(keys);
    const matched = new Uint8Array(batch.length);

    if (isExistenceJoin(type)) {
      this.markMatches(batch, spans, matched);
      if (nullAware && this.side.batch.length > 0)
        for (let row = 0; row < batch.length; row++)
          if (this.side.hasNullKey || hasNull(keys, row)) matched[row] = 1;
      if (buildSide === 'right') yield* this.byExistence(batch, matched);
      return;
    }
    for (const [rows, positions] of pairsIn(spans, pads)) {
      const [streamRows, buildRows] = this.matches(batch, rows, positions, matched, pads ? spans : undefined);
      if (streamRows.length === 0) continue;
      const streamed = isEveryRow(streamRows, batch) ? batch : pickRows(batch, streamRows);
      yield this.combine(streamed, pickRows(this.side.batch, buildRows, pads));
    }
  }

  /** The build rows that the join gives once every streamed row has passed. */
  *remainder(): Generator<Batch> {
    const { buildMatched, join, side } = this;
    if (buildMatched.length === 0) return;
    if (isExistenceJoin(join.type)) {
      yield* this.byExistence(side.batch, buildMatched);
      return;
    }
    const none = concatenate(join.stream.types, []);
    const rows = rowsWhere(buildMatched.length, (row) => buildMatched[row] === 0);
    for (const unmatched of takeInBatches(side.batch, rows))
      yield this.combine(takeRows(none, new Int32Array(unmatched.length).fill(-1)), unmatched);
  }

  /** The commonest join, in which a streamed row has at most one match, needs no list of pairs. */
  private alongKey(batch: Batch, partners: Int32Array, pads: boolean): Batch {
    if (pads) return this.combine(batch, pickRows(this.side.batch, partners, true));
    const rows = dropUnmatched(partners);
    return this.combine(keepRows(batch, rows), pickRows(this.side.batch, partners.subarray(0, rows.length)));
  }

  private markMatches(batch: Batch, spans: Spans, matched: Uint8Array): void {
    const { starts, ends } = spans;
    const marksBuildRows = this.buildMatched.length > 0;
    if (!this.condition && !marksBuildRows) {
      for (let row = 0; row < batch.length; row++) matched[row] = Number(starts[row]! < ends[row]!);
      return;
    }
    // One match decides a streamed row, so its candidates are tried in rounds of growing size.
    const stops = new Int32Array(batch.length);
    for (let width = marksBuildRows ? MOST_CANDIDATES : 2; ; width = Math.min(4 * width, MOST_CANDIDATES)) {
      narrow(spans, width, stops);
      for (const [rows, positions] of pairsIn({ starts, ends: stops }, false))
        this.mark(batch, rows, positions, matched);
      if (!advance(spans, stops, matched)) return;
    }
  }

  private mark(batch: Batch, rows: Int32Array, positions: Int32Array, matched: Uint8Array): void {
    const { condition, buildMatched, side } = this;
    const buildRows = compose(side.index.rows, positions);
    const passing = condition && passingRows(condition, this.paired(batch, rows, buildRows));
    setFlags(matched, passing ? compose(rows, passing) : rows);
    if (buildMatched.length > 0) setFlags(buildMatched, passing ? compose(buildRows, passing) : buildRows);
  }

  /**
   * Returns the streamed and build rows of the matching candidates, and marks them as matched. Given `padded`, a row
   * that has no match after its last candidate is paired with -1.
   */
  private matches(
    batch: Batch,
    rows: Int32Array,
    positions: Int32Array,
    matched: Uint8Array,
    padded?: Spans,
  ): [Int32Array, Int32Array] {
    const { buildMatched } = this;
    const buildRows = compose(this.side.index.rows, positions);
    const passes = this.condition && this.test(this.condition, batch, rows, buildRows);
    const single =
      this.join.type === 'LeftSingle' ? (buildMatched.length > 0 ? 'build' : 'stream') : undefined;

    let count = 0;
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i]!;
      let buildRow = buildRows[i]!;
      if (buildRow >= 0 && (!passes || passes[i] === 1)) {
        if (single && (single === 'build' ? buildMatched[buildRow] : matched[row])) throw tooManyRows();
        matched[row] = 1;
        if (buildMatched.length > 0) buildMatched[buildRow] = 1;
      } else if (padded && !matched[row] && (buildRow < 0 || positions[i]! + 1 === padded.ends[row]))
        buildRow = -1;
      else continue;
      rows[count] = row;
      buildRows[count++] = buildRow;
    }
    return [rows.subarray(0, count), buildRows.subarray(0, count)];
  }

  /**
   * Flags the pairs that meet the condition. The condition could fail on a row without a match, so such rows are left
   * out.
   */
  private test(
    condition: Expression,
    batch: Batch,
    streamRows: Int32Array,
    buildRows: Int32Array,
  ): Uint8Array {
    const pairs = rowsWhere(buildRows.length, (pair) => buildRows[pair]! >= 0);
    const passing = passingRows(
      condition,
      this.paired(batch, compose(streamRows, pairs), compose(buildRows, pairs)),
    );
    const passes = new Uint8Array(buildRows.length);
    setFlags(passes, compose(pairs, passing));
    return passes;
  }

  private paired(batch: Batch, streamRows: Int32Array, buildRows: Int32Array): Batch {
    return this.combine(pickRows(batch, streamRows), pickRows(this.side.batch, buildRows));
  }

  private byExistence(left: Batch, matched: Uint8Array): Iterable<Batch> {
    const { length } = left;
    if (this.join.type === 'ExistenceJoin')
      return inBatches({ length, columns: [...left.columns, { type: BOOLEAN, length, values: matched }] });
    const wanted = Number(this.join.type === 'LeftSemi');
    const rows = rowsWhere(length, (row) => matched[row] === wanted);
    if (rows.length > BATCH_ROWS) return takeInBatches(left, rows);
    return rows.length > 0 ? [keepRows(left, rows)] : [];
  }

  private combine(streamed: Batch, built: Batch): Batch {
    return batchOfParts(streamed.length, this.inOrder(partsOf(streamed), partsOf(built)));
  }

  private inOrder<T>(streamed: readonly T[], built: readonly T[]): T[] {
    return this.join.buildSide === 'right' ? [...streamed, ...built] : [...built, ...streamed];
  }
}

function setFlags(flags: Uint8Array, rows: Int32Array): void {
  for (let i = 0; i < rows.length; i++) flags[rows[i]!] = 1;
}

/** Moves the partners that exist to the front, without a branch, and returns their rows. */
function dropUnmatched(partners: Int32Array): Int32Array {
  const rows = new Int32Array(partners.length);
  let count = 0;
  for (let row = 0; row < partners.length; row++) {
    const partner = partners[row]!;
    rows[count] = row;
    partners[count] = partner;
    count += ~partner >>> 31;
  }
  return rows.subarray(0, count);
}

/** True for a join on a foreign key, whose streamed columns then need no copy. */
function isEveryRow(rows: Int32Array, { length }: Batch): boolean {
  if (rows.length !== length) return false;
  for (let i = 0; i < length; i++) if (rows[i] !== i) return false;
  return true;
}

function tooManyRows(): SqlError {
  return new SqlError(
    '[SCALAR_SUBQUERY_TOO_MANY_ROWS] A subquery used as an expression gave more than one row',
  );
}
