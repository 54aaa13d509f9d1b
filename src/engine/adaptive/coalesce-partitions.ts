/** Lets one task read several small neighbouring partitions of a shuffle. */
import { coalesceReducers, coalesceTarget, wantedPartitions } from '../../spark/coalesce.js';
import { COALESCE_ENABLED, MIN_PARTITION_SIZE } from '../../spark/conf.js';
import type { Settings } from '../../spark/settings.js';
import {
  above,
  isBroadcastJoin,
  mapChildren,
  nodesOf,
  type PartitionSpec,
  type PhysicalPlan,
  type QueryStage,
  stagesIn,
} from '../physical/plan.js';
import { defaultParallelism } from '../settings.js';
import { total } from '../shuffle/map-output.js';
import { decline, type Declined, shuffleOf, type StageRule } from './rule.js';

/** Shuffles whose partitions meet in the same tasks, and so must be cut at the same places. */
type Group = readonly QueryStage[];

export const coalescePartitions: StageRule = (plan, settings) => {
  if (!settings.get(COALESCE_ENABLED)) return decline(`${COALESCE_ENABLED.key} is false`);
  const groups = groupsIn(plan).filter((group) => group.length > 0 && group.every(isEligible));
  if (groups.length === 0) return decline('the stage reads no shuffle whose number of partitions may change');

  // The groups' tasks run side by side, so each gets its share of the wanted parallelism.
  const wanted = wantedPartitions(settings, defaultParallelism(settings));
  const allBytes = total(groups.map(bytesOf));
  const share = (group: Group): number => (allBytes > 0 ? bytesOf(group) / allBytes : 1 / groups.length);
  const outcomes = groups.map((group) =>
    coalesce(group, Math.max(1, Math.round(wanted * share(group))), settings),
  );
  if (outcomes.every((outcome) => 'declined' in outcome)) return outcomes[0]!;

  const withReads = (node: PhysicalPlan): PhysicalPlan => {
    const specs =
      node.kind === 'stage' ? outcomes[groups.findIndex((group) => group.includes(node.stage))] : undefined;
    return Array.isArray(specs)
      ? above(node, { kind: 'shuffleRead', mode: 'coalesced', specs })
      : mapChildren(node, withReads);
  };
  return withReads(plan);
};

function groupsIn(plan: PhysicalPlan): Group[] {
  const pairsPartitions = plan.kind === 'join' && !isBroadcastJoin(plan);
  if (plan.children.length > 0 && !pairsPartitions) return plan.children.flatMap(groupsIn);
  // A source's partitions cannot be merged, so neither can those that are paired with them.
  const readsSource = nodesOf(plan).some(({ kind, children }) => children.length === 0 && kind !== 'stage');
  return readsSource ? [] : [stagesIn(plan).filter(shuffleOf)];
}

/** A number of partitions that the user asked for is kept. */
function isEligible(stage: QueryStage): boolean {
  const { origin, partitioning } = shuffleOf(stage)!;
  return origin !== 'REPARTITION_BY_NUM' && partitioning.kind !== 'single';
}

function bytesOf(group: Group): number {
  return total(group.map(({ result }) => total(result!.reducerSizes)));
}

function coalesce(group: Group, wanted: number, settings: Settings): PartitionSpec[] | Declined {
  const shuffles = group.map(({ result }) => result!.reducerSizes);
  const first = shuffles[0]!;
  if (shuffles.some(({ length }) => length !== first.length))
    return decline('the shuffles differ in their numbers of partitions');

  const sizes = first.map((_, reducer) => total(shuffles.map((shuffle) => shuffle[reducer]!)));
  const target = coalesceTarget(settings, total(sizes), wanted);
  const ranges = coalesceReducers(sizes, target, settings.get(MIN_PARTITION_SIZE));
  if (ranges.length === sizes.length) return decline(`no two neighbouring partitions fit in ${target} bytes`);
  return ranges.map((reducers) => ({ reducers }));
}
