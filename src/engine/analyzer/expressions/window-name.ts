/** The name that Spark gives a window function's column if the query gives none. */
import { display } from '../../expressions/display.js';
import type { Expression, SortKey } from '../../expressions/expression.js';
import type { Bound, WindowFunction } from '../../expressions/window.js';
import type { FrameEnd, FrameSpec } from '../../sql/ast.js';
import { resolveScalar } from './resolve-expression.js';

const text = (expression: Expression): string => display(expression, 'name');

export function windowName(
  { call, frame }: WindowFunction,
  partitionBy: readonly Expression[],
  order: readonly SortKey[],
  written?: FrameSpec,
): string {
  const name = call.name.endsWith('rank') ? call.name.toUpperCase() : call.name;
  const applied = call.kind === 'aggregate' ? text(call) : `${name}(${call.args.map(text).join(', ')})`;
  const keys = order.map(
    ({ value, descending, nullsFirst }) =>
      `${text(value)} ${descending ? 'DESC' : 'ASC'} NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`,
  );
  const [start, end] = [
    boundText(frame.start, 'PRECEDING', written?.start),
    boundText(frame.end, 'FOLLOWING', written?.end),
  ];
  const clauses = clause('PARTITION BY', partitionBy.map(text)) + clause('ORDER BY', keys);
  return `${applied} OVER (${clauses}${frame.unit.toUpperCase()} BETWEEN ${start} AND ${end})`;
}

function clause(words: string, items: readonly string[]): string {
  return items.length > 0 ? `${words} ${items.join(', ')} ` : '';
}

function boundText(bound: Bound, side: string, written?: FrameEnd): string {
  if (typeof written === 'object' && written.offset)
    return `${text(resolveScalar(written.offset, [], 'a frame'))} ${written.preceding ? 'PRECEDING' : 'FOLLOWING'}`;
  if (typeof bound === 'object' && 'rows' in bound) return `${bound.rows} FOLLOWING`;
  return bound === 'current' ? 'CURRENT ROW' : `UNBOUNDED ${side}`;
}
