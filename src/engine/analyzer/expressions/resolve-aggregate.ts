/** A call of an aggregate function, in a group or over a window. */
import { SqlError } from '../../../spark/sql/sql-error.js';
import { BOOLEAN, INT, typeName } from '../../data-type.js';
import { AGGREGATES } from '../../expressions/aggregates/functions.js';
import { type AggregateCall, type Expression, literal } from '../../expressions/expression.js';
import { isDeterministic } from '../../expressions/functions/catalog.js';
import type { Syntax, SyntaxOf } from '../../sql/ast.js';
import { unsupported } from '../../unsupported.js';

export const isAggregateFunction = (name: string): boolean => AGGREGATES.has(name);

/** `resolve` resolves the arguments and the FILTER condition, and refuses what is not allowed in them. */
export function resolveAggregate(
  syntax: SyntaxOf<'call'>,
  resolve: (syntax: Syntax) => Expression,
): AggregateCall {
  const { name, position, filter, ignoreNulls, distinct = false } = syntax;
  const definition = AGGREGATES.get(name)!;
  if (ignoreNulls && !definition.maySkipNulls)
    throw new SqlError(`${name} does not take IGNORE NULLS`, position);
  if (name === 'percentile' && syntax.args.length === 3)
    throw unsupported('a frequency in percentile', position);

  const written = syntax.args.map((arg) => {
    if (name !== 'count' || arg.kind !== 'star') return resolve(arg);
    if (distinct || arg.path.length > 0 || syntax.args.length > 1)
      throw unsupported('this use of * in count; name the columns', arg.position);
    return literal(1, INT);
  });
  if (!written.every(isDeterministic))
    throw new SqlError('The arguments of an aggregate function must not be random', position);
  if (['median', 'percentile'].includes(name) && written[0]?.type.kind === 'interval')
    throw unsupported(`${name} of intervals`, position);

  const resolved = definition.resolve(
    ignoreNulls ? [...written.slice(0, 1), literal(true, BOOLEAN)] : written,
  );
  if (!resolved) {
    const hint = name === 'percentile' ? '; it takes a number and constant fractions from 0 to 1' : '';
    throw new SqlError(
      `Cannot apply ${name} to (${written.map(({ type }) => typeName(type)).join(', ')})${hint}`,
      position,
    );
  }
  const aggregate: AggregateCall = { kind: 'aggregate', name, distinct, ...resolved };
  if (!filter) return aggregate;

  const condition = resolve(filter);
  if (condition.type.kind !== 'boolean' || !isDeterministic(condition))
    throw new SqlError(
      'The FILTER of an aggregate function must be a boolean that is not random',
      filter.position,
    );
  return { ...aggregate, args: [...aggregate.args, condition], filtered: true };
}
