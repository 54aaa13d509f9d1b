/** Resolved, typed expressions. They are plain data, so that they can travel to workers. */
import { BOOLEAN, type DataType, sameType, typeName, type Value } from '../data-type.js';
import type { Direction } from '../sql/ast.js';

/** A column of a plan or a lambda's parameter. Its id lasts through every rewrite and re-plan. */
export interface Attribute {
  readonly kind: 'attribute';
  readonly id: number;
  readonly name: string;
  readonly type: DataType;
  /** Only a hint to the optimizer: operators look at the data. */
  readonly nullable: boolean;
}

interface Applied<Kind> {
  readonly kind: Kind;
  readonly name: string;
  readonly args: readonly Expression[];
  readonly type: DataType;
}

export type Call = Applied<'call'>;
export type AggregateCall = Applied<'aggregate'> & {
  readonly distinct: boolean;
  /** Its last argument is then the condition of its FILTER. */
  readonly filtered?: boolean;
};

/**
 * A scalar subquery runs once, before the query around it, and every copy of the expression sees its value.
 * Expressions do not know about plans: logical/scalar-subquery.ts adds the plan that computes the value.
 */
export interface SubqueryResult {
  readonly id: number;
  value?: Value;
}

export type Expression =
  | Attribute
  | Call
  | AggregateCall
  | { readonly kind: 'literal'; readonly value: Value; readonly type: DataType }
  /** A column of a batch, by position. Attributes become these when a task is built. */
  | { readonly kind: 'input'; readonly index: number; readonly type: DataType }
  /** The one value of a query that does not depend on the row. */
  | { readonly kind: 'subquery'; readonly subquery: SubqueryResult; readonly type: DataType }
  /** Its one argument is its body. */
  | (Applied<'lambda'> & { readonly parameters: readonly Attribute[] });

/** An expression, with the attribute through which the plan above reads its value. */
export interface Named {
  readonly value: Expression;
  readonly attribute: Attribute;
}

export interface SortKey extends Direction {
  readonly value: Expression;
}

let lastId = 0;

/** Attributes and subqueries are numbered from one sequence, as in Spark's plans. */
export const newId = (): number => ++lastId;

export function newAttribute(name: string, type: DataType, nullable = true): Attribute {
  return { kind: 'attribute', id: newId(), name, type, nullable };
}

export const literal = (value: Value, type: DataType): Expression => ({ kind: 'literal', value, type });
export const passThrough = (attribute: Attribute): Named => ({ value: attribute, attribute });
export const ascending = (value: Expression): SortKey => ({ value, descending: false, nullsFirst: true });
export const attributesOf = (columns: readonly Named[]): Attribute[] => columns.map((c) => c.attribute);
export const valuesOf = (items: readonly { value: Expression }[]): Expression[] => items.map((i) => i.value);

export function call(name: string, type: DataType, ...args: Expression[]): Expression {
  return { kind: 'call', name, args, type };
}

export function lambdaOf(parameters: readonly Attribute[], body: Expression): Expression {
  return { kind: 'lambda', name: 'lambda', parameters, args: [body], type: body.type };
}

export function castTo(type: DataType, value: Expression): Expression {
  return sameType(type, value.type) ? value : call('cast', type, value);
}

export function argumentsOf(expression: Expression): readonly Expression[] {
  return 'args' in expression ? expression.args : [];
}

/**
 * Rewrites from the top down. A node that `replace` returns is not visited again, and unchanged subtrees are not
 * copied.
 */
export function rewrite(
  expression: Expression,
  replace: (node: Expression) => Expression | undefined,
): Expression {
  const replaced = replace(expression);
  if (replaced || !('args' in expression)) return replaced ?? expression;
  const args = expression.args.map((arg) => rewrite(arg, replace));
  return args.every((arg, i) => arg === expression.args[i]) ? expression : { ...expression, args };
}

