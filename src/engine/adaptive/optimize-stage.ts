import type { Settings } from '../../spark/settings.js';
import { ensureRequirements } from '../physical/ensure-requirements.js';
import { countShuffles, type PhysicalPlan } from '../physical/plan.js';
import { shufflePartitions } from '../settings.js';
import { coalescePartitions } from './coalesce-partitions.js';
import { localRead } from './local-read.js';
import type { StageRule } from './rule.js';

const STAGE_RULES: readonly StageRule[] = [coalescePartitions, localRead];

/** A rule is undone if something above relied on the partitioning that it gave up. */
export function optimizeStage(stagePlan: PhysicalPlan, settings: Settings): PhysicalPlan {
  return STAGE_RULES.reduce((plan, rule) => {
    const outcome = rule(plan, settings);
    if ('declined' in outcome) return plan;
    return countShuffles(ensureRequirements(outcome, shufflePartitions(settings))) > 0 ? plan : outcome;
  }, stagePlan);
}
