/** From a plan's attributes to positions in the batches that it gives. */
import type { DataType } from '../../data-type.js';
import { bind, type Expression } from '../../expressions/expression.js';
import type { PhysicalPlan } from '../plan.js';

export const typesOf = ({ output }: PhysicalPlan): DataType[] => output.map(({ type }) => type);

export function bindValues<T extends { value: Expression }>(
  items: readonly T[],
  { output }: PhysicalPlan,
): T[] {
  return items.map((item) => ({ ...item, value: bind(item.value, output) }));
}

export function bindAll(expressions: readonly Expression[], { output }: PhysicalPlan): Expression[] {
  return expressions.map((expression) => bind(expression, output));
}
