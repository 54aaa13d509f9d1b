/** The boxes of a plan's graph. An operator that only hands rows on shares the box of its input, unless it matters. */
import { groupBy } from '../../../base/statistics.js';
import type { PlanGraph, PlanNode, PlanOperator } from '../../../views/schemas/pages/plan-graph.js';

export interface Box {
  readonly node: PlanNode;
  /** The wrappers that are folded into it, from the top. */
  readonly wrappers: readonly PlanOperator[];
  readonly inputs: readonly Box[];
}

const MAX_RANKED = 5;
/** A wrapper with this share of the query's task time has a box of its own. */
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

/** What a reader looks for first: the place where the query failed, or else the costliest operator. */
export function startOf(graph: PlanGraph): PlanOperator | undefined {
  const failed = new Set(graph.stages.filter(({ status }) => status === 'failed').map(({ id }) => id));
  const suspects = operatorsOf(graph).filter(({ stages }) => stages.some((id) => failed.has(id)));
  return suspects.find(({ findings }) => findings.length > 0) ?? suspects[0] ?? costliestOf(graph)[0];
}

export const stagesOf = (node: PlanNode | undefined): readonly number[] =>
  node?.type === 'operator' ? node.stages : [];
export const inSameStages = (a: PlanNode | undefined, b: PlanNode | undefined): boolean =>
  stagesOf(a).join() === stagesOf(b).join();

/** The box of the plan's root. */
export function boxesOf(graph: PlanGraph): Box | undefined {
  const prominent = [startOf(graph), ...costliestOf(graph)];
  const below = groupBy([...graph.nodes.entries()], ([, { above }]) => above);
  const matters = (node: PlanOperator): boolean =>
    node.findings.length > 0 || prominent.includes(node) || isNotable(node, graph);
  // Without a box, its stage would have no outline.
  const isAloneInStage = (node: PlanOperator, input: Box): boolean =>
    node.stages.length > 0 &&
    !inSameStages(node, input.node) &&
    !inSameStages(node, graph.nodes[node.above ?? -1]);

  const boxesBelow = (above: number | null): Box[] =>
    (below.get(above) ?? []).map(([index, node]) => {
      const inputs = boxesBelow(index);
      const [only, another] = inputs;
      const isWrapper = node.type === 'operator' && node.role === 'wrapper';
      if (!isWrapper || !only || another || matters(node) || isAloneInStage(node, only))
        return { node, wrappers: [], inputs };
      return { ...only, wrappers: [node, ...only.wrappers] };
    });
  return boxesBelow(null)[0];
}
