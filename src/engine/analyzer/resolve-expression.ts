/** Gives names their attributes and calls their types, with the casts that Spark would add. */
import { BIGINT, BOOLEAN, INT, isIntegral, typeName } from '../data-type.js';
import { AGGREGATES } from '../expressions/aggregates.js';
import {
  castTo,
  type Expression,
  hasAggregate,
  literal,
  newAttribute,
  sizeOf,
} from '../expressions/expression.js';
import { HIGHER_ORDER } from '../expressions/functions/arrays.js';
import { canCast } from '../expressions/functions/cast.js';
import { FUNCTIONS } from '../expressions/functions/catalog.js';
import { evaluateConstant } from '../expressions/kernel.js';
import type { Syntax } from '../sql/ast.js';
import { SqlError, unsupported } from '../sql-error.js';
import { type Field, fieldOf, findField, type Name, requireField } from './scope.js';

export type Lookup = (name: Name) => Expression;
type CallSyntax = Extract<Syntax, { kind: 'call' }>;

/** BETWEEN and CASE repeat their operand, so a short text can stand for a vast expression. */
const MAX_EXPRESSION_SIZE = 20_000;

export function lookupIn(fields: readonly Field[]): Lookup {
  return (name) => requireField(fields, name).attribute;
}

export function resolveExpression(root: Syntax, lookup: Lookup): Expression {
  const resolved = new Map<Syntax, Expression>();
  const resolve = (syntax: Syntax): Expression => {
    const expression = resolved.get(syntax) ?? resolveNode(syntax, resolve, lookup);
    if (sizeOf(expression) > MAX_EXPRESSION_SIZE)
      throw new SqlError(`The expression has more than ${MAX_EXPRESSION_SIZE} terms`, syntax.position);
    resolved.set(syntax, expression);
    return expression;
  };
  return resolve(root);
}

/** For the clauses that see one row at a time. */
export function resolveScalar(syntax: Syntax, fields: readonly Field[], clause: string): Expression {
  const expression = resolveExpression(syntax, lookupIn(fields));
  if (hasAggregate(expression))
    throw new SqlError(`An aggregate function is not allowed in ${clause}`, syntax.position);
  return expression;
}

export function asCondition(expression: Expression, { position }: Syntax): Expression {
  if (expression.type.kind === 'boolean' || expression.type.kind === 'void')
    return castTo(BOOLEAN, expression);
  throw new SqlError(`A condition must be a boolean, not ${typeName(expression.type)}`, position);
}

export function resolveInteger(syntax: Syntax, clause: string): bigint {
  const expression = resolveScalar(syntax, [], clause);
  const value = isIntegral(expression.type) ? evaluateConstant(castTo(BIGINT, expression)) : null;
  if (typeof value !== 'bigint') throw new SqlError(`${clause} needs a constant integer`, syntax.position);
  return value;
}

function resolveNode(syntax: Syntax, resolve: (syntax: Syntax) => Expression, lookup: Lookup): Expression {
  switch (syntax.kind) {
    case 'literal':
      return literal(syntax.value, syntax.type);
    case 'name':
      return lookup(syntax);
    case 'star':
      throw new SqlError('* is allowed only in a select list and in count(*)', syntax.position);
    case 'lambda':
      throw new SqlError(
        'A lambda is allowed only as the argument of a function such as transform',
        syntax.position,
      );
    case 'cast': {
      const operand = resolve(syntax.operand);
      if (canCast(operand.type, syntax.type)) return castTo(syntax.type, operand);
      throw new SqlError(
        `Cannot cast ${typeName(operand.type)} to ${typeName(syntax.type)}`,
        syntax.position,
      );
    }
    case 'call': {
      if (AGGREGATES.has(syntax.name)) return resolveAggregate(syntax, lookup);
      if (!FUNCTIONS.has(syntax.name)) throw unsupported(`the function ${syntax.name}`, syntax.position);
      if (syntax.distinct) throw new SqlError(`${syntax.name} does not take DISTINCT`, syntax.position);
      return resolveCall(
        syntax,
        HIGHER_ORDER.has(syntax.name)
          ? resolveLambdaArguments(syntax, resolve, lookup)
          : syntax.args.map(resolve),
      );
    }
  }
}

function mismatch({ name, position }: CallSyntax, args: readonly Expression[]): SqlError {
  return new SqlError(
    `Cannot apply ${name} to (${args.map(({ type }) => typeName(type)).join(', ')})`,
    position,
  );
}

function resolveCall(syntax: CallSyntax, args: readonly Expression[]): Expression {
  const { name } = syntax;
  const signature = FUNCTIONS.get(name)!.resolve(args.map(({ type }) => type));
  if (!signature) throw mismatch(syntax, args);
  return {
    kind: 'call',
    name,
    type: signature.returns,
    args: args.map((arg, i) => castTo(signature.parameters[i]!, arg)),
  };
}

function resolveAggregate(syntax: CallSyntax, lookup: Lookup): Expression {
  const resolve = (arg: Syntax): Expression =>
    resolveExpression(arg, (name) => lookup({ ...name, isAggregated: true }));
  const { name, position, distinct = false } = syntax;
  if (name === 'count' && syntax.args.length > 1) throw unsupported('count of several columns', position);
  const countsRows = (arg: Syntax): boolean =>
    name === 'count' && !distinct && arg.kind === 'star' && !arg.qualifier;
  const args = syntax.args.map((arg) => (countsRows(arg) ? literal(1, INT) : resolve(arg)));
  if (args.some(hasAggregate)) throw new SqlError('An aggregate function cannot contain another', position);
  const type = args.length === 1 ? AGGREGATES.get(name)!.returns(args[0]!.type) : undefined;
  if (!type) throw mismatch(syntax, args);
  return { kind: 'aggregate', name, args, type, distinct };
}

function resolveLambdaArguments(
  syntax: CallSyntax,
  resolve: (syntax: Syntax) => Expression,
  outer: Lookup,
): Expression[] {
  const [first, lambda, ...extra] = syntax.args;
  const array = first && resolve(first);
  if (
    array?.type.kind !== 'array' ||
    lambda?.kind !== 'lambda' ||
    lambda.parameters.length > 2 ||
    extra.length > 0
  )
    throw new SqlError(
      `${syntax.name} takes an array and a lambda of one or two parameters`,
      syntax.position,
    );

  const types = [array.type.element, INT];
  const parameters = lambda.parameters.map((name, i) => newAttribute(name, types[i]!));
  const body = resolveExpression(
    lambda.body,
    (name) => findField(parameters.map(fieldOf), name)?.attribute ?? outer(name),
  );
  if (hasAggregate(body)) throw unsupported('an aggregate function inside a lambda', lambda.position);
  return [array, { kind: 'lambda', name: 'lambda', parameters, args: [body], type: body.type }];
}
