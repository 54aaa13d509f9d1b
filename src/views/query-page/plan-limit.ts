/** Shortens a very large plan to the parts that matter. What lies between two such parts becomes one node. */
import type { PlanNode, PlanStage } from '../schemas/pages/plan-graph.js';

export const MAX_PLAN_NODES = 600;
/** These stay even where the rest of their stage is cheap. */
const COSTLIEST = 20;

export function withinLimit(nodes: readonly PlanNode[], stages: readonly PlanStage[]): readonly PlanNode[] {
  if (nodes.length <= MAX_PLAN_NODES) return nodes;
  const kept = new Set(byImportance(nodes, stages).slice(0, MAX_PLAN_NODES));
  const shown: PlanNode[] = [];
  /** For each node, the index in `shown` of the node that stands for it. */
  const places: number[] = [];
  const gapBelow = new Map<number | null, number>();

  for (const node of nodes) {
    const above = node.above === null ? null : (places[node.above] ?? null);
    if (kept.has(node)) {
      places.push(shown.push({ ...node, above }) - 1);
      continue;
    }
    // All the inputs that a node loses share one gap, or a union of thousands would keep a gap for each.
    const place = (shown[above ?? -1]?.type === 'gap' ? above : gapBelow.get(above)) ?? shown.length;
    const gap = shown[place] ?? { type: 'gap', above, operators: 0, coreMs: null };
    if (gap.type === 'gap') shown[place] = node.type === 'operator' ? widened(gap, node.coreMs) : gap;
    if (place !== above) gapBelow.set(above, place);
    places.push(place);
  }
  return shown;
}

type Gap = Extract<PlanNode, { type: 'gap' }>;

const widened = (gap: Gap, ms: number | null): Gap => ({
  ...gap,
  operators: gap.operators + 1,
  coreMs: ms === null ? gap.coreMs : (gap.coreMs ?? 0) + ms,
});

/** Operators with findings, the costliest operators, those of failed stages, and then whole stages by their time. */
function byImportance(nodes: readonly PlanNode[], stages: readonly PlanStage[]): PlanNode[] {
  const operators = nodes.filter((node) => node.type === 'operator');
  const failed = new Set(stages.filter(({ status }) => status === 'failed').map(({ id }) => id));
  const stageMs = new Map(stages.map(({ id, coreMs }) => [id, coreMs ?? 0]));
  // A reuse runs in no stage, and stays with the operator that reads it.
  const weightOf = (node: PlanNode | undefined): number => {
    if (node?.type === 'reuse') return weightOf(nodes[node.above ?? -1]);
    return node?.type === 'operator' ? (stageMs.get(node.stages[0] ?? -1) ?? 0) : 0;
  };
  return [
    ...new Set([
      ...operators.filter(({ findings }) => findings.length > 0),
      ...operators.toSorted((a, b) => (b.coreMs ?? 0) - (a.coreMs ?? 0)).slice(0, COSTLIEST),
      ...operators.filter((operator) => operator.stages.some((id) => failed.has(id))),
      ...nodes.toSorted((a, b) => weightOf(b) - weightOf(a)),
    ]),
  ];
}
