import type { Side } from '../../spark/plan/joins.js';
import { storageOf } from '../columns/column.js';
import { BOOLEAN, type DataType, type Value } from '../data-type.js';
import {
  argumentsOf,
  call,
  literal,
  conjunction,
  conjuncts,
  type Expression,
  readsOnly,
  references,
} from '../expressions/expression.js';
import { isDeterministic } from '../expressions/functions/catalog.js';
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
    const name = condition.kind === 'call' && isDeterministic(condition) ? condition.name : '';
    const operands = name === '=' || name === '<=>' ? argumentsOf(condition) : [];
    const from = (side: Side): Expression | undefined =>
      operands.find((operand) => references(operand).length > 0 && readsOnly(operand, output[side]));
    const [left, right] = [from('left'), from('right')];
    if (left && right) {
      keys.left.push(...(name === '=' ? [left] : nullSafe(left)));
      keys.right.push(...(name === '=' ? [right] : nullSafe(right)));
    } else rest.push(condition);
  }
  return { keys, condition: conjunction(rest) };
}

/**
 * A NULL key matches nothing, so `<=>` joins on two keys: the value with a default for NULL, and whether it was NULL.
 */
function nullSafe(key: Expression): Expression[] {
  const isNull = call('isnull', BOOLEAN, key);
  if (key.type.kind === 'void') return [isNull];
  return [call('coalesce', key.type, key, literal(zeroOf(key.type), key.type)), isNull];
}

function zeroOf(type: DataType): Value {
  if (type.kind === 'struct') return type.members.map((member) => zeroOf(member.type));
  if (type.kind === 'void' || type.kind === 'boolean') return type.kind === 'void' ? null : false;
  const storage = storageOf(type);
  if (storage === 'list' || storage === 'bytes') return storage === 'list' ? [] : '';
  return storage === 'int64' ? 0n : 0;
}
