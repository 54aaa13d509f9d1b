/** An outer join need not pad a side with NULLs that the conditions above it would reject anyway. */
import type { Side } from '../../../../spark/plan/joins.js';
import {
  type Attribute,
  type Expression,
  includes,
  readsOnly,
  references,
} from '../../../expressions/expression.js';
import { propagatesNull } from '../../../expressions/functions/catalog.js';
import type { JoinType } from '../../../sql/ast.js';
import { isPadded } from '../../join-type.js';
import { type Logical, outputOf } from '../../plan.js';
import { evaluateRows } from '../constants/evaluate-locally.js';

export function narrowOuterJoin(join: Logical<'join'>, above: readonly Expression[]): JoinType {
  if (!['LeftOuter', 'RightOuter', 'FullOuter'].includes(join.type)) return join.type;
  const pads = (side: Side): boolean =>
    isPadded(join.type, side) && !above.some((condition) => rejectsPadding(condition, outputOf(join[side])));
  if (pads('left')) return pads('right') ? 'FullOuter' : 'RightOuter';
  return pads('right') ? 'LeftOuter' : 'Inner';
}

function rejectsPadding(condition: Expression, columns: readonly Attribute[]): boolean {
  if (nullRejected(condition).some((attribute) => includes(columns, attribute))) return true;
  if (references(condition).length === 0 || !readsOnly(condition, columns)) return false;
  const verdicts = evaluateRows([condition], { columns, rows: [columns.map(() => null)] });
  return verdicts !== undefined && verdicts[0]![0] !== true;
}

/** The attributes that cannot be NULL in a row for which the condition is true. */
export function nullRejected(condition: Expression): Attribute[] {
  const propagating = (node: Expression): Attribute[] => {
    if (node.kind === 'attribute') return [node];
    return node.kind === 'call' && propagatesNull(node.name) ? node.args.flatMap(propagating) : [];
  };
  return propagating(
    condition.kind === 'call' && condition.name === 'isnotnull' ? condition.args[0]! : condition,
  );
}
