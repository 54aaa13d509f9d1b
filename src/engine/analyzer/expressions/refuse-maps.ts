import type { Position } from '../../../spark/sql/sql-error.js';
import type { DataType } from '../../data-type.js';
import type { Expression } from '../../expressions/expression.js';
import { unsupported } from '../../unsupported.js';

function holdsMap(type: DataType): boolean {
  if (type.kind === 'struct') return type.members.some((member) => holdsMap(member.type));
  return type.kind === 'array' ? holdsMap(type.element) : type.kind === 'map';
}

/** Two equal maps may list their entries in different orders, so comparing them as they are would be wrong. */
export function refuseMaps(keys: readonly Expression[], clause: string, position: Position): void {
  if (keys.some(({ type }) => holdsMap(type))) throw unsupported(`a map in ${clause}`, position);
}
