/** What names mean inside an expression. */
import { type Position, SqlError } from '../../../spark/sql/sql-error.js';
import type { Attribute, Expression } from '../../expressions/expression.js';
import { isAnalytic } from '../../expressions/window-functions.js';
import type { JoinHint, LogicalPlan } from '../../logical/plan.js';
import type { SyntaxOf } from '../../sql/ast.js';
import { isDefaultDatabase } from '../../sql/parse-names.js';
import { resolveMember } from './resolve-member.js';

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
  /** A join hint that the nearest join above will use. */
  readonly hint?: JoinHint;
}

export interface Name {
  readonly parts: readonly string[];
  readonly position: Position;
  /** Whether it stands inside the argument of an aggregate function. */
  readonly isAggregated?: boolean;
  /** Whether the name is looked up for a subquery. As in Spark, a subquery sees only the query directly around it. */
  readonly isFromSubquery?: boolean;
}

/**
 * A part of an expression that the surrounding clause must compute: a subquery, a window, or a generator, grouping or
 * window function.
 */
export type Contextual = SyntaxOf<'subquery' | 'window' | 'call'>;

export interface Scope {
  readonly column: (name: Name) => Expression;
  /** `scope` is the one in which the parts of `syntax` are to be resolved. */
  readonly contextual: (syntax: Contextual, scope: Scope) => Expression;
  /** The columns that a `*` among a function's arguments stands for. */
  readonly star: (syntax: SyntaxOf<'star'>) => Labelled[];
}

export const isGenerator = (name: string): boolean =>
  /^((explode|posexplode|inline)(_outer)?|stack|json_tuple)$/.test(name);
export const isGroupingFunction = (name: string): boolean => name === 'grouping' || name === 'grouping_id';

export const isContextualFunction = (name: string): boolean =>
  isGenerator(name) || isGroupingFunction(name) || isAnalytic(name);

export const sameName = (a: string | undefined, b: string): boolean => a?.toLowerCase() === b.toLowerCase();

export const fieldOf = (attribute: Attribute): Field => ({ name: attribute.name, attribute });

function refuseIn(clause: string): Scope['contextual'] {
  return (syntax) => {
    const what = syntax.kind === 'call' ? syntax.name : `A ${syntax.kind}`;
    throw new SqlError(`${what} is not allowed in ${clause}`, syntax.position);
  };
}

export function scopeOf(fields: readonly Field[], clause: string): Scope {
  return {
    column: (name) => requireColumn(fields, name),
    contextual: refuseIn(clause),
    star: (syntax) => expandStar(fields, syntax),
  };
}

export function insideLambda(outer: Scope, parameters: readonly Attribute[]): Scope {
  return {
    ...outer,
    column: (name) => findColumn(parameters.map(fieldOf), name) ?? outer.column(name),
    contextual: refuseIn('a lambda'),
  };
}

export function insideAggregate(outer: Scope): Scope {
  return { ...outer, column: (name) => outer.column({ ...name, isAggregated: true }) };
}

export function visibleFields(fields: readonly Field[], qualifier: string | undefined): Field[] {
  return fields.filter((field) =>
    qualifier === undefined ? !field.hidden : sameName(field.qualifier, qualifier),
  );
}

export function findField(
  fields: readonly Field[],
  wanted: Pick<Field, 'name' | 'qualifier'>,
  position: Position,
): Field | undefined {
  const found = visibleFields(fields, wanted.qualifier).filter(({ name }) => sameName(name, wanted.name));
  if (found.every(({ attribute }) => attribute.id === found[0]!.attribute.id)) return found[0];
  throw new SqlError(
    `The column ${spell(wanted)} is ambiguous: it could be ${found.map(spell).join(' or ')}`,
    position,
  );
}

/** `a.b` is the column of a table if there is one, and otherwise the member of a struct. */
export function findColumn(fields: readonly Field[], { parts, position }: Name): Expression | undefined {
  for (let at = parts.length - 1; at >= 0; at--) {
    if (!isDefaultDatabase(parts.slice(0, Math.max(0, at - 1)))) continue;
    const field = findField(fields, { qualifier: parts[at - 1], name: parts[at]! }, position);
    if (field) return followMembers(field.attribute, parts.slice(at + 1), position);
  }
  return undefined;
}

/** An expression with the name that a select list gives it. */
export interface Labelled {
  readonly name: string;
  readonly value: Expression;
}

export function expandStar(fields: readonly Field[], { path, position }: SyntaxOf<'star'>): Labelled[] {
  const columns = isDefaultDatabase(path.slice(0, -1)) ? visibleFields(fields, path.at(-1)) : [];
  // Spark lists the keys that USING has hidden before a table's other columns.
  columns.sort((a, b) => Number(b.hidden ?? false) - Number(a.hidden ?? false));
  if (columns.length > 0) return columns.map(({ name, attribute }) => ({ name, value: attribute }));
  const struct = findColumn(fields, { parts: path, position });
  if (struct?.type.kind !== 'struct')
    throw new SqlError(`${path.join('.') || 'The query'} has no columns for *`, position);
  return struct.type.members.map(({ name }) => ({ name, value: resolveMember(struct, name, position) }));
}

export function followMembers(value: Expression, names: readonly string[], position: Position): Expression {
  return names.reduce((struct, name) => resolveMember(struct, name, position), value);
}

export function requireColumn(fields: readonly Field[], name: Name): Expression {
  const column = findColumn(fields, name);
  if (column) return column;
  throw new UnknownColumn(fields, name);
}

export class UnknownColumn extends SqlError {
  constructor(fields: readonly Field[], { parts, position }: Name) {
    const choices = fields.length > 0 ? `; the columns are ${fields.slice(0, 20).map(spell).join(', ')}` : '';
    super(`There is no column ${parts.join('.')}${choices}`, position);
  }
}

function spell({ qualifier, name }: Pick<Field, 'name' | 'qualifier'>): string {
  return qualifier ? `${qualifier}.${name}` : name;
}
