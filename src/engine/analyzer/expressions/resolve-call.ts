/** A call of a scalar function: its lambdas, its stars, and the names of the members that it makes. */
import { at, SqlError } from '../../../spark/sql/sql-error.js';
import { arrayOf, type DataType, structOf } from '../../data-type.js';
import { callTitle, lambdaTitle, PARAMETER_TITLE } from '../../expressions/column-names.js';
import { titled } from '../../expressions/display.js';
import { type Expression, hasAggregate, lambdaOf, newAttribute } from '../../expressions/expression.js';
import { applyFunction, functionNamed } from '../../expressions/functions/apply.js';
import { isDeterministic } from '../../expressions/functions/catalog.js';
import { typesOf } from '../../expressions/functions/definition.js';
import type { Syntax, SyntaxOf } from '../../sql/ast.js';
import { unsupported } from '../../unsupported.js';
import { insideLambda, type Scope } from '../names/scope.js';

type CallSyntax = SyntaxOf<'call'>;

interface Argument {
  readonly value: Expression;
  /** The name that the argument would have as a member of a struct. */
  readonly name?: string;
}

/** Resolves a part of the call: in the call's own scope, or in another, as a lambda's body needs. */
type Resolve = (syntax: Syntax, scope?: Scope) => Expression;

export function resolveCall(syntax: CallSyntax, resolve: Resolve, scope: Scope): Expression {
  const { name, position } = syntax;
  if (!functionNamed(name)) throw unsupported(`the function ${name}`, position);
  if (syntax.distinct || syntax.filter || syntax.ignoreNulls)
    throw new SqlError(`${name} does not take DISTINCT, FILTER or IGNORE NULLS`, position);

  const resolved: Argument[] = [];
  for (const [i, arg] of syntax.args.entries()) {
    if (arg.kind === 'star') resolved.push(...scope.star(arg));
    else if (arg.kind === 'lambda')
      resolved.push({ value: resolveLambda(name, arg, resolved, scope, resolve) });
    else if (lambdaTypes(name, resolved, 1)) resolved.push({ value: lambdaOf([], resolve(arg)) });
    else
      resolved.push({
        value: resolve(arg),
        name: syntax.aliases?.[i] ?? memberName(arg) ?? (name === 'struct' ? `col${i + 1}` : undefined),
      });
  }
  const args = resolved.map(({ value }) => value);
  const call = at(position, () => applyWritten(name, args));
  const type = name === 'struct' || name === 'arrays_zip' ? withNames(call.type, resolved) : call.type;
  return titled({ ...call, type }, () => callTitle(syntax, args, type));
}

/** `a.b`, `a['b']` and `f(a).b` all end in the name b. */
function memberName(syntax: Syntax): string | undefined {
  if (syntax.kind === 'name') return syntax.parts.at(-1);
  const key = syntax.kind === 'call' && syntax.name === '[]' ? syntax.args[1] : undefined;
  return key?.kind === 'literal' && key.type.kind === 'string' ? (key.value as string) : undefined;
}

/** The optimizer handles BETWEEN best as two comparisons, but a random operand must be evaluated only once. */
function applyWritten(name: string, args: Expression[]): Expression {
  const [subject, low, high] = args;
  if (name !== 'between' || args.length !== 3 || !isDeterministic(subject!))
    return applyFunction(name, ...args);
  return applyFunction('and', applyFunction('>=', subject!, low!), applyFunction('<=', subject!, high!));
}

function withNames(type: DataType, args: readonly Argument[]): DataType {
  if (type.kind === 'array') return arrayOf(withNames(type.element, args));
  if (type.kind !== 'struct') return type;
  return structOf(type.members.map((member, i) => ({ ...member, name: args[i]!.name ?? member.name })));
}

/**
 * The parameter types of a lambda at this position, if the function takes one there. Any other expression at that
 * position is treated as a lambda that ignores its parameters.
 */
function lambdaTypes(
  name: string,
  before: readonly Argument[],
  count: number,
): readonly DataType[] | undefined {
  return functionNamed(name)!.lambda?.(typesOf(before.map(({ value }) => value)), count);
}

function resolveLambda(
  name: string,
  lambda: SyntaxOf<'lambda'>,
  before: readonly Argument[],
  outer: Scope,
  resolve: Resolve,
): Expression {
  const count = lambda.parameters.length;
  const types = lambdaTypes(name, before, count);
  if (types?.length !== count)
    throw new SqlError(
      `${name} does not take a lambda of ${count} parameters after these arguments`,
      lambda.position,
    );

  if (new Set(lambda.parameters.map((parameter) => parameter.toLowerCase())).size < count)
    throw new SqlError("A lambda's parameters need different names", lambda.position);

  const parameters = lambda.parameters.map((parameter, i) =>
    titled(newAttribute(parameter, types[i]!), () => PARAMETER_TITLE),
  );
  const body = resolve(lambda.body, insideLambda(outer, parameters));
  if (hasAggregate(body)) throw unsupported('an aggregate function inside a lambda', lambda.position);
  return titled(lambdaOf(parameters, body), () => lambdaTitle(body, count));
}
