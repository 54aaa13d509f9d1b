/** Plans of any size, and the graphs that pages get of them. */
import { html } from '../../src/report/html/html.js';
import { Links } from '../../src/report/html/links.js';
import { planSection } from '../../src/report/html/plan/section.js';
import { RunLinks } from '../../src/report/html/run-links.js';
import { isExchange } from '../../src/spark/plan/kinds.js';
import type { Operator } from '../../src/spark/plan/operator.js';
import { nodesOf, planText } from '../../src/spark/plan/tree.js';
import { planGraphOf } from '../../src/views/query-page/plan-graph.js';
import { op, query, tasks } from './facts.js';

/** A query that has run each part of the plan as a stage. `msOf` gives a stage's core time from its last operator. */
export function ran(plan, msOf: (top: Operator) => number = () => 1000) {
  const tops = nodesOf(plan).filter((each) => !isExchange(each) && (!each.parent || isExchange(each.parent)));
  return query({ plan, stages: tops.map((runs) => ({ runs, tasks: tasks(1, { ms: msOf(runs) }) })) });
}

/** A union of joins, with six operators in each branch. The scans of the table `hot` take longest. */
export function unionOfJoins(branches: number, hot = 'orders_0') {
  const msOf = (table?: string) => (table === hot ? 600_000 : 1000);
  const scan = (table: string) => op.fileScan({ table, measured: { rows: 5e6, ms: 0.9 * msOf(table) } });
  const branch = (index: number) =>
    op.join(
      { measured: { rows: 4e6 } },
      op.shuffle({}, scan(`orders_${index}`)),
      op.broadcast({}, op.filter({ measured: { rows: 100 } }, scan(`stores_${index}`))),
    );
  const inputs = Array.from({ length: branches }, (_, index) => branch(index));
  const plan = op.other({ label: 'Union', role: 'union' }, ...inputs);
  return ran(plan, (top) => msOf(top.table));
}

export const findingOn = (operator: number) => ({
  ...{ rule: 'spill', cause: null, severity: 'warning', fingerprint: `f${operator}`, cost: null },
  place: { operator },
});

export function sectionOf(facts, findings = []) {
  const [graph, initialPlan] = [planGraphOf(facts, findings), planText(facts.plan, 200_000)];
  const planned = { id: '7', status: facts.status, graph, initialPlan, finalPlan: null };
  return html`${planSection(planned, new RunLinks('run', new Set(), new Links('/')))}`;
}
