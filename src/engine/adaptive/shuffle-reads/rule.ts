import type { Decline } from '../../../spark/events/engine-evidence.js';
import type { Settings } from '../../../spark/settings/settings.js';
import { type Physical, type PhysicalPlan, type QueryStage, stagesIn } from '../../physical/plan.js';

/** Receives the reason why a rule left a plan unchanged, for the RuleDeclined event. */
export type DeclineLog = (decline: Decline) => void;

export interface Declined {
  readonly declined: string;
}

/**
 * Changes how a stage that is about to start reads the finished stages below it. Returns undefined if the rule does
 * not apply to this stage.
 */
export type StageRule = (plan: PhysicalPlan, settings: Settings) => PhysicalPlan | Declined | undefined;

export const decline = (reason: string): Declined => ({ declined: reason });

export function shuffleOf({ exchange }: QueryStage): Physical<'shuffle'> | undefined {
  return exchange.kind === 'shuffle' ? exchange : undefined;
}

/** The scheduler's ids of the finished shuffles that a plan reads. */
export function shuffleStageIds(plan: PhysicalPlan): number[] {
  return stagesIn(plan).flatMap((stage) => (shuffleOf(stage) && stage.result?.stageId) ?? []);
}
