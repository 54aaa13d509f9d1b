/** A plan as events carry it and as `explain()` prints it. */
import type { PlanInfo } from '../../spark/plan-info.js';
import { accumulatorId, METRIC_TYPES } from '../metrics.js';
import { describe } from './describe.js';
import type { PhysicalPlan } from './plan.js';

export interface PlanSnapshot {
  readonly info: PlanInfo;
  readonly text: string;
}

export interface AdaptiveState {
  readonly initial: PhysicalPlan;
  readonly current: PhysicalPlan;
  /** Set once every other stage is done. */
  readonly resultStageId?: number;
  readonly isFinal?: boolean;
}

export function snapshot(plan: PhysicalPlan): PlanSnapshot {
  const info = planInfo(plan);
  return { info, text: `${treeLines(info).join('\n')}\n` };
}

export function adaptiveSnapshot({
  initial,
  current,
  resultStageId,
  isFinal = false,
}: AdaptiveState): PlanSnapshot {
  const plan = planInfo(current);
  const body = resultStageId === undefined ? plan : wrapper('ResultQueryStage', `${resultStageId}`, plan);
  const info = wrapper('AdaptiveSparkPlan', `isFinalPlan=${isFinal}`, body);
  const section = (title: string, tree: PlanInfo): string[] => [
    `+- == ${title} Plan ==`,
    ...treeLines(tree).map((line) => `   ${line}`),
  ];
  const lines =
    current === initial
      ? treeLines(info)
      : [
          info.simpleString,
          ...section(isFinal ? 'Final' : 'Current', body),
          ...section('Initial', planInfo(initial)),
        ];
  return { info, text: `${lines.join('\n')}\n` };
}

function wrapper(nodeName: string, details: string, child: PlanInfo): PlanInfo {
  return { nodeName, simpleString: `${nodeName} ${details}`, children: [child], metadata: {}, metrics: [] };
}

function planInfo(plan: PhysicalPlan): PlanInfo {
  const { name, text, metrics } = describe(plan);
  return {
    nodeName: name,
    simpleString: text,
    children: (plan.kind === 'stage' ? [plan.stage.exchange] : plan.children).map(planInfo),
    metadata: {},
    metrics: metrics.map((metric) => ({
      name: metric,
      accumulatorId: accumulatorId(plan.id, metric),
      metricType: METRIC_TYPES[metric],
    })),
  };
}

function treeLines({ simpleString, children }: PlanInfo, branch = '', indent = ''): string[] {
  const below = children.flatMap((child, i) =>
    i === children.length - 1
      ? treeLines(child, `${indent}+- `, `${indent}   `)
      : treeLines(child, `${indent}:- `, `${indent}:  `),
  );
  return [branch + simpleString, ...below];
}
