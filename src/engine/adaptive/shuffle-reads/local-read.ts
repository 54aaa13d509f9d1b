/**
 * After a join has become a broadcast, the shuffles that were made for it need not be read by key.
 * Each task reads the output of its own map tasks instead, which on a cluster stays on one machine.
 */
import { otherSide } from '../../../spark/plan/joins.js';
import { LOCAL_READER_ENABLED } from '../../../spark/settings/conf.js';
import { partitionCount } from '../../physical/layout.js';
import {
  above,
  childOf,
  divide,
  mapChildren,
  nodesOf,
  type PartitionSpec,
  type PhysicalPlan,
  sideOf,
} from '../../physical/plan.js';
import { decline, shuffleOf, type StageRule } from './rule.js';

export const localRead: StageRule = (plan, settings) => {
  const probeSides = nodesOf(plan).flatMap((node) =>
    node.kind === 'join' && node.strategy === 'BroadcastHashJoin'
      ? sideOf(node, otherSide(node.buildSide))
      : [],
  );
  // A stage that does nothing but read a shuffle is the build side of such a join.
  const reads = new Map([plan, ...probeSides].map((node) => [node, asLocalRead(node)]));
  if (![...reads.values()].some(Boolean)) return undefined;
  if (!settings.get(LOCAL_READER_ENABLED)) return decline(`${LOCAL_READER_ENABLED.key} is false`);

  const withReads = (node: PhysicalPlan): PhysicalPlan => reads.get(node) ?? mapChildren(node, withReads);
  return withReads(plan);
};

function asLocalRead(node: PhysicalPlan): PhysicalPlan | undefined {
  const source = node.kind === 'shuffleRead' ? childOf(node) : node;
  if (source.kind !== 'stage') return undefined;
  const shuffle = shuffleOf(source.stage);
  // A partitioning that the user asked for is kept.
  const isFree =
    shuffle?.origin === 'ENSURE_REQUIREMENTS' ||
    (shuffle?.origin === 'REBALANCE_PARTITIONS_BY_NONE' && source === node);
  if (!isFree || shuffle.partitioning.kind === 'single') return undefined;
  const specs = localSpecs(
    source.stage.result!.outputs.length,
    shuffle.partitioning.count,
    partitionCount(node),
  );
  return above(source, { kind: 'shuffleRead', isLocal: true, specs });
}

/** Keeps about as many tasks as there would have been, by splitting map tasks or by grouping them. */
function localSpecs(mapTasks: number, reducerCount: number, wanted: number): PartitionSpec[] {
  const reducerRanges = divide(reducerCount, Math.max(1, Math.floor(wanted / mapTasks)));
  return divide(mapTasks, wanted).flatMap((mappers) =>
    reducerRanges.map((reducers) => ({ mappers, reducers })),
  );
}
