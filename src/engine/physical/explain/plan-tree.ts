/** A query's plan as Spark shows it: with its stages, and with the subqueries and cached plans inside it. */
import { display } from '../../expressions/display.js';
import type { PhysicalPlan, QueryPlan, QueryStage } from '../plan.js';
import { subqueriesOf } from '../subqueries.js';
import { describe } from './describe.js';
import type { Description } from './description.js';

export interface PlanTree extends Description {
  readonly id: number;
  readonly children: readonly PlanTree[];
  /** Plans that run on their own, for this node. */
  readonly inner: readonly PlanTree[];
  /** On an adaptive plan that has changed. */
  readonly history?: { readonly title: string; readonly initial: () => PlanTree };
}

type Version = 'initial' | 'current';

function wrapper(name: string, details: string, ...children: PlanTree[]): PlanTree {
  return { id: 0, name, text: `${name} ${details}`, metrics: [], children, inner: [] };
}

export function planTree(query: QueryPlan, version: Version = 'current'): PlanTree {
  // Without AQE, all stages are known from the start, and the plan does not show them.
  if (!query.isAdaptive) return nodeTree(query.current, query, version);
  const phase = version === 'initial' ? 'stages' : query.phase;
  const plan = nodeTree(query[version], query, version);
  const body = phase === 'stages' ? plan : wrapper('ResultQueryStage', `${query.stages.length}`, plan);
  const tree = wrapper('AdaptiveSparkPlan', `isFinalPlan=${phase === 'final'}`, body);
  if (phase === 'stages' && query[version] === query.initial) return tree;
  const initial = (): PlanTree => nodeTree(query.initial, query, 'initial');
  return { ...tree, history: { title: phase === 'final' ? 'Final' : 'Current', initial } };
}

function nodeTree(node: PhysicalPlan, query: QueryPlan, version: Version): PlanTree {
  const below = (child: PhysicalPlan): PlanTree => nodeTree(child, query, version);
  if (node.kind === 'stage') {
    const exchange = exchangeTree(node.stage, below);
    return query.isAdaptive ? { ...describe(node), id: node.id, children: [exchange], inner: [] } : exchange;
  }

  const used = subqueriesOf(node);
  const inner = query.subqueries
    .filter(({ subquery }) => used.includes(subquery))
    .map(({ subquery: { id }, plan }) =>
      wrapper('Subquery', `subquery#${id}, [id=#${plan.initial.id}]`, planTree(plan, version)),
    );
  if (node.kind === 'cacheScan') inner.push(planTree(node.table.plan, version));
  if (node.kind === 'fileScan')
    for (const { buildKey, exchangeId } of node.pruners)
      inner.push(
        wrapper(
          'SubqueryBroadcast',
          `dynamicpruning#${exchangeId}, [${display(buildKey)}], [id=#${exchangeId}]`,
        ),
      );
  return { ...describe(node), id: node.id, children: node.children.map(below), inner };
}

/**
 * Spark's events repeat the whole subtree of a reused exchange, which doubles the plan with each level. The exchange
 * alone is enough.
 */
function exchangeTree({ exchange, reuses }: QueryStage, below: (plan: PhysicalPlan) => PlanTree): PlanTree {
  if (!reuses) return below(exchange);
  const original = { ...describe(reuses.exchange), id: reuses.exchange.id, children: [], inner: [] };
  const columns = exchange.output.map((column) => display(column)).join(', ');
  return wrapper('ReusedExchange', `[${columns}], ${original.text}`, original);
}
