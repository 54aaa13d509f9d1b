/** What all join algorithms share: the extra condition, and what each join type does with a match. */
import { keepsUnmatched, otherSide } from '../../spark/plan-joins.js';
import { type Batch, rowRange, rowsWhere } from '../columns/column.js';
import { concatenate, takeInBatches, takeRows } from '../columns/gather.js';
import { evaluateAll } from '../expressions/kernel.js';
import { isExistenceJoin } from '../logical/join-type.js';
import { passingRows } from './filter.js';
import { JOIN_INDEXES, type JoinIndex } from './join-index.js';
import type { OperatorOf } from './operator.js';
import { pairsIn } from './row-pairs.js';

interface BuildSide {
  readonly batch: Batch;
  readonly index: JoinIndex;
}

/** Held weakly, so that a broadcast outlives its tasks only while memory is plentiful. */
const broadcasts = new Map<number, WeakRef<BuildSide>>();

function buildSideOf(
  { algorithm, build, broadcastId }: OperatorOf<'join'>,
  input: Iterable<Batch>,
): BuildSide {
  const shared = broadcastId === undefined ? undefined : broadcasts.get(broadcastId)?.deref();
  if (shared) return shared;
  const batch = concatenate(build.types, input);
  const side = { batch, index: JOIN_INDEXES[algorithm](evaluateAll(build.keys, batch)) };
  if (broadcastId !== undefined) broadcasts.set(broadcastId, new WeakRef(side));
  return side;
}

export function* join(
  operator: OperatorOf<'join'>,
  streamInput: Iterable<Batch>,
  buildInput: Iterable<Batch>,
): Generator<Batch> {
  const { type, buildSide, stream, condition } = operator;
  const side = buildSideOf(operator, buildInput);
  const buildMatched = new Uint8Array(keepsUnmatched(type, buildSide) ? side.batch.length : 0);

  const combine = (streamed: Batch, built: Batch): Batch => {
    const [left, right] = buildSide === 'right' ? [streamed, built] : [built, streamed];
    return { length: left.length, columns: [...left.columns, ...right.columns] };
  };
  const nullsLike = (other: Batch, length: number): Batch => takeRows(other, new Int32Array(length).fill(-1));

  for (const batch of streamInput) {
    const spans = side.index.find(evaluateAll(stream.keys, batch));
    // Whether a match exists is settled by the first one, unless a condition may reject it.
    if (isExistenceJoin(type) && !condition)
      spans.ends.set(spans.ends.map((end, row) => Math.min(end, spans.starts[row]! + 1)));

    const matched = new Uint8Array(batch.length);
    for (const [streamRows, positions] of pairsIn(spans, false)) {
      const buildRows = positions.map((position) => side.index.rows[position]!);
      const pairs = combine(takeRows(batch, streamRows), takeRows(side.batch, buildRows));
      const passing = condition ? passingRows(condition, pairs) : rowRange(0, pairs.length);
      for (const pair of passing) matched[streamRows[pair]!] = 1;
      if (buildMatched.length > 0) for (const pair of passing) buildMatched[buildRows[pair]!] = 1;
      if (!isExistenceJoin(type)) yield condition ? takeRows(pairs, passing) : pairs;
    }

    const rowsMarked = (mark: number): Batch =>
      takeRows(
        batch,
        rowsWhere(batch.length, (row) => matched[row] === mark),
      );
    if (isExistenceJoin(type)) yield rowsMarked(type === 'LeftSemi' ? 1 : 0);
    else if (keepsUnmatched(type, otherSide(buildSide))) {
      const unmatched = rowsMarked(0);
      yield combine(unmatched, nullsLike(side.batch, unmatched.length));
    }
  }

  for (const unmatched of takeInBatches(
    side.batch,
    rowsWhere(buildMatched.length, (row) => !buildMatched[row]),
  ))
    yield combine(nullsLike(concatenate(stream.types, []), unmatched.length), unmatched);
}
