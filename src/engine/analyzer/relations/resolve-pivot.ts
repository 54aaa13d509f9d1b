/**
 * PIVOT as two aggregates. The first also groups by the pivot columns. The second does not, and gathers the results
 * for each pivot value.
 */
import { SqlError } from '../../../spark/sql/sql-error.js';
import { BOOLEAN, isNumeric } from '../../data-type.js';
import { display } from '../../expressions/display.js';
import {
  call,
  castTo,
  conjunction,
  type Expression,
  hasAggregate,
  includes,
  passThrough,
  references,
  rewrite,
} from '../../expressions/expression.js';
import { canCast, toText } from '../../expressions/functions/cast.js';
import { evaluateConstant } from '../../expressions/kernel/kernel.js';
import { orResultOfNoRows } from '../../logical/decorrelate/per-key.js';
import { type LogicalPlan, named } from '../../logical/plan.js';
import type { SelectItem, SourceOf } from '../../sql/ast.js';
import { ClauseResolver } from '../clauses/clause-resolver.js';
import { resolveScalar } from '../expressions/resolve-expression.js';
import type { Environment } from '../names/environment.js';
import { fieldOf, type Relation, visibleFields } from '../names/scope.js';
import { group } from './resolve-grouping.js';

export function resolvePivot(pivot: SourceOf<'pivot'>, input: Relation, environment: Environment): Relation {
  const resolver = new ClauseResolver(input.fields, environment);
  const pivots = pivot.columns.map((column) => resolveScalar(column, input.fields, 'PIVOT'));
  const aggregates = pivot.aggregates.map(({ value: syntax }) => {
    const value = resolver.resolve(syntax);
    if (hasAggregate(value)) return value;
    throw new SqlError('PIVOT needs an aggregate function', syntax.position);
  });
  const used = [...pivots, ...aggregates].flatMap(references);
  const others = visibleFields(input.fields, undefined).filter(({ attribute }) => !includes(used, attribute));
  const keys = others.map(({ attribute }) => attribute);
  const { plan: groups, translate } = group(
    input.plan,
    { keys: [...keys, ...pivots] },
    aggregates,
    resolver,
    pivot.position,
  );

  // For a missing pivot value, Spark gives NULL if all results are numbers, and otherwise the aggregates of an empty
  // input.
  const padsWithNull = aggregates.every(({ type }) => isNumeric(type) || type.kind === 'boolean');
  const columns = pivot.values.flatMap((item) => {
    const { label, matches } = resolveValue(item, pivots);
    const pick = (value: Expression): Expression => {
      const { type } = value;
      return {
        kind: 'aggregate',
        name: 'max',
        args: [call('case', type, matches, value)],
        type,
        distinct: false,
      };
    };
    const pickCall = (node: Expression): Expression | undefined =>
      node.kind === 'aggregate' ? orResultOfNoRows(node, pick(translate(node))) : undefined;
    return aggregates.map((aggregate, i) => {
      const suffix = pivot.aggregates[i]!.aliases?.[0] ?? display(aggregate, 'name');
      const value = padsWithNull ? pick(translate(aggregate)) : rewrite(aggregate, pickCall);
      return named(aggregates.length > 1 ? `${label}_${suffix}` : label, value);
    });
  });
  const plan: LogicalPlan = {
    kind: 'aggregate',
    child: groups,
    keys,
    columns: [...keys.map(passThrough), ...columns],
  };
  return { plan, fields: [...others, ...columns.map(({ attribute }) => fieldOf(attribute))] };
}

function resolveValue(
  { value: syntax, aliases }: SelectItem,
  pivots: readonly Expression[],
): { label: string; matches: Expression } {
  const parts =
    pivots.length > 1 && syntax.kind === 'call' && syntax.name === 'struct' ? syntax.args : [syntax];
  const values = parts.map((part) => resolveScalar(part, [], 'PIVOT'));
  if (values.length !== pivots.length || !values.every(({ type }, i) => canCast(type, pivots[i]!.type)))
    throw new SqlError('This value does not have the type of the pivot column', syntax.position);
  const text = values.map((value) => toText(evaluateConstant(value), value.type)).join(', ');
  return {
    label: aliases?.[0] ?? (values.length > 1 ? `{${text}}` : text),
    matches: conjunction(
      pivots.map((column, i) => call('<=>', BOOLEAN, column, castTo(column.type, values[i]!))),
    )!,
  };
}
