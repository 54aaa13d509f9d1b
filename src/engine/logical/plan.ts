/** What a query computes. Nodes are immutable, and each knows the attributes it outputs. */
import type { Side } from '../../spark/plan/joins.js';
import type { Value } from '../data-type.js';
import {
  type Attribute,
  attributesOf,
  conjunction,
  type Expression,
  type Named,
  newAttribute,
  passThrough,
  type SortKey,
} from '../expressions/expression.js';
import { isNullable } from '../expressions/functions/catalog.js';
import type { WindowColumn } from '../expressions/window.js';
import type { JoinType } from '../sql/ast.js';
import type { Stored } from '../tables/stored.js';
import { isExistenceJoin, isPadded } from './join-type.js';

export type JoinHint = 'broadcast' | 'merge' | 'shuffleHash' | 'replicate';

export type LogicalPlan = Readonly<
  | { kind: 'range'; id: Attribute; start: bigint; end: bigint; step: bigint; splits: number }
  | {
      kind: 'values';
      columns: readonly Attribute[];
      rows: readonly (readonly Value[])[];
      /** Stands for a relation that AQE found empty. */
      adaptive?: boolean;
    }
  /** Some columns of a table, which are found in it by name. */
  | { kind: 'scan'; table: Stored; columns: readonly Attribute[] }
  | { kind: 'filter'; child: LogicalPlan; condition: Expression }
  | { kind: 'project'; child: LogicalPlan; columns: readonly Named[] }
  /** Its columns are expressions over the keys and over aggregate calls. */
  | { kind: 'aggregate'; child: LogicalPlan; keys: readonly Attribute[]; columns: readonly Named[] }
  | {
      kind: 'explode';
      child: LogicalPlan;
      array: Expression;
      outer: boolean;
      kept: readonly Attribute[];
      /** Counts each array's elements from 0. */
      position?: Attribute;
      element: Attribute;
    }
  /** Outputs each row once for each projection. */
  | {
      kind: 'expand';
      child: LogicalPlan;
      projections: readonly (readonly Expression[])[];
      columns: readonly Attribute[];
    }
  /** Adds columns that share one PARTITION BY and ORDER BY. */
  | {
      kind: 'window';
      child: LogicalPlan;
      partitionBy: readonly Expression[];
      order: readonly SortKey[];
      columns: readonly WindowColumn[];
    }
  | { kind: 'sort'; child: LogicalPlan; order: readonly SortKey[]; withinPartitions?: boolean }
  /** Skips `offset` rows and keeps the next `limit`, which may be Infinity. */
  | { kind: 'limit'; child: LogicalPlan; limit: number; offset?: number }
  /** Only `range` reads the keys' directions. `coalesce` has no keys, and merges partitions without a shuffle. */
  | {
      kind: 'repartition';
      child: LogicalPlan;
      method: 'hash' | 'range' | 'rebalance' | 'coalesce';
      keys: readonly SortKey[];
      count?: number;
      /** Marks the shuffle that the uses of a CTE share: see share-ctes.ts. */
      cte?: CteUses;
    }
  | { kind: 'union'; children: readonly LogicalPlan[]; columns: readonly Attribute[] }
  | {
      kind: 'join';
      type: JoinType;
      left: LogicalPlan;
      right: LogicalPlan;
      condition?: Expression;
      /** The column that an ExistenceJoin adds. */
      exists?: Attribute;
      hints: Readonly<Partial<Record<Side, JoinHint>>>;
      /** Spark makes these joins late, so it neither reorders them nor infers filters from most of them. */
      fromSubquery?: 'correlated' | 'uncorrelated';
    }
>;

export type Logical<Kind extends LogicalPlan['kind']> = Extract<LogicalPlan, { kind: Kind }>;

export function outputOf(plan: LogicalPlan): readonly Attribute[] {
  switch (plan.kind) {
    case 'range':
      return [plan.id];
    case 'values':
    case 'scan':
    case 'expand':
    case 'union':
      return plan.columns;
    case 'project':
    case 'aggregate':
      return attributesOf(plan.columns);
    case 'explode':
      return [...plan.kept, ...(plan.position ? [plan.position] : []), plan.element];
    case 'window':
      return [...outputOf(plan.child), ...plan.columns.map(({ attribute }) => attribute)];
    case 'join':
      return [
        ...joinOutput(plan.type, outputOf(plan.left), outputOf(plan.right)),
        ...(plan.exists ? [plan.exists] : []),
      ];
    default:
      return outputOf(plan.child);
  }
}

function joinOutput(
  type: JoinType,
  left: readonly Attribute[],
  right: readonly Attribute[],
): readonly Attribute[] {
  const padded = (side: Side, attributes: readonly Attribute[]): readonly Attribute[] =>
    isPadded(type, side) ? attributes.map((attribute) => ({ ...attribute, nullable: true })) : attributes;
  return isExistenceJoin(type) ? left : [...padded('left', left), ...padded('right', right)];
}

export function mapInputs(plan: LogicalPlan, change: (input: LogicalPlan) => LogicalPlan): LogicalPlan {
  if (plan.kind === 'join') return { ...plan, left: change(plan.left), right: change(plan.right) };
  if (plan.kind === 'union') return { ...plan, children: plan.children.map((child) => change(child)) };
  return 'child' in plan ? { ...plan, child: change(plan.child) } : plan;
}

export function inputsOf(plan: LogicalPlan): readonly LogicalPlan[] {
  if (plan.kind === 'join') return [plan.left, plan.right];
  if (plan.kind === 'union') return plan.children;
  return 'child' in plan ? [plan.child] : [];
}

export function transformUp(plan: LogicalPlan, rule: (node: LogicalPlan) => LogicalPlan): LogicalPlan {
  return rule(mapInputs(plan, (input) => transformUp(input, rule)));
}

const nodeCounts = new WeakMap<LogicalPlan, number>();

/** Counts nodes as if no subtree were shared, in time that is linear even when many are. */
export function countNodes(plan: LogicalPlan): number {
  const count = nodeCounts.get(plan) ?? inputsOf(plan).reduce((sum, input) => sum + countNodes(input), 1);
  nodeCounts.set(plan, count);
  return count;
}

export function rangeLength({ start, end, step }: Logical<'range'>): bigint {
  const length = (end - start + step - (step > 0n ? 1n : -1n)) / step;
  return length > 0n ? length : 0n;
}

export function named(name: string, value: Expression): Named {
  return { value, attribute: newAttribute(name, value.type, isNullable(value)) };
}

export function project(child: LogicalPlan, columns: readonly Named[]): LogicalPlan {
  return { kind: 'project', child, columns };
}

export function filter(child: LogicalPlan, conditions: readonly Expression[]): LogicalPlan {
  const condition = conjunction(conditions);
  return condition ? { kind: 'filter', child, condition } : child;
}

export function join(
  left: LogicalPlan,
  type: JoinType,
  right: LogicalPlan,
  on: readonly Expression[],
): Logical<'join'> {
  return { kind: 'join', type, left, right, condition: conjunction(on), hints: {} };
}

export function deduplicate(child: LogicalPlan, keys: readonly Attribute[]): LogicalPlan {
  return { kind: 'aggregate', child, keys, columns: keys.map(passThrough) };
}

export interface CteUses {
  count: number;
}
