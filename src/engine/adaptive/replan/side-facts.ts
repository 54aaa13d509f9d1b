/** What the choice of a join strategy knows of each side: its size, estimated or measured, and its hint. */
import type { Side } from '../../../spark/plan/joins.js';
import {
  ADAPTIVE_BROADCAST_THRESHOLD,
  BROADCAST_THRESHOLD,
  EXCLUDED_ADAPTIVE_RULES,
  PREFER_SORT_MERGE,
} from '../../../spark/settings/conf.js';
import type { Settings } from '../../../spark/settings/settings.js';
import type { Logical, LogicalPlan } from '../../logical/plan.js';
import type { PlanningContext } from '../../physical/planner/planner.js';
import type { SideFacts } from '../../physical/planner/select-join.js';
import { shufflePartitions } from '../../settings.js';
import { estimateSize } from '../../statistics/estimate-size.js';
import { type DeclineLog, shuffleOf } from '../shuffle-reads/rule.js';
import { dynamicJoinHint } from './dynamic-join-selection.js';
import { measure, stageOf, type Started } from './started-parts.js';

export function sideFacts(
  started: Started,
  overLimit: ReadonlySet<LogicalPlan>,
  settings: Settings,
  log?: DeclineLog,
): PlanningContext['factsOf'] {
  const reducerSizes = (node: LogicalPlan): readonly number[] | undefined => {
    const stage = stageOf(started, node);
    return stage && shuffleOf(stage) && stage.result?.reducerSizes;
  };

  const hintOf = (join: Logical<'join'>, side: Side): SideFacts['hint'] => {
    if (overLimit.has(join[side])) return 'merge';
    if (join.hints[side] || settings.get(EXCLUDED_ADAPTIVE_RULES).includes('DynamicJoinSelection'))
      return join.hints[side];
    const sizes = { left: reducerSizes(join.left), right: reducerSizes(join.right) };
    const dynamic = dynamicJoinHint(join.type, side, sizes, settings);
    if (!('declined' in dynamic)) return dynamic.hint;
    if (sizes.left && sizes.right)
      log?.({
        rule: 'dynamicJoinSelection',
        stageIds: [stageOf(started, join[side])!.result!.stageId],
        reason: dynamic.declined,
      });
    return undefined;
  };

  const sizeOf = estimateSize(settings, (node) => measure(started, node));
  return (join, side) => {
    const size = sizeOf(join[side]);
    const threshold = settings.get(BROADCAST_THRESHOLD);
    return {
      size,
      broadcastThreshold: measure(started, join[side])
        ? settings.get(ADAPTIVE_BROADCAST_THRESHOLD)
        : threshold,
      hint: hintOf(join, side),
      fitsHashTables: !settings.get(PREFER_SORT_MERGE) && size < threshold * shufflePartitions(settings),
      isBroadcastStage: stageOf(started, join[side])?.exchange.kind === 'broadcast',
    };
  };
}
