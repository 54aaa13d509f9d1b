/** A query's newest plan as a tree of nodes. */
import { operatorCostsOf, positionOf } from '../../analyzers/operators/costs.js';
import { rowsOut } from '../../analyzers/operators/rows.js';
import { groupBy, sum } from '../../base/statistics.js';
import { openFindingsAbout } from '../../history/runs/findings.js';
import type { StoredRun } from '../../history/scope.js';
import type { QueryFacts, StageFacts } from '../../model/facts/query-facts.js';
import { worstFirst, type Finding } from '../../model/findings/finding.js';
import { operatorsAndOutputOf } from '../../spark/plan/fragments.js';
import { keyOf } from '../../spark/plan/kinds.js';
import type { Operator } from '../../spark/plan/operator.js';
import { nodesOf } from '../../spark/plan/tree.js';
import type { PlanGraph, PlanNode, PlanStage } from '../schemas/pages/plan-graph.js';
import { withinLimit } from './plan-limit.js';
import { adaptationsOf, roleOf, subjectOf, textOf } from './plan-words.js';

/** Null for a query without a plan, and for a job outside SQL. */
export function readPlanGraph(stored: StoredRun, query: number, facts: QueryFacts): PlanGraph | null {
  return planGraphOf(facts, openFindingsAbout(stored, query));
}

export function planGraphOf(facts: QueryFacts, findings: readonly Finding[]): PlanGraph | null {
  if (!facts.plan) return null;
  const ran = [...facts.stages, ...facts.runningStages()].sort((a, b) => b.profile.coreMs - a.profile.coreMs);
  const ended = new Set(facts.stages);
  const stages = ran.map((stage) => stageOf(stage, ended.has(stage)));
  const nodes = withinLimit(treeOf(facts, facts.plan, ran, findings), stages);
  const named = new Set(nodes.flatMap((node) => (node.type === 'operator' ? node.stages : [])));
  return {
    operators: facts.operators.length,
    coreMs: sum(stages.map(({ coreMs }) => coreMs ?? 0)) || null,
    nodes,
    stages: stages.filter(({ id }) => named.has(id)).sort((a, b) => a.id - b.id),
  };
}

function stageOf({ id, error, plannedTasks, profile }: StageFacts, hasEnded: boolean): PlanStage {
  const end = error === null ? 'succeeded' : 'failed';
  return {
    id,
    status: hasEnded ? end : 'unfinished',
    tasks: plannedTasks,
    coreMs: profile.tasks > 0 ? profile.coreMs : null,
  };
}

function treeOf(
  facts: QueryFacts,
  root: Operator,
  stages: readonly StageFacts[],
  findings: readonly Finding[],
): PlanNode[] {
  const costs = new Map(operatorCostsOf(facts).map((cost) => [facts.operators[cost.id], cost]));
  const pins = groupBy(findings.toSorted(worstFirst), ({ place }) => place.operator);
  const adaptations = adaptationsOf(facts);
  const runs = groupBy(
    stages.flatMap(({ id, fragment }) =>
      [...new Set(operatorsAndOutputOf(fragment).map(keyOf))].map((key) => ({ key, id })),
    ),
    ({ key }) => key,
  );
  const mentions = nodesOf(root, (operator) => costs.has(operator));
  const indexes = new Map<Operator | undefined, number>(mentions.map((operator, index) => [operator, index]));

  return mentions.map((operator): PlanNode => {
    const above = indexes.get(operator.parent) ?? null;
    const cost = costs.get(operator);
    if (!cost) return reuseOf(facts, operator, above);
    const { id, name, kind, table, rowsIn, spillBytes, coreMs, estimated } = cost;
    return {
      type: 'operator',
      ...{ above, id, name, kind, table, rowsIn, rowsOut: cost.rowsOut, spillBytes, coreMs, estimated },
      role: roleOf(operator),
      subject: subjectOf(operator),
      text: textOf(operator),
      stages: runs.get(keyOf(operator))?.map((run) => run.id) ?? [],
      bytes: operator.measured.bytes ?? null,
      adaptations: adaptations.get(operator) ?? [],
      findings: (pins.get(id) ?? []).map(({ fingerprint, rule, cause, severity }) => ({
        ...{ fingerprint, rule, cause, severity },
      })),
    };
  });
}

/** Only its metrics tie a copy to its original, so a copy without any is known by the first operator below it that has some. */
function reuseOf(facts: QueryFacts, copy: Operator, above: number | null): PlanNode {
  const known = nodesOf(copy, ({ id }) => id === undefined).find(({ id }) => id !== undefined);
  const original = positionOf(facts, known);
  return { type: 'reuse', above, name: (known ?? copy).label, original, rowsOut: rowsOut(copy) ?? null };
}
