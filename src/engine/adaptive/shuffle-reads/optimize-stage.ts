import type { Decline } from '../../../spark/events/engine-evidence.js';
import type { Settings } from '../../../spark/settings/settings.js';
import type { PhysicalPlan } from '../../physical/plan.js';
import { needsNewShuffle } from '../../physical/planner/ensure-requirements.js';
import { coalescePartitions } from './coalesce-partitions.js';
import { localRead } from './local-read.js';
import { rebalance } from './rebalance.js';
import { type DeclineLog, shuffleStageIds, type StageRule } from './rule.js';

const STAGE_RULES: readonly (readonly [Decline['rule'], StageRule])[] = [
  ['rebalance', rebalance],
  ['coalescePartitions', coalescePartitions],
  ['localRead', localRead],
];

/** A rule's change is undone if an operator above relied on a partitioning that the change lost. */
export function optimizeStage(stagePlan: PhysicalPlan, settings: Settings, log: DeclineLog): PhysicalPlan {
  const stageIds = shuffleStageIds(stagePlan);
  if (stageIds.length === 0) return stagePlan;

  return STAGE_RULES.reduce((plan, [rule, apply]) => {
    const outcome = apply(plan, settings);
    if (!outcome) return plan;
    if (!('declined' in outcome) && !needsNewShuffle(outcome)) return outcome;
    log({
      rule,
      stageIds,
      reason: 'declined' in outcome ? outcome.declined : 'an operator above relies on the partitioning',
    });
    return plan;
  }, stagePlan);
}
