/** A plan as events carry it and as `explain()` prints it. */
import type { PlanInfo } from '../../../spark/plan/info.js';
import { accumulatorId, METRIC_TYPES } from '../../metrics.js';
import type { QueryPlan } from '../plan.js';
import { type PlanTree, planTree } from './plan-tree.js';

export interface PlanSnapshot {
  readonly info: PlanInfo;
  readonly text: string;
}

export function snapshot(query: QueryPlan): PlanSnapshot {
  const tree = planTree(query);
  return { info: planInfo(tree), text: `${treeLines(tree, '', '').join('\n')}\n` };
}

function planInfo({ id, name, text, metrics, metadata = {}, children, inner }: PlanTree): PlanInfo {
  return {
    nodeName: name,
    simpleString: text,
    children: [...children, ...inner].map(planInfo),
    metadata,
    metrics: metrics.map((metric) => ({
      name: metric,
      accumulatorId: accumulatorId(id, metric),
      metricType: METRIC_TYPES[metric],
    })),
  };
}

function treeLines(
  { name, text, children, inner, history }: PlanTree,
  branch: string,
  indent: string,
): string[] {
  if (history) {
    const margin = ' '.repeat(indent.length);
    const section = (title: string, tree: PlanTree): string[] => [
      `${margin}+- == ${title} Plan ==`,
      ...treeLines(tree, `${margin}   `, `${margin}   `),
    ];
    return [branch + text, ...section(history.title, children[0]!), ...section('Initial', history.initial())];
  }
  const shown = name === 'ReusedExchange' ? [] : children;
  return [
    branch + text,
    ...branches(inner, indent + (shown.length > 0 ? ':  ' : '   ')),
    ...branches(shown, indent),
  ];
}

function branches(trees: readonly PlanTree[], indent: string): string[] {
  return trees.flatMap((tree, i) =>
    i === trees.length - 1
      ? treeLines(tree, `${indent}+- `, `${indent}   `)
      : treeLines(tree, `${indent}:- `, `${indent}:  `),
  );
}
