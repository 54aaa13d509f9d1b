/** Under a REBALANCE hint, equal keys need not stay together, so every oversized partition is split. */
import {
  ADVISORY_SIZE,
  REBALANCE_SKEW_ENABLED,
  REBALANCE_SMALL_FACTOR,
} from '../../../spark/settings/conf.js';
import type { Settings } from '../../../spark/settings/settings.js';
import {
  above,
  mapChildren,
  type PartitionSpec,
  type PhysicalPlan,
  type QueryStage,
  stagesIn,
} from '../../physical/plan.js';
import { decline, shuffleOf, type StageRule } from './rule.js';
import { splitReducer, wholeReducer } from './split-reducer.js';

export const rebalance: StageRule = (plan, settings) => {
  const stages = stagesIn(plan).filter((stage) => shuffleOf(stage)?.origin.startsWith('REBALANCE'));
  if (stages.length === 0) return undefined;
  if (!settings.get(REBALANCE_SKEW_ENABLED)) return decline(`${REBALANCE_SKEW_ENABLED.key} is false`);

  const splits = new Map(
    stages
      .map((stage) => [stage, specsOf(stage, settings)] as const)
      .filter(([, specs]) => specs.some(({ mappers }) => mappers)),
  );
  if (splits.size === 0) return decline('no partition is above the advisory size and from several map tasks');

  const withReads = (node: PhysicalPlan): PhysicalPlan => {
    const specs = node.kind === 'stage' ? splits.get(node.stage) : undefined;
    return specs ? above(node, { kind: 'shuffleRead', isLocal: false, specs }) : mapChildren(node, withReads);
  };
  return withReads(plan);
};

function specsOf({ result }: QueryStage, settings: Settings): PartitionSpec[] {
  const target = settings.get(ADVISORY_SIZE);
  return result!.reducerSizes.flatMap((size, reducer) =>
    size > target
      ? splitReducer(result!, reducer, target, settings.get(REBALANCE_SMALL_FACTOR))
      : wholeReducer(reducer),
  );
}
