/** The boxes of a plan's graph. An operator that only hands rows on shares the box of its input, unless it matters. */
import { groupBy } from '../../../base/statistics.js';
import type { PlanGraph, PlanNode, PlanOperator } from '../../../views/schemas/plan-graph.js';

export interface Box {
  readonly node: PlanNode;
  /** The wrappers that are folded into it, from the top. */
  readonly wrappers: readonly PlanOperator[];
  readonly inputs: readonly Box[];
}

const MAX_RANKED = 5;
/** A wrapper with this share of the query's core time has a box of its own. */
const NOTABLE_SHARE = 0.01;

export const operatorsOf = ({ nodes }: PlanGraph): PlanOperator[] =>
  nodes.filter((node) => node.type === 'operator');

/** The few operators that took most time, costliest first. */
export function costliestOf(graph: PlanGraph): PlanOperator[] {
  return operatorsOf(graph)
    .filter(({ coreMs }) => coreMs)
    .sort((a, b) => (b.coreMs ?? 0) - (a.coreMs ?? 0))
    .filter((operator, rank) => rank === 0 || isNotable(operator, graph))
    .slice(0, MAX_RANKED);
}

const isNotable = ({ coreMs }: PlanOperator, graph: PlanGraph): boolean =>
  (coreMs ?? 0) >= NOTABLE_SHARE * (graph.coreMs ?? Infinity);

/** The box of the plan's root. */
export function boxesOf(graph: PlanGraph): Box | undefined {
  const [costliest] = costliestOf(graph);
  const below = groupBy([...graph.nodes.entries()], ([, { above }]) => above);
  const canFold = (node: PlanOperator): boolean =>
    node.role === 'wrapper' && node.findings.length === 0 && node !== costliest && !isNotable(node, graph);

  const boxesBelow = (above: number | null): Box[] =>
    (below.get(above) ?? []).map(([index, node]) => {
      const inputs = boxesBelow(index);
      const [only, another] = inputs;
      if (!only || another || node.type !== 'operator' || !canFold(node))
        return { node, wrappers: [], inputs };
      return { ...only, wrappers: [node, ...only.wrappers] };
    });
  return boxesBelow(null)[0];
}
