/** How a query's stages and plan nodes hang together. */
import type { QueryFacts, StageFacts } from '../model/facts.js';
import { isShuffle, isShuffleReader } from '../spark/plan-nodes.js';
import { ancestorsOf, type PlanNode } from '../spark/plan.js';

export function operatorsOf(stage: StageFacts): readonly PlanNode[] {
  return stage.fragment?.operators ?? [];
}

export function inputsOf(stage: StageFacts): readonly PlanNode[] {
  return stage.fragment?.inputs ?? [];
}

/** Copies of a node, in a reused subtree or an older plan, share their accumulators. */
export function isSameNode(a: PlanNode | undefined, b: PlanNode): boolean {
  const [id] = b.metrics.values();
  return a === b || (a?.name === b.name && id !== undefined && [...a.metrics.values()].includes(id));
}

export function stageRunning(query: QueryFacts, node: PlanNode): StageFacts | undefined {
  return query.stages.find((stage) => operatorsOf(stage).some((operator) => isSameNode(operator, node)));
}

export function stageWriting(query: QueryFacts, shuffle: PlanNode): StageFacts | undefined {
  return query.stages.find(
    (stage) => stage.profile.flows.shuffleWrite && isSameNode(stage.fragment?.output, shuffle),
  );
}

export function readerOf(shuffle: PlanNode): PlanNode | undefined {
  return shuffle.parent && isShuffleReader(shuffle.parent) ? shuffle.parent : undefined;
}

/** The shuffle that feeds a join's side with nothing in between but a sort: the only shape that AQE can re-cut. */
export function directShuffle(node: PlanNode | undefined): PlanNode | undefined {
  if (!node || isShuffle(node)) return node;
  return node.name === 'Sort' || isShuffleReader(node) ? directShuffle(node.children[0]) : undefined;
}

/** The operators of the stage through which a node's rows pass, from the nearest up. */
export function consumersOf(stage: StageFacts, node: PlanNode): PlanNode[] {
  const operators = new Set(operatorsOf(stage));
  return ancestorsOf(node).filter((above) => operators.has(above));
}

/** The first shuffle down a chain of single-input operators. */
export function nearestShuffle(node: PlanNode | undefined): PlanNode | undefined {
  if (!node || isShuffle(node)) return node;
  return node.children.length === 1 ? nearestShuffle(node.children[0]) : undefined;
}
