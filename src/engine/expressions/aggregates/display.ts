import type { AggregateCall, Expression } from '../expression.js';
import { operandsOf } from './definition.js';

const PICKERS = ['first', 'first_value', 'last', 'last_value', 'any_value'];

/**
 * An aggregate call as Spark prints it: with percentile's frequency of 1, and without saying whether `first` skips
 * NULLs.
 */
export function displayAggregate(aggregate: AggregateCall, show: (node: Expression) => string): string {
  const { name, distinct } = aggregate;
  const { args, filter } = operandsOf(aggregate);
  const shown = (PICKERS.includes(name) ? args.slice(0, 1) : args).map(show);
  if (name === 'percentile') shown.push('1');
  return `${name === 'array_agg' ? 'collect_list' : name}(${distinct ? 'DISTINCT ' : ''}${shown.join(', ')})${filter ? ` FILTER (WHERE ${show(filter)})` : ''}`;
}
