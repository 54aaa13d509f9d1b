/** Each aggregate call as a few simple folds, which run before a shuffle and merge after it. */
import { type AggregateCall, call, type Expression } from '../expression.js';
import { type AggregateFunction, operandsOf } from './definition.js';
import type { Fold } from './folds.js';
import { AGGREGATES, bareFold } from './functions.js';

export { type Fold, type FoldName, foldType, mergeOf } from './folds.js';

const definitionOf = ({ name }: AggregateCall): AggregateFunction => AGGREGATES.get(name) ?? bareFold(name);

export function foldsOf(aggregate: AggregateCall): Fold[] {
  const { args, filter } = operandsOf(aggregate);
  // Every fold skips NULLs, so a row that fails the filter becomes NULL.
  return definitionOf(aggregate)
    .folds(...args)
    .map(({ name, input }) => ({ name, input: filter ? call('case', input.type, filter, input) : input }));
}

/** The call's result, from its merged folds. */
export function finish(aggregate: AggregateCall, folded: readonly Expression[]): Expression {
  return definitionOf(aggregate).finish(folded, aggregate);
}

/** Whether Spark keeps the call's state as an object, and so runs it in an ObjectHashAggregate. */
export const isObjectAggregate = (aggregate: AggregateCall): boolean =>
  definitionOf(aggregate).isObject ?? false;
