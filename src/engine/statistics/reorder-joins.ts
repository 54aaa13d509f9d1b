/**
 * Cost-based join reordering. For each set of tables, smallest sets first, it keeps the plan whose
 * intermediate results are the smallest. Tables without a condition between them are never joined.
 */
import {
  CBO_ENABLED,
  JOIN_REORDER,
  JOIN_REORDER_LIMIT,
  JOIN_REORDER_ROW_WEIGHT,
} from '../../spark/settings/conf.js';
import type { Settings } from '../../spark/settings/settings.js';
import {
  type Attribute,
  conjunction,
  conjuncts,
  type Expression,
  includes,
  passThrough,
  readsOnly,
  references,
} from '../expressions/expression.js';
import { isInnerJoin } from '../logical/join-type.js';
import { collapseProjects } from '../logical/optimizer/operators/collapse-projects.js';
import { type LogicalPlan, mapInputs, outputOf, project } from '../logical/plan.js';
import { estimatedBytes, type Estimator, rowEstimator } from './estimate-rows.js';

/** The search takes exponential time, whatever the setting allows. */
const MAX_TABLES = 16;

interface JoinGraph {
  readonly tables: readonly LogicalPlan[];
  readonly conditions: readonly Expression[];
}

interface Cost {
  readonly rows: number;
  readonly bytes: number;
}

interface Candidate {
  readonly plan: LogicalPlan;
  /** One bit for each table. */
  readonly tables: number;
  /** The conditions that it has not applied. */
  readonly pending: readonly Expression[];
  /** The cost of the joins below the top one. */
  readonly cost: Cost;
}

export function reorderJoinsByCost(root: LogicalPlan, settings: Settings): LogicalPlan {
  if (!settings.get(CBO_ENABLED) || !settings.get(JOIN_REORDER)) return root;
  const estimate = rowEstimator();
  const visit = (plan: LogicalPlan): LogicalPlan => {
    const { tables, conditions } = joinGraph(plan);
    const isSearchable =
      tables.length > 2 &&
      tables.length <= Math.min(MAX_TABLES, settings.get(JOIN_REORDER_LIMIT)) &&
      tables.every(estimate);
    const output = outputOf(plan);
    const best =
      isSearchable &&
      search(
        { tables: tables.map(visit), conditions },
        output,
        estimate,
        settings.get(JOIN_REORDER_ROW_WEIGHT),
      );
    return best ? project(best, output.map(passThrough)) : mapInputs(plan, visit);
  };
  return collapseProjects(visit(root));
}

/** A join with a hint is not reordered, because the user chose the hint for the sides as they were written. */
function joinGraph(plan: LogicalPlan): JoinGraph {
  const onlySelects =
    plan.kind === 'project' &&
    plan.columns.every(({ value, attribute }) => value.kind === 'attribute' && value.id === attribute.id);
  const join = onlySelects ? plan.child : plan;
  if (
    join.kind !== 'join' ||
    !isInnerJoin(join.type) ||
    !join.condition ||
    join.hints.left ||
    join.hints.right
  )
    return { tables: [plan], conditions: [] };
  const [left, right] = [joinGraph(join.left), joinGraph(join.right)];
  return {
    tables: [...left.tables, ...right.tables],
    conditions: [...left.conditions, ...right.conditions, ...conjuncts(join.condition)],
  };
}

function search(
  { tables, conditions }: JoinGraph,
  output: readonly Attribute[],
  estimate: Estimator,
  rowWeight: number,
): LogicalPlan | undefined {
  const weighed = ({ rows, bytes }: Cost): number => rows ** rowWeight * bytes ** (1 - rowWeight);
  /** `levels[n]` holds the best plan for each set of n + 1 tables. */
  const levels: Candidate[][] = [
    tables.map((plan, i) => ({ plan, tables: 1 << i, pending: conditions, cost: { rows: 0, bytes: 0 } })),
  ];

  for (let level = 1; level < tables.length; level++) {
    const best = new Map<number, Candidate>();
    // The deeper side goes on the left.
    for (let shallow = 0; 2 * shallow < level; shallow++)
      for (const left of levels[level - 1 - shallow]!)
        for (const right of levels[shallow]!) {
          const candidate = left.tables & right.tables ? undefined : joined(left, right, output, estimate);
          const rival = candidate && best.get(candidate.tables);
          if (candidate && (!rival || weighed(candidate.cost) < weighed(rival.cost)))
            best.set(candidate.tables, candidate);
        }
    levels.push([...best.values()]);
  }
  return levels.at(-1)![0]?.plan;
}

function joined(
  left: Candidate,
  right: Candidate,
  output: readonly Attribute[],
  estimate: Estimator,
): Candidate | undefined {
  const columns = [...outputOf(left.plan), ...outputOf(right.plan)];
  const open = left.pending.filter((condition) => right.pending.includes(condition));
  const condition = conjunction(open.filter((candidate) => readsOnly(candidate, columns)));
  if (!condition) return undefined;

  const pending = open.filter((candidate) => !readsOnly(candidate, columns));
  const needed = [...output, ...pending.flatMap(references)];
  const join: LogicalPlan = {
    kind: 'join',
    type: 'Inner',
    left: left.plan,
    right: right.plan,
    condition,
    hints: {},
  };
  const plan = project(join, columns.filter((column) => includes(needed, column)).map(passThrough));
  const [a, b] = [costWithTop(left, estimate), costWithTop(right, estimate)];
  return {
    plan,
    tables: left.tables | right.tables,
    pending,
    cost: { rows: a.rows + b.rows, bytes: a.bytes + b.bytes },
  };
}

function costWithTop({ plan, tables, cost }: Candidate, estimate: Estimator): Cost {
  // Every order reads every table once, so a single one costs nothing.
  if ((tables & (tables - 1)) === 0) return cost;
  const top = estimate(plan)!;
  return { rows: cost.rows + top.rows, bytes: cost.bytes + estimatedBytes(top, outputOf(plan)) };
}
