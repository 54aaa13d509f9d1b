import type { Attribute } from '../expressions/expression.js';
import type { JoinHint, LogicalPlan } from '../logical/plan.js';
import { type Position, SqlError } from '../sql-error.js';

/** A column as a query may refer to it. */
export interface Field {
  readonly name: string;
  readonly qualifier?: string;
  readonly attribute: Attribute;
  /** A key of a USING join: only a qualified name reaches it, as the merged column has taken its place. */
  readonly hidden?: boolean;
}

/** A plan with the names that its columns go by. */
export interface Relation {
  readonly plan: LogicalPlan;
  readonly fields: readonly Field[];
  /** Waits here for the nearest join above. */
  readonly hint?: JoinHint;
}

export interface Name {
  readonly name: string;
  readonly qualifier?: string;
  readonly position: Position;
  /** Whether it stands inside the argument of an aggregate function. */
  readonly isAggregated?: boolean;
}

export const sameName = (a: string | undefined, b: string): boolean => a?.toLowerCase() === b.toLowerCase();

export const fieldOf = (attribute: Attribute): Field => ({ name: attribute.name, attribute });

export function visibleFields(fields: readonly Field[], qualifier: string | undefined): Field[] {
  return fields.filter((field) =>
    qualifier === undefined ? !field.hidden : sameName(field.qualifier, qualifier),
  );
}

export function findField(fields: readonly Field[], wanted: Name): Field | undefined {
  const found = visibleFields(fields, wanted.qualifier).filter(({ name }) => sameName(name, wanted.name));
  if (found.every(({ attribute }) => attribute.id === found[0]!.attribute.id)) return found[0];
  throw new SqlError(
    `The column ${spell(wanted)} is ambiguous: it could be ${found.map(spell).join(' or ')}`,
    wanted.position,
  );
}

export function requireField(fields: readonly Field[], wanted: Name): Field {
  const field = findField(fields, wanted);
  if (field) return field;
  const choices = fields.length > 0 ? `; the columns are ${fields.slice(0, 20).map(spell).join(', ')}` : '';
  throw new SqlError(`There is no column ${spell(wanted)}${choices}`, wanted.position);
}

function spell({ qualifier, name }: Pick<Name, 'name' | 'qualifier'>): string {
  return qualifier ? `${qualifier}.${name}` : name;
}
