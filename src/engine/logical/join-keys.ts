import type { Side } from '../../spark/plan-joins.js';
import { conjunction, conjuncts, type Expression, readsOnly, references } from '../expressions/expression.js';
import { type Logical, outputOf } from './plan.js';

export interface JoinKeys {
  readonly keys: Readonly<Record<Side, readonly Expression[]>>;
  /** What is left of the condition besides the keys' equality. */
  readonly condition?: Expression;
}

/** Finds the equalities between the two sides, by which a join can be partitioned and hashed. */
export function joinKeys(join: Logical<'join'>): JoinKeys {
  const output = { left: outputOf(join.left), right: outputOf(join.right) };
  const keys: Record<Side, Expression[]> = { left: [], right: [] };
  const rest: Expression[] = [];

  for (const condition of conjuncts(join.condition)) {
    const operands = condition.kind === 'call' && condition.name === '=' ? condition.args : [];
    const from = (side: Side): Expression | undefined =>
      operands.find((operand) => references(operand).length > 0 && readsOnly(operand, output[side]));
    const [left, right] = [from('left'), from('right')];
    if (left && right) {
      keys.left.push(left);
      keys.right.push(right);
    } else rest.push(condition);
  }
  return { keys, condition: conjunction(rest) };
}
