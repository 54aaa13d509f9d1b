import { type Batch, rowsWhere } from '../../columns/column.js';
import { firstWhere, rowComparator } from '../../columns/compare.js';
import { sliceRows, takeRows } from '../../columns/gather.js';
import type { Expression } from '../../expressions/expression.js';
import { evaluateAll } from '../../expressions/kernel/kernel.js';
import type { OperatorOf } from '../operator.js';
import { wholeGroups } from '../whole-groups.js';
import { buildSideOf, hasNull } from './join-index.js';
import { givesBuildRows, Probe } from './join-probe.js';

/**
 * Walks two sorted inputs in step, holding one piece of the build side at a time. As in Spark, that side
 * is read only as far as the streamed keys reach, unless its unmatched rows are wanted.
 */
export function* mergeJoin(
  join: OperatorOf<'join'>,
  streamInput: Iterable<Batch>,
  buildInput: Iterable<Batch>,
): Generator<Batch> {
  const { stream, build } = join;
  const candidates = givesBuildRows(join) ? buildInput : withoutNullKeys(build.keys, buildInput);
  const pieces = wholeGroups(build.types, build.keys, candidates);
  const nextPiece = (): { probe: Probe; lastKey?: Batch } => {
    const piece = pieces.next().value;
    return {
      probe: new Probe(join, buildSideOf(join, piece ? [piece] : [])),
      lastKey: piece && evaluateAll(build.keys, sliceRows(piece, piece.length - 1)),
    };
  };

  try {
    let current: ReturnType<typeof nextPiece> | undefined;
    for (const batch of streamInput) {
      const keys = evaluateAll(stream.keys, batch);
      for (let start = 0; start < batch.length;) {
        const { probe, lastKey } = (current ??= nextPiece());
        const compare = lastKey && rowComparator(keys.columns, lastKey.columns);
        const end = compare ? firstWhere(start, batch.length, (row) => compare(row, 0) > 0) : batch.length;
        if (start < end) yield* probe.joined(sliceRows(batch, start, end));
        if (end === batch.length) break;
        yield* probe.remainder();
        [current, start] = [undefined, end];
      }
    }
    if (givesBuildRows(join))
      for (current ??= nextPiece(); current.lastKey; current = nextPiece()) yield* current.probe.remainder();
  } finally {
    pieces.return(undefined);
  }
}

/** Rows with a NULL key match nothing, and may outnumber the rows of any other key. */
function* withoutNullKeys(keys: readonly Expression[], input: Iterable<Batch>): Generator<Batch> {
  for (const batch of input) {
    const values = evaluateAll(keys, batch);
    if (values.columns.every(({ validity }) => !validity)) yield batch;
    else
      yield takeRows(
        batch,
        rowsWhere(batch.length, (row) => !hasNull(values, row)),
      );
  }
}
