import { at, type Position } from '../../../spark/sql/sql-error.js';
import { STRING } from '../../data-type.js';
import { type Expression, literal } from '../../expressions/expression.js';
import { applyFunction } from '../../expressions/functions/apply.js';

/** `whole.name`, of a struct, an array of structs or a map. */
export function resolveMember(whole: Expression, name: string, position: Position): Expression {
  return at(position, () => applyFunction('[]', whole, literal(name, STRING)));
}
