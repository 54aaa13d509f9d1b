/** The adaptive loop: start every stage that can start, wait for one to finish, plan again. */
import { AQE_ENABLED } from '../../spark/conf.js';
import type { Batch } from '../columns/column.js';
import type { LogicalPlan } from '../logical/plan.js';
import { type AdaptiveState, adaptiveSnapshot, type PlanSnapshot, snapshot } from '../physical/explain.js';
import {
  childOf,
  mapChildren,
  newNodeId,
  nodesOf,
  type PhysicalPlan,
  type QueryStage,
  stagesIn,
} from '../physical/plan.js';
import type { Execution } from '../scheduler/execution.js';
import { runResultStage, runStage } from '../scheduler/run-stage.js';
import { optimizeStage } from './optimize-stage.js';
import { initialPlan, replan } from './replan.js';

export interface Executed {
  readonly batch: Batch;
  readonly plan: PlanSnapshot;
}

export async function execute(logical: LogicalPlan, execution: Execution): Promise<Executed> {
  const { settings } = execution;
  const initial = initialPlan(logical, settings);
  // Without an exchange nothing is measured on the way, so there is nothing to adapt to.
  const adaptive = settings.get(AQE_ENABLED) && nodesOf(initial).some(isExchange);
  const optimize = (plan: PhysicalPlan): PhysicalPlan => (adaptive ? optimizeStage(plan, settings) : plan);
  const announce = (state: Omit<AdaptiveState, 'initial'>): PlanSnapshot =>
    adaptive ? execution.updatePlan(adaptiveSnapshot({ initial, ...state })) : snapshot(initial);

  const stages: QueryStage[] = [];
  const running = new Set<Promise<void>>();
  const start = (stage: QueryStage): void => {
    const run: Promise<void> = runStage(stage, execution).then(() => void running.delete(run));
    running.add(run);
  };

  execution.start(adaptive ? adaptiveSnapshot({ initial, current: initial }) : snapshot(initial));
  try {
    let current = initial;
    for (;;) {
      const known = stages.length;
      current = createStages(current, stages, optimize);
      if (stages.length > known) announce({ current });
      // Broadcasts go first, so that they do not queue behind long shuffles.
      for (const stage of stages.slice(known).sort((a, b) => a.exchange.kind.localeCompare(b.exchange.kind)))
        start(stage);
      if (running.size === 0) break;
      await Promise.race(running);
      if (adaptive) current = replan(logical, current, stages, settings);
    }

    const last = { current: optimize(current), resultStageId: stages.length };
    announce(last);
    const batch = await runResultStage(last.current, execution);
    const plan = announce({ ...last, isFinal: true });
    execution.end();
    return { batch, plan };
  } catch (error) {
    execution.cancel(error);
    await Promise.allSettled(running);
    execution.end(error instanceof Error ? error.message : String(error));
    throw error;
  }
}

function isExchange(plan: PhysicalPlan): plan is QueryStage['exchange'] {
  return plan.kind === 'shuffle' || plan.kind === 'broadcast';
}

/** Turns each exchange whose inputs are all there into a stage, and adds it to `stages`. */
function createStages(
  original: PhysicalPlan,
  stages: QueryStage[],
  optimize: (plan: PhysicalPlan) => PhysicalPlan,
): PhysicalPlan {
  const plan = mapChildren(original, (child) => createStages(child, stages, optimize));
  if (!isExchange(plan)) return plan;
  const input = childOf(plan);
  if (nodesOf(input).some(isExchange) || stagesIn(input).some(({ result }) => !result)) return plan;

  const stage = { id: stages.length, exchange: mapChildren(plan, optimize) };
  stages.push(stage);
  const logical = nodesOf(plan).find((node) => node.logical)?.logical;
  return { kind: 'stage', stage, id: newNodeId(), children: [], output: plan.output, logical };
}
