/**
 * Rewrites an aggregate with DISTINCT as two. The first groups by the distinct arguments as well, which
 * removes their duplicates, and folds the ordinary aggregates. The second merges those and computes the rest.
 *
 * If the DISTINCT calls differ in their arguments or have filters, each row is first expanded as Spark
 * does it: one copy for the ordinary aggregates and one for each set of arguments, told apart by `gid`.
 */
import { BOOLEAN, INT } from '../../../data-type.js';
import { finish, type Fold, foldsOf, mergeOf } from '../../../expressions/aggregates/calls.js';
import { operandsOf } from '../../../expressions/aggregates/definition.js';
import { AGGREGATES, foldCall } from '../../../expressions/aggregates/functions.js';
import { isConstant } from '../../../expressions/constant.js';
import {
  type AggregateCall,
  aggregatesIn,
  type Attribute,
  attributesOf,
  call,
  conjunction,
  equivalent,
  type Expression,
  identityOf,
  includes,
  literal,
  type Named,
  newAttribute,
  passThrough,
  rewrite,
  valuesOf,
  withoutDuplicates,
} from '../../../expressions/expression.js';
import { type Logical, type LogicalPlan, named, outputOf, project, transformUp } from '../../plan.js';

type Aggregate = Logical<'aggregate'>;

export function splitDistinct(root: LogicalPlan): LogicalPlan {
  return transformUp(root, (plan) => {
    if (plan.kind !== 'aggregate') return plan;
    const needed = mapCalls(plan, (aggregate) =>
      AGGREGATES.get(aggregate.name)?.ignoresDuplicates ? { ...aggregate, distinct: false } : aggregate,
    );
    const distinct = callsOf(needed).filter((aggregate) => aggregate.distinct);
    if (distinct.length === 0) return needed;
    const isUniform = distinct.every(
      (aggregate) => !aggregate.filtered && setOf(aggregate) === setOf(distinct[0]!),
    );
    return isUniform ? splitUniform(needed, distinct[0]!) : splitExpanded(needed, distinct);
  });
}

const callsOf = ({ columns }: Aggregate): AggregateCall[] =>
  withoutDuplicates(valuesOf(columns).flatMap(aggregatesIn));

/** Equal calls are changed once. */
function mapCalls(plan: Aggregate, change: (aggregate: AggregateCall) => Expression): Aggregate {
  const changed = new Map(callsOf(plan).map((aggregate) => [identityOf(aggregate), change(aggregate)]));
  const replace = (node: Expression): Expression | undefined =>
    node.kind === 'aggregate' ? changed.get(identityOf(node)) : undefined;
  return {
    ...plan,
    columns: plan.columns.map((column) => ({ ...column, value: rewrite(column.value, replace) })),
  };
}

/** The arguments whose duplicates must be removed. A constant is included only if it is the first argument. */
function distinctArguments(aggregate: AggregateCall): Expression[] {
  return withoutDuplicates(operandsOf(aggregate).args.filter((arg, i) => i === 0 || !isConstant(arg)));
}

const setOf = (aggregate: AggregateCall): string =>
  distinctArguments(aggregate).map(identityOf).sort().join();

/** The call over values that are already distinct. */
function overDistinct(
  aggregate: AggregateCall,
  values: readonly Named[],
  filter?: Expression,
): AggregateCall {
  const args = operandsOf(aggregate).args.map((arg, i) =>
    i > 0 && isConstant(arg) ? arg : values.find(({ value }) => equivalent(value, arg))!.attribute,
  );
  return {
    ...aggregate,
    distinct: false,
    args: filter ? [...args, filter] : args,
    filtered: filter !== undefined,
  };
}

/** Adds a fold to the first aggregate's columns, and returns its attribute. */
function foldInto(partials: Named[], fold: Fold): Attribute {
  const partial = named(fold.name, foldCall(fold));
  partials.push(partial);
  return partial.attribute;
}

function merged(aggregate: AggregateCall, partialOf: (fold: Fold) => Attribute): Expression {
  const folded = foldsOf(aggregate).map((fold) =>
    foldCall({ name: mergeOf(fold.name), input: partialOf(fold) }),
  );
  return finish(aggregate, folded);
}

function firstStep(child: LogicalPlan, keys: readonly Attribute[], partials: readonly Named[]): LogicalPlan {
  return { kind: 'aggregate', child, keys, columns: [...keys.map(passThrough), ...partials] };
}

function splitUniform(plan: Aggregate, example: AggregateCall): LogicalPlan {
  const values = distinctArguments(example).map((arg) =>
    arg.kind === 'attribute' ? passThrough(arg) : named('_distinctexpression', arg),
  );
  const partials: Named[] = [];
  const second = mapCalls(plan, (aggregate) =>
    aggregate.distinct
      ? overDistinct(aggregate, values)
      : merged(aggregate, (fold) => foldInto(partials, fold)),
  );
  const input = outputOf(plan.child);
  const computed = values.filter(({ attribute }) => !includes(input, attribute));
  const child =
    computed.length > 0 ? project(plan.child, [...input.map(passThrough), ...computed]) : plan.child;
  return {
    ...second,
    child: firstStep(child, withoutDuplicates([...plan.keys, ...attributesOf(values)]), partials),
  };
}

function splitExpanded(plan: Aggregate, distinct: readonly AggregateCall[]): LogicalPlan {
  const sets = [...new Set(distinct.map(setOf))];
  const gidOf = (aggregate: AggregateCall): number =>
    aggregate.distinct ? sets.indexOf(setOf(aggregate)) + 1 : 0;
  const gid = newAttribute('gid', INT, false);

  /** A column of the Expand node that is NULL except in the copies `gids`. */
  const sparse = (value: Expression, gids: readonly number[]): Named & { gids: readonly number[] } => ({
    value,
    gids,
    attribute: newAttribute(value.kind === 'attribute' ? value.name : '_expandedexpression', value.type),
  });
  const values = withoutDuplicates(distinct.flatMap(distinctArguments)).map((arg) =>
    sparse(
      arg,
      distinct.filter((user) => distinctArguments(user).some((other) => equivalent(other, arg))).map(gidOf),
    ),
  );
  const inputs: typeof values = [];
  const partials: Named[] = [];

  const second = mapCalls(plan, (aggregate) => {
    const partialOf = ({ name, input }: Fold): Attribute => {
      inputs.push(sparse(input, [gidOf(aggregate)]));
      return foldInto(partials, { name, input: inputs.at(-1)!.attribute });
    };
    if (!aggregate.distinct) return merged(aggregate, partialOf);
    // A value counts if any of its rows passed the filter.
    const { filter } = operandsOf(aggregate);
    const passed = filter ? [partialOf({ name: 'max', input: filter })] : [];
    return overDistinct(
      aggregate,
      values,
      conjunction([call('=', BOOLEAN, gid, literal(gidOf(aggregate), INT)), ...passed]),
    );
  });

  const projections = [...new Set(callsOf(plan).map(gidOf))]
    .sort((a, b) => a - b)
    .map((copy) => {
      const cell = ({ value, gids }: (typeof values)[number]): Expression =>
        gids.includes(copy) ? value : literal(null, value.type);
      return [...plan.keys, ...values.map(cell), literal(copy, INT), ...inputs.map(cell)];
    });
  const keys = [...plan.keys, ...attributesOf(values), gid];
  const columns = [...keys, ...attributesOf(inputs)];
  return {
    ...second,
    child: firstStep({ kind: 'expand', child: plan.child, projections, columns }, keys, partials),
  };
}
