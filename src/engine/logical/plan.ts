/** What a query computes. Nodes are immutable, and each knows the attributes it outputs. */
import type { Side } from '../../spark/plan-joins.js';
import type { Value } from '../data-type.js';
import {
  type Attribute,
  attributesOf,
  conjunction,
  type Expression,
  type Named,
  newAttribute,
  type SortKey,
} from '../expressions/expression.js';
import { isNullable } from '../expressions/functions/catalog.js';
import type { JoinType } from '../sql/ast.js';
import { isExistenceJoin, isPadded } from './join-type.js';

export type JoinHint = 'broadcast' | 'merge' | 'shuffleHash';

export type LogicalPlan = Readonly<
  | { kind: 'range'; id: Attribute; start: bigint; end: bigint; step: bigint; splits: number }
  | { kind: 'values'; columns: readonly Attribute[]; rows: readonly (readonly Value[])[] }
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
      element: Attribute;
    }
  | { kind: 'sort'; child: LogicalPlan; order: readonly SortKey[] }
  | { kind: 'limit'; child: LogicalPlan; limit: number }
  | { kind: 'repartition'; child: LogicalPlan; keys: readonly Expression[]; count?: number }
  | { kind: 'union'; children: readonly LogicalPlan[]; columns: readonly Attribute[] }
  | {
      kind: 'join';
      type: JoinType;
      left: LogicalPlan;
      right: LogicalPlan;
      condition?: Expression;
      hints: Readonly<Partial<Record<Side, JoinHint>>>;
    }
>;

export type Logical<Kind extends LogicalPlan['kind']> = Extract<LogicalPlan, { kind: Kind }>;

export function outputOf(plan: LogicalPlan): readonly Attribute[] {
  switch (plan.kind) {
    case 'range':
      return [plan.id];
    case 'values':
    case 'union':
      return plan.columns;
    case 'project':
    case 'aggregate':
      return attributesOf(plan.columns);
    case 'explode':
      return [...plan.kept, plan.element];
    case 'join':
      return joinOutput(plan.type, outputOf(plan.left), outputOf(plan.right));
    default:
      return outputOf(plan.child);
  }
}

export function joinOutput(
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

export function transformUp(plan: LogicalPlan, rule: (node: LogicalPlan) => LogicalPlan): LogicalPlan {
  return rule(mapInputs(plan, (input) => transformUp(input, rule)));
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
