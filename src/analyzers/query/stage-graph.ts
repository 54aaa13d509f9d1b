/** How a query's stages and plan nodes hang together. */
import type { QueryFacts, StageFacts } from '../../model/facts.js';
import { isShuffle, isShuffleReader } from '../../spark/plan/nodes.js';
import { ancestorsOf, type PlanNode } from '../../spark/plan/tree.js';
import { perQuery } from './per-query.js';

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

type StageFinder = (query: QueryFacts, node: PlanNode) => StageFacts | undefined;

/** Finds the first stage that has the node, or a copy of it, among `nodesIn`. */
function stageFinder(nodesIn: (stage: StageFacts) => readonly (PlanNode | undefined)[]): StageFinder {
  const indexOf = perQuery(({ stages }) => {
    const index = new Map<PlanNode | string, StageFacts>();
    for (const stage of stages.toReversed())
      for (const node of nodesIn(stage)) if (node) for (const key of keysOf(node)) index.set(key, stage);
    return index;
  });
  return (query, node) => indexOf(query).get(keysOf(node)[0]);
}

function keysOf(node: PlanNode): [PlanNode | string, ...string[]] {
  const [first = node, ...others] = [...node.metrics.values()].map((id) => `${node.name} ${id}`);
  return [first, ...others];
}

export const stageRunning = stageFinder(operatorsOf);

/** A sort's sample also runs what feeds the shuffle, but writes nothing. */
export const stageWriting = stageFinder(({ profile, fragment }) =>
  profile.flows.shuffleWrite ? [fragment?.output] : [],
);

/** The stage that computed a broadcast's rows. */
export const stageFeeding = stageFinder(({ fragment }) => [fragment?.output]);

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
