import { describe, expect, test } from 'vitest';
import { sum } from '../../src/base/statistics.js';
import { readFacts } from '../../src/history/facts/query.js';
import { storeVerdict } from '../../src/history/runs/findings.js';
import { readOperators } from '../../src/history/runs/operators.js';
import { APPLICATION_SCOPE, queryScopes } from '../../src/history/scope.js';
import { readCondition } from '../../src/spark/plan/dialects/apache-spark/syntax.js';
import { planGraphOf, readPlanGraph } from '../../src/views/query-page/plan-graph.js';
import { MAX_PLAN_NODES } from '../../src/views/query-page/plan-limit.js';
import { locateRun } from '../../src/views/runs/locate.js';
import { PLAN_GRAPH } from '../../src/views/schemas/pages/plan-graph.js';
import { analyzeEvents, eventsOf, newPipeline } from '../support/corpus.js';
import { op, query } from '../support/facts.js';
import { findingOn, ran, unionOfJoins } from '../support/plan-graphs.js';

const operatorsOf = (graph) => graph.nodes.filter(({ type }) => type === 'operator');

/** The largest graph of a recording. */
async function recorded(name: string, change = (events) => events) {
  const pipeline = newPipeline();
  const run = analyzeEvents(change(await eventsOf(name)), pipeline);
  const stored = locateRun(pipeline.store, run.runId);
  const [largest] = queryScopes(stored)
    .map((scope) => ({ scope, graph: readPlanGraph(stored, scope, readFacts(stored, scope)) }))
    .filter(({ graph }) => graph)
    .sort((a, b) => b.graph.operators - a.graph.operators);
  const graph = PLAN_GRAPH.parse(largest.graph);
  return { ...largest, run, stored, graph, operators: operatorsOf(graph) };
}

describe("a plan's graph", () => {
  test('has the ids, rows and times of the SQL view, and each finding on its operator', async () => {
    const { run, stored, scope, operators } = await recorded('skew-full-outer');
    const figures = ({ id, name, rowsOut, coreMs, estimated }) => ({ id, name, rowsOut, coreMs, estimated });
    expect(operators.map(figures)).toEqual(readOperators(stored, scope).map(figures));
    const { place, fingerprint, stage } = run.findings.find(({ rule }) => rule.includes('skew'));
    expect(operators[place.operator]).toMatchObject({ stages: [stage] });
    expect(operators[place.operator].findings).toContainEqual(expect.objectContaining({ fingerprint }));
  });

  test.each([
    ['broadcast-one-promoted', 'join', 'was SortMergeJoin'],
    ['skew-split-well', 'shuffle-read', 'split 2 partitions'],
    ['coalesce-worked', 'shuffle-read', 'coalesced 1,000 → 6'],
  ])('of %s says what AQE did to a %s', async (name, kind, change) => {
    const { operators } = await recorded(name);
    expect(operators).toContainEqual(
      expect.objectContaining({ kind, adaptations: expect.arrayContaining([change]) }),
    );
  });

  test('has a reused exchange once, and points at it from the second mention', async () => {
    const { graph, operators } = await recorded('plan-exchange-reuse');
    const reuse = graph.nodes.find(({ type }) => type === 'reuse');
    expect(operators[reuse.original]).toMatchObject({ kind: 'exchange', rowsOut: reuse.rowsOut });
    expect(operators).toHaveLength(graph.operators);
  });

  test('shows which stage failed', async () => {
    const { graph } = await recorded('failure-out-of-memory');
    expect(graph.stages.filter(({ status }) => status === 'failed')).toHaveLength(1);
  });

  test('pins a finding of the application only in the query that it names', async () => {
    const { run, stored, scope } = await recorded('skew-full-outer');
    const skew = run.findings.find(({ rule }) => rule.includes('skew'));
    const pinsIn = (query: number) => {
      const findings = [{ ...skew, fingerprint: 'of-the-run', query }];
      storeVerdict(stored, APPLICATION_SCOPE, { findings, explained: [], unchecked: [] });
      const operator = operatorsOf(readPlanGraph(stored, scope, readFacts(stored, scope)))[
        skew.place.operator
      ];
      return operator.findings
        .map(({ fingerprint }) => fingerprint)
        .filter((each) => each !== skew.fingerprint);
    };
    expect([scope, scope + 1].map(pinsIn)).toEqual([['of-the-run'], []]);
  });

  test('has no times while no stage has ended', async () => {
    const beforeFirstTask = (events) =>
      events.slice(
        0,
        events.findIndex(({ Event }) => Event === 'SparkListenerTaskEnd'),
      );
    const { graph, operators } = await recorded('coalesce-worked', beforeFirstTask);
    expect(graph.coreMs).toBeNull();
    expect(new Set(operators.map(({ coreMs }) => coreMs))).toEqual(new Set([null]));
  });

  test('is absent for a job outside SQL', () => {
    expect(planGraphOf(query({}), [])).toBeNull();
  });

  test.each([
    ['((isnotnull(a#1) AND isnotnull(b#2)) AND (a#1 > 5))', '(a > 5)'],
    ['((isnotnull(a#1) && (a#1 > 5)) && (b#2 = x))', '(a > 5) AND (b = x)'],
    ['isnotnull(a#1) AND (a#1 = 8) AND might_contain(k#3)', '(a = 8) AND a runtime filter'],
    ['(isnotnull(a#1) OR (b#2 = 1))', '(isnotnull(a) OR (b = 1))'],
    ['(isnotnull(a#1) AND isnotnull(b#2))', 'drops nulls'],
  ])('sums up the filter %s as %s', (expression, subject) => {
    const plan = op.filter({ condition: readCondition(expression) }, op.fileScan());
    expect(planGraphOf(ran(plan), []).nodes[0]).toMatchObject({ subject });
  });

  test('of thousands of operators keeps the costliest and those with findings, and accounts for the rest', () => {
    const facts = unionOfJoins(500, 'orders_480');
    const last = facts.operators.length - 1;
    const graph = PLAN_GRAPH.parse(planGraphOf(facts, [findingOn(last)]));
    const operators = operatorsOf(graph);
    const gaps = graph.nodes.filter(({ type }) => type === 'gap');

    expect(operators).toHaveLength(MAX_PLAN_NODES);
    expect(gaps.length).toBeLessThanOrEqual(MAX_PLAN_NODES + 1);
    expect(operators.map(({ table }) => table)).toContain('orders_480');
    expect(operators.map(({ id }) => id)).toContain(last);
    expect(operators.length + sum(gaps.map((gap) => gap.operators))).toBe(facts.operators.length);
    expect(sum(graph.nodes.map(({ coreMs }) => coreMs ?? 0)) / graph.coreMs).toBeCloseTo(1, 2);
    expect(graph.nodes.filter(({ above }, index) => above === null || above >= index)).toHaveLength(1);
  });
});
