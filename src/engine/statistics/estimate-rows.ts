/** Row counts from column statistics, as Spark's cost-based optimizer derives them. */
import { keepsUnmatched } from '../../spark/plan/joins.js';
import { estimatedWidth } from '../data-type.js';
import { type Attribute, type Expression, type Named } from '../expressions/expression.js';
import { joinKeys } from '../logical/join-keys.js';
import { isExistenceJoin } from '../logical/join-type.js';
import { type Logical, type LogicalPlan, outputOf, rangeLength } from '../logical/plan.js';
import { total } from '../shuffle/map-output.js';
import type { ColumnStatistics } from './column-statistics.js';
import { selectivity } from './selectivity.js';

export interface Estimate {
  readonly rows: number;
  /** By attribute id. */
  readonly columns: ReadonlyMap<number, ColumnStatistics>;
}

/** Returns undefined for a plan that reads a table which was never analyzed. */
export type Estimator = (plan: LogicalPlan) => Estimate | undefined;

export const ROW_OVERHEAD = 8;
/** A string's address, offset and length. */
const STRING_OVERHEAD = 12;

export function estimatedBytes({ rows, columns }: Estimate, output: readonly Attribute[]): number {
  const widths = output.map(({ id, type }) => {
    const width = columns.get(id)?.width;
    return width === undefined
      ? estimatedWidth(type)
      : width + (type.kind === 'string' ? STRING_OVERHEAD : 0);
  });
  return Math.max(1, rows * (ROW_OVERHEAD + total(widths)));
}

export function rowEstimator(
  measuredRows: (plan: LogicalPlan) => number | undefined = () => undefined,
): Estimator {
  const known = new Map<LogicalPlan, Estimate | undefined>();
  const estimate: Estimator = (plan) => {
    const rows = measuredRows(plan);
    if (!known.has(plan)) known.set(plan, rows === undefined ? derive(plan, estimate) : bare(rows));
    return known.get(plan);
  };
  return estimate;
}

const bare = (rows: number): Estimate => ({ rows, columns: new Map() });

const statisticsOf = ({ columns }: Estimate, value: Expression): ColumnStatistics | undefined =>
  value.kind === 'attribute' ? columns.get(value.id) : undefined;

function derive(plan: LogicalPlan, estimate: Estimator): Estimate | undefined {
  switch (plan.kind) {
    case 'range': {
      const rows = Number(rangeLength(plan));
      const ends = [Number(plan.start), Number(plan.start) + (rows - 1) * Number(plan.step)];
      return {
        rows,
        columns: new Map([
          [plan.id.id, { distinct: rows, nulls: 0, width: 8, range: [Math.min(...ends), Math.max(...ends)] }],
        ]),
      };
    }
    case 'values':
      return bare(plan.rows.length);
    case 'scan':
      return ofScan(plan);
    case 'union': {
      const parts = plan.children.map(estimate);
      return parts.every((part) => part !== undefined)
        ? bare(total(parts.map(({ rows }) => rows)))
        : undefined;
    }
    case 'join': {
      const [left, right] = [estimate(plan.left), estimate(plan.right)];
      return left && right && ofJoin(plan, left, right);
    }
    default: {
      const input = estimate(plan.child);
      return input && ofUnary(plan, input);
    }
  }
}

function ofScan({ table, columns }: Logical<'scan'>): Estimate | undefined {
  if (table.kind === 'cached')
    return table.partitions && bare(total(table.partitions.map(({ records }) => records)));
  if (table.statistics?.rows === undefined) return undefined;
  const byName = new Map(table.statistics.columns);
  const analyzed = columns.filter(({ name }) => byName.has(name));
  return {
    rows: table.statistics.rows,
    columns: new Map(analyzed.map(({ id, name }) => [id, byName.get(name)!])),
  };
}

function ofUnary(plan: Extract<LogicalPlan, { child: LogicalPlan }>, input: Estimate): Estimate | undefined {
  switch (plan.kind) {
    case 'filter': {
      const share = selectivity(plan.condition, input.rows, ({ id }) => input.columns.get(id)) ?? 1;
      return thinned(input, Math.ceil(input.rows * share));
    }
    case 'project':
      return renamed(input, plan.columns);
    case 'aggregate': {
      const keys = plan.keys.map((key) => statisticsOf(input, key));
      if (!keys.every((key) => key !== undefined)) return undefined;
      const groups = keys.reduce(
        (product, { distinct, nulls }) => product * (distinct + Math.sign(nulls)),
        1,
      );
      return { ...renamed(input, plan.columns), rows: keys.length === 0 ? 1 : Math.min(groups, input.rows) };
    }
    case 'limit':
      return bare(Math.min(plan.limit, input.rows));
    case 'expand':
      return bare(input.rows * plan.projections.length);
    case 'explode':
      return undefined;
    default:
      return input;
  }
}

function renamed(input: Estimate, columns: readonly Named[]): Estimate {
  const kept = columns.filter(({ value }) => statisticsOf(input, value));
  return {
    rows: input.rows,
    columns: new Map(kept.map(({ value, attribute }) => [attribute.id, statisticsOf(input, value)!])),
  };
}

/** With fewer rows there are fewer distinct values, in proportion. */
function thinned(input: Estimate, rows: number): Estimate {
  const share = Math.min(1, rows / Math.max(input.rows, 1));
  const scaled = (column: ColumnStatistics): ColumnStatistics => ({
    ...column,
    distinct: Math.ceil(column.distinct * share),
    nulls: Math.ceil(column.nulls * share),
  });
  return { rows, columns: new Map([...input.columns].map(([id, column]) => [id, scaled(column)])) };
}

/**
 * Assumes that each key of the side with fewer distinct keys has a match. The most selective key decides the
 * estimate.
 */
function ofJoin(join: Logical<'join'>, left: Estimate, right: Estimate): Estimate {
  if (isExistenceJoin(join.type)) return left;
  const { keys } = joinKeys(join);
  const distinct = keys.left.map((key, i) => {
    const [a, b] = [statisticsOf(left, key), statisticsOf(right, keys.right[i]!)];
    return a && b ? Math.max(a.distinct, b.distinct) : 1;
  });
  const matched = Math.ceil((left.rows * right.rows) / Math.max(1, ...distinct));
  const unmatched = (side: 'left' | 'right', { rows }: Estimate): number =>
    keepsUnmatched(join.type, side) ? Math.max(0, rows - matched) : 0;
  const rows = matched + unmatched('left', left) + unmatched('right', right);
  const output = new Set(outputOf(join).map(({ id }) => id));
  return {
    rows,
    columns: new Map(
      [left, right].flatMap((side) => [...thinned(side, rows).columns]).filter(([id]) => output.has(id)),
    ),
  };
}
