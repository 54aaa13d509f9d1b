/** A plan as people read it: the operators, without the wrappers that Spark puts between them. */
import type { PlanInfo } from './info.js';

export interface PlanNode {
  readonly name: string;
  /** Spark's one-line description, with expression ids. */
  readonly text: string;
  readonly metadata: Readonly<Record<string, string>>;
  /** Accumulator ids by metric name. */
  readonly metrics: ReadonlyMap<string, number>;
  readonly children: readonly PlanNode[];
  readonly parent: PlanNode | undefined;
  /** This is a second mention of an exchange that runs once. Its subtree repeats the original's. */
  readonly reused: boolean;
}

const WRAPPER = /^(WholeStageCodegen|InputAdapter|Reused(Exchange|Subquery))|QueryStage$/;

export function toPlan(info: PlanInfo, parent?: PlanNode, reused = false): PlanNode {
  const [onlyChild, otherChild] = info.children;
  if (onlyChild && !otherChild && WRAPPER.test(info.nodeName)) {
    return toPlan(onlyChild, parent, reused || info.nodeName.startsWith('Reused'));
  }
  const children: PlanNode[] = [];
  const node: PlanNode = {
    name: info.nodeName.trim(),
    text: info.simpleString,
    metadata: info.metadata ?? {},
    metrics: new Map(info.metrics.map((metric) => [metric.name, metric.accumulatorId])),
    children,
    parent,
    reused,
  };
  // An EmptyRelation lists the logical plan that it replaced, which never ran.
  if (node.name !== 'EmptyRelation') for (const child of info.children) children.push(toPlan(child, node));
  return node;
}

/** The node and all below it, parents first. Nothing below a node that `enters` refuses is visited. */
export function nodesOf(root: PlanNode, enters: (node: PlanNode) => boolean = () => true): PlanNode[] {
  const nodes: PlanNode[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    nodes.push(node);
    if (enters(node)) for (const child of node.children.toReversed()) pending.push(child);
  }
  return nodes;
}

/** The nodes that ran, each once. */
export function distinctNodesOf(root: PlanNode): PlanNode[] {
  return nodesOf(root, (node) => !node.reused).filter((node) => !node.reused);
}

export function ancestorsOf(node: PlanNode): PlanNode[] {
  const ancestors: PlanNode[] = [];
  for (let above = node.parent; above; above = above.parent) ancestors.push(above);
  return ancestors;
}

/** An indented tree, cut off once it passes `maxLength`. */
export function planText(root: PlanNode, maxLength: number): string {
  let text = '';
  const print = (node: PlanNode, indent: string): void => {
    if (text.length > maxLength) return;
    text += `${indent}${node.reused ? 'Reused ' : ''}${node.text.trim()}\n`;
    if (!node.reused) for (const child of node.children) print(child, `${indent}  `);
  };
  print(root, '');
  return text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
}