/** Puts each column's definition in the place of its attribute. */
export function inline(expression: Expression, columns: readonly Named[]): Expression {
  return rewrite(expression, (node) =>
    node.kind === 'attribute' ? columns.find(({ attribute }) => attribute.id === node.id)?.value : undefined,
  );
}

/** Turns attributes into positions in a batch that has the columns `input`, and subqueries into their values. */
export function bind(expression: Expression, input: readonly Attribute[]): Expression {
  return rewrite(expression, (node) => {
    if (node.kind === 'subquery') return literal(node.subquery.value ?? null, node.type);
    const index = node.kind === 'attribute' ? input.findIndex(({ id }) => id === node.id) : -1;
    return index < 0 ? undefined : { kind: 'input', index, type: node.type };
  });
}

/** The columns that an expression reads, once for each use. */
export function references(expression: Expression): Attribute[] {
  if (expression.kind === 'attribute') return [expression];
  const found = argumentsOf(expression).flatMap(references);
  return expression.kind === 'lambda' ? found.filter((a) => !includes(expression.parameters, a)) : found;
}

export function includes(attributes: readonly Attribute[], { id }: Attribute): boolean {
  return attributes.some((attribute) => attribute.id === id);
}

export function readsOnly(expression: Expression, attributes: readonly Attribute[]): boolean {
  return references(expression).every((attribute) => includes(attributes, attribute));
}

export function aggregatesIn(expression: Expression): AggregateCall[] {
  return expression.kind === 'aggregate' ? [expression] : argumentsOf(expression).flatMap(aggregatesIn);
}

export const hasAggregate = (expression: Expression): boolean => aggregatesIn(expression).length > 0;

const sizes = new WeakMap<Expression, number>();

/** Counts nodes as if no subtree were shared, in time that is linear even when many are. */
export function sizeOf(expression: Expression): number {
  const size = sizes.get(expression) ?? argumentsOf(expression).reduce((sum, arg) => sum + sizeOf(arg), 1);
  sizes.set(expression, size);
  return size;
}

function identityOfValue(value: Value): string {
  if (typeof value === 'object' && value !== null) return `[${value.map(identityOfValue).join()}]`;
  return typeof value === 'string' ? JSON.stringify(value) : Object.is(value, -0) ? '-0' : String(value);
}

/** A text that two expressions share only if they compute the same thing. */
export function identityOf(node: Expression): string {
  if (node.kind === 'attribute') return `#${node.id}`;
  if (node.kind === 'subquery') return `subquery#${node.subquery.id}`;
  const type = typeName(node.type);
  if (node.kind === 'input') return `$${node.index}:${type}`;
  if (node.kind === 'literal') return `${identityOfValue(node.value)}:${type}`;
  const parts = [...(node.kind === 'lambda' ? node.parameters : []), ...node.args].map(identityOf);
  const flags = node.kind === 'aggregate' ? [node.distinct, node.filtered === true].join() : '';
  return `${node.name} ${flags}(${parts.join()}):${type}`;
}

export const equivalent = (a: Expression, b: Expression): boolean => identityOf(a) === identityOf(b);

export function withoutDuplicates<T extends Expression>(expressions: readonly T[]): T[] {
  return [...new Map(expressions.map((expression) => [identityOf(expression), expression])).values()];
}

export function conjuncts(condition: Expression | undefined): Expression[] {
  if (condition?.kind === 'call' && condition.name === 'and') return condition.args.flatMap(conjuncts);
  return condition ? [condition] : [];
}

/** The tree is balanced, so that its depth stays small however many conditions a plan gathers. */
export function conjunction(conditions: readonly Expression[]): Expression | undefined {
  if (conditions.length <= 1) return conditions[0];
  const half = Math.ceil(conditions.length / 2);
  return call('and', BOOLEAN, conjunction(conditions.slice(0, half))!, conjunction(conditions.slice(half))!);
}
