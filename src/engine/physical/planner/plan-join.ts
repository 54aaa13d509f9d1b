import type { Side } from '../../../spark/plan/joins.js';
import { equivalent } from '../../expressions/expression.js';
import { type JoinKeys, joinKeys } from '../../logical/join-keys.js';
import type { Logical } from '../../logical/plan.js';
import type { Operation } from '../plan.js';
import { selectJoin, type SideFacts } from './select-join.js';

export function planJoin(join: Logical<'join'>, factsOf: (side: Side) => SideFacts): Operation {
  const { type } = join;
  const notIn = notInKeys(join);
  if (notIn)
    return {
      kind: 'join',
      type,
      ...notIn,
      strategy: 'BroadcastHashJoin',
      buildSide: 'right',
      nullAware: true,
    };

  const matching = joinKeys(join);
  const choice = selectJoin(type, matching.keys.left.length > 0, {
    left: factsOf('left'),
    right: factsOf('right'),
  });
  const unkeyed = { keys: { left: [], right: [] }, condition: join.condition };
  return {
    kind: 'join',
    type,
    ...(choice.strategy === 'CartesianProduct' ? unkeyed : matching),
    ...choice,
    nullAware: false,
  };
}

/** NOT IN over one column is an anti join on `a = b OR isnull(a = b)`, which a hash table can answer. */
function notInKeys(join: Logical<'join'>): JoinKeys | undefined {
  const { type, condition } = join;
  if (type !== 'LeftAnti' || condition?.kind !== 'call' || condition.name !== 'or') return undefined;
  const [equality, unknown] = condition.args;
  if (
    equality?.kind !== 'call' ||
    equality.name !== '=' ||
    unknown?.kind !== 'call' ||
    unknown.name !== 'isnull'
  )
    return undefined;
  const matching = joinKeys({ ...join, condition: equality });
  return equivalent(equality, unknown.args[0]!) && matching.keys.left.length === 1 ? matching : undefined;
}
