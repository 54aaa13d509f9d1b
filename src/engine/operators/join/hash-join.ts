/**
 * The shuffled hash join. A build side that does not fit in memory is partitioned on disk, and so is the streamed
 * side.
 */
import { type Batch, batchBytes, rowsWhere } from '../../columns/column.js';
import { takeRows } from '../../columns/gather.js';
import { hashRows } from '../../columns/murmur3.js';
import type { Expression } from '../../expressions/expression.js';
import { evaluateAll } from '../../expressions/kernel/kernel.js';
import { SpillFile } from '../memory/spill-file.js';
import type { Workspace } from '../memory/workspace.js';
import type { OperatorOf } from '../operator.js';
import { buildSideOf } from './join-index.js';
import { Probe } from './join-probe.js';

const PARTS = 16;
/** A row's place in the index, and its key's slots and copy. */
const INDEX_BYTES_PER_ROW = 40;
/** Each level partitions by a different hash, so rows that are still together at this depth share one key. */
const MAX_DEPTH = 4;

export function* hashJoin(
  join: OperatorOf<'join'>,
  streamInput: Iterable<Batch>,
  buildInput: Iterable<Batch>,
  workspace: Workspace,
  depth = 0,
): Generator<Batch> {
  const newParts = (): SpillFile[] => Array.from({ length: PARTS }, () => new SpillFile(workspace));
  const held: Batch[] = [];
  let bytes = 0;
  let builds: SpillFile[] | undefined;
  for (const batch of buildInput) {
    held.push(batch);
    bytes += batchBytes(batch) + INDEX_BYTES_PER_ROW * batch.length;
    if (depth < MAX_DEPTH && bytes > workspace.allowance) builds ??= newParts();
    if (builds) divide(held.splice(0), join.build.keys, builds, depth);
    workspace.hold(builds ? 0 : bytes);
  }

  if (!builds) {
    const probe = new Probe(join, buildSideOf(join, held.splice(0)));
    for (const batch of streamInput) yield* probe.joined(batch);
    yield* probe.remainder();
    return;
  }
  const streams = newParts();
  divide(streamInput, join.stream.keys, streams, depth);
  const isOneKey = builds.filter(({ rows }) => rows > 0).length === 1;
  for (const [i, part] of builds.entries())
    yield* hashJoin(join, streams[i]!, part, workspace, isOneKey ? MAX_DEPTH : depth + 1);
}

function divide(
  input: Iterable<Batch>,
  keys: readonly Expression[],
  parts: readonly SpillFile[],
  depth: number,
): void {
  for (const batch of input) {
    // The shuffle's own seed would send all of a task's rows to the same few parts.
    const hashes = hashRows(evaluateAll(keys, batch), depth);
    for (const [i, part] of parts.entries())
      part.append(
        takeRows(
          batch,
          rowsWhere(batch.length, (row) => (hashes[row]! & (PARTS - 1)) === i),
        ),
      );
  }
}
