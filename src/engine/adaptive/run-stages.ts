/** The adaptive loop: start every stage that can start, wait for one to finish, plan again. */
import { CHANGE_CACHED_PARTITIONING } from '../../spark/settings/conf.js';
import { type PhysicalPlan, type QueryPlan, type QueryStage, stagesIn } from '../physical/plan.js';
import type { Execution } from '../scheduler/execution.js';
import { replan } from './replan/replan.js';
import { optimizeStage } from './shuffle-reads/optimize-stage.js';
import type { DeclineLog } from './shuffle-reads/rule.js';
import { createStages, inputStages } from './stages/create-stages.js';
import { RunningStages } from './stages/running-stages.js';

/** Runs all but the result stage, which it leaves as the query's current plan. */
export async function runStages(query: QueryPlan, execution: Execution, announce: () => void): Promise<void> {
  const { settings, stages, isAdaptive } = query;
  const log: DeclineLog = (decline) => {
    execution.reportDecline(decline);
  };
  const optimize = (plan: PhysicalPlan): PhysicalPlan => optimizeStage(plan, settings, log);
  const running = new RunningStages(stages, execution);
  const canStart = (stage: QueryStage): boolean =>
    !stage.result &&
    !stage.reuses &&
    !stage.isCancelled &&
    !running.has(stage) &&
    inputStages(stage.exchange).every((input) => input?.result);

  try {
    for (;;) {
      const known = stages.length;
      if (isAdaptive) query.current = createStages(query.current, query, optimize);
      if (stages.length > known) announce();
      // Broadcasts go first, so that they do not queue behind long shuffles.
      for (const stage of stages
        .filter(canStart)
        .sort((a, b) => a.exchange.kind.localeCompare(b.exchange.kind)))
        running.start(stage);
      // A stage that reuses a finished one has its result at once, so the query is replanned without waiting.
      if (!stages.slice(known).some(({ result }) => result)) {
        if (running.isEmpty) break;
        await running.next();
      }
      if (!isAdaptive) continue;
      replan(query, execution);
      running.keepOnly(new Set(stagesIn(query.current).map((stage) => stage.reuses ?? stage)));
    }
  } catch (error) {
    execution.cancel(error);
    throw error;
  } finally {
    await running.settle();
  }

  const keepsPartitioning = query.sink === 'cache' && !settings.get(CHANGE_CACHED_PARTITIONING);
  if (isAdaptive && !keepsPartitioning) query.current = optimize(query.current);
  query.phase = 'result';
  announce();
}
