import type { Settings } from '../../spark/settings.js';
import type { Physical, PhysicalPlan, QueryStage } from '../physical/plan.js';

export interface Declined {
  readonly declined: string;
}

/** Changes how a stage that is about to start reads the finished stages below it. */
export type StageRule = (plan: PhysicalPlan, settings: Settings) => PhysicalPlan | Declined;

export const decline = (reason: string): Declined => ({ declined: reason });

export function shuffleOf({ exchange }: QueryStage): Physical<'shuffle'> | undefined {
  return exchange.kind === 'shuffle' ? exchange : undefined;
}
