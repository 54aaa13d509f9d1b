/** Resolves names to attributes and infers the types of calls, adding the casts that Spark would add. */
import { SqlError } from '../../../spark/sql/sql-error.js';
import { BIGINT, BOOLEAN, decimalOf, isDatetime, isIntegral, typeName } from '../../data-type.js';
import { castTitle, nameTitle } from '../../expressions/column-names.js';
import { display, titled } from '../../expressions/display.js';
import {
  call,
  castTo,
  type Expression,
  hasAggregate,
  literal,
  sizeOf,
} from '../../expressions/expression.js';
import { canCast } from '../../expressions/functions/cast.js';
import { evaluateConstant } from '../../expressions/kernel/kernel.js';
import { isUserFunction, userCall } from '../../expressions/user-function.js';
import { callSyntax, type Syntax, type SyntaxOf } from '../../sql/ast.js';
import { SIMPLE_TYPES } from '../../sql/parse-type.js';
import { datetimeNamed } from '../../values/datetime/clock.js';
import { textReader } from '../../values/from-text.js';
import {
  type Field,
  insideAggregate,
  isContextualFunction,
  type Scope,
  scopeOf,
  UnknownColumn,
} from '../names/scope.js';
import { isAggregateFunction, resolveAggregate } from './resolve-aggregate.js';
import { resolveCall } from './resolve-call.js';

/** BETWEEN and CASE repeat their operand, so a short text can expand to a huge expression. */
const MAX_EXPRESSION_SIZE = 20_000;

export function resolveExpression(root: Syntax, scope: Scope): Expression {
  const resolved = new Map<Syntax, Expression>();
  const resolve = (syntax: Syntax): Expression => {
    const expression = resolved.get(syntax) ?? resolveNode(syntax, resolve, scope);
    if (sizeOf(expression) > MAX_EXPRESSION_SIZE)
      throw new SqlError(`The expression has more than ${MAX_EXPRESSION_SIZE} terms`, syntax.position);
    resolved.set(syntax, expression);
    return expression;
  };
  return resolve(root);
}

/** For the clauses that see one row at a time. */
export function resolveScalar(syntax: Syntax, fields: readonly Field[], clause: string): Expression {
  const expression = resolveExpression(syntax, scopeOf(fields, clause));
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

function resolveNode(syntax: Syntax, resolve: (syntax: Syntax) => Expression, scope: Scope): Expression {
  switch (syntax.kind) {
    case 'literal':
      return resolveLiteral(syntax);
    case 'name':
      return resolveName(syntax, scope);
    case 'subquery':
    case 'window':
      return scope.contextual(syntax, scope);
    case 'star':
      throw new SqlError('* is allowed only in a select list and in count(*)', syntax.position);
    case 'lambda':
      throw new SqlError(
        'A lambda is allowed only as the argument of a function such as transform',
        syntax.position,
      );
    case 'cast': {
      const operand = resolve(syntax.operand);
      return titled(resolveCast(syntax, operand), () => castTitle(syntax, operand));
    }
    case 'call': {
      if (isContextualFunction(syntax.name)) return scope.contextual(syntax, scope);
      if (isAggregateFunction(syntax.name))
        return resolveAggregate(syntax, (argument) => resolveAggregated(argument, scope));
      if (isUserFunction(syntax.name)) return userCall(syntax.name, syntax.args.map(resolve));
      const cast = asCast(syntax);
      if (!cast)
        return resolveCall(
          syntax,
          (part, inner) => (inner ? resolveExpression(part, inner) : resolve(part)),
          scope,
        );
      const operand = resolve(cast.operand);
      return titled(resolveCast(cast, operand), () => display(operand, 'name'));
    }
  }
}

/** A script is parsed before its SET statements run, so a TIMESTAMP or a 'today' is text until its zone is known. */
function resolveLiteral({ value, type }: SyntaxOf<'literal'>): Expression {
  if (!isDatetime(type) || typeof value !== 'string') return literal(value, type);
  return literal(datetimeNamed(value, type) ?? textReader(type)(value)!, type);
}

/** CURRENT_DATE and CURRENT_TIMESTAMP need no parentheses, unless a column has that name. */
function resolveName(syntax: SyntaxOf<'name'>, scope: Scope): Expression {
  try {
    const value = scope.column(syntax);
    return titled(value, () => nameTitle(syntax.parts, value));
  } catch (error) {
    const name = syntax.parts.join('.').toLowerCase();
    if (!(error instanceof UnknownColumn && /^current_(date|timestamp)$/.test(name))) throw error;
    return resolveExpression(callSyntax(name, syntax.position), scope);
  }
}

function resolveAggregated(syntax: Syntax, scope: Scope): Expression {
  const argument = resolveExpression(syntax, insideAggregate(scope));
  if (!hasAggregate(argument)) return argument;
  throw new SqlError('An aggregate function cannot contain another', syntax.position);
}

/** `int(x)` is `CAST(x AS INT)`. */
function asCast({
  name,
  args: [operand, ...extra],
  position,
}: SyntaxOf<'call'>): SyntaxOf<'cast'> | undefined {
  const type = name === 'decimal' ? decimalOf(10, 0) : SIMPLE_TYPES.get(name.toUpperCase());
  return type && operand && extra.length === 0 ? { kind: 'cast', operand, type, position } : undefined;
}

function resolveCast(syntax: SyntaxOf<'cast'>, operand: Expression): Expression {
  const { type, position } = syntax;
  if (!canCast(operand.type, type))
    throw new SqlError(`Cannot cast ${typeName(operand.type)} to ${typeName(type)}`, position);
  if (syntax.isLenient) return call('try_cast', type, operand);
  // In decimal arithmetic, an integer literal has only the digits that it needs, while a cast literal has all the
  // digits of its type. So the cast is kept.
  return operand.kind === 'literal' && isIntegral(type) ? call('cast', type, operand) : castTo(type, operand);
}
