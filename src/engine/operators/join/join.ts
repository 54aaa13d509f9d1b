import type { Batch } from '../../columns/column.js';
import { identityOf } from '../../expressions/expression.js';
import type { Meter } from '../memory/meter.js';
import { inWorkspace } from '../memory/workspace.js';
import type { OperatorOf } from '../operator.js';
import { hashJoin } from './hash-join.js';
import { type BuildSide, buildSideOf } from './join-index.js';
import { Probe } from './join-probe.js';
import { mergeJoin } from './merge-join.js';

export function join(
  operator: OperatorOf<'join'>,
  stream: Iterable<Batch>,
  build: Iterable<Batch>,
  meter: Meter,
): Iterable<Batch> {
  const { algorithm, broadcastId, nullAware } = operator;
  if (algorithm === 'merge') return mergeJoin(operator, stream, build);
  if (algorithm === 'loop' || broadcastId !== undefined || nullAware)
    return joinInMemory(operator, stream, build);
  return inWorkspace(meter, (workspace) => hashJoin(operator, stream, build, workspace));
}

/** Held weakly, so that a broadcast outlives its tasks only while memory is plentiful. */
const broadcasts = new Map<string, WeakRef<BuildSide>>();

function* joinInMemory(
  operator: OperatorOf<'join'>,
  stream: Iterable<Batch>,
  build: Iterable<Batch>,
): Generator<Batch> {
  const { broadcastId, algorithm } = operator;
  const name = `${broadcastId ?? ''} ${algorithm} ${operator.build.keys.map(identityOf).join()}`;
  const side = broadcasts.get(name)?.deref() ?? buildSideOf(operator, build);
  if (broadcastId !== undefined) broadcasts.set(name, new WeakRef(side));

  const probe = new Probe(operator, side);
  for (const batch of stream) yield* probe.joined(batch);
  yield* probe.remainder();
}
