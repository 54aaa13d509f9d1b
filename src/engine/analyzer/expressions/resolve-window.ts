/** A call with OVER. */
import { isDeepStrictEqual } from 'node:util';
import { type Position, SqlError } from '../../../spark/sql/sql-error.js';
import { DOUBLE, isDatetime, isNumeric, MAX_PRECISION, sameType, typeName } from '../../data-type.js';
import {
  castTo,
  type Expression,
  newAttribute,
  type SortKey,
  valuesOf,
} from '../../expressions/expression.js';
import { applyFunction } from '../../expressions/functions/apply.js';
import { isNullable } from '../../expressions/functions/catalog.js';
import { evaluateConstant } from '../../expressions/kernel/kernel.js';
import { isAnalytic, resolveAnalytic } from '../../expressions/window-functions.js';
import type { Bound, Frame, WindowFunction } from '../../expressions/window.js';
import type { Windowing } from '../../logical/plan-expressions.js';
import type { FrameEnd, FrameSpec, Select, Syntax, SyntaxOf, WindowSpec } from '../../sql/ast.js';
import { sameName } from '../names/scope.js';
import { refuseMaps } from './refuse-maps.js';
import { isAggregateFunction, resolveAggregate } from './resolve-aggregate.js';
import { resolveInteger, resolveScalar } from './resolve-expression.js';
import { windowName } from './window-name.js';

type Resolve = (syntax: Syntax) => Expression;

export function resolveWindow(
  syntax: SyntaxOf<'window'>,
  definitions: Select['windows'],
  resolve: Resolve,
): Windowing {
  const { position } = syntax;
  const spec = findSpec(syntax.over, definitions ?? [], position);
  const partitionBy = spec.partitionBy.map(resolve);
  const order = spec.orderBy.map((item) => {
    const value = resolve(item.value);
    return { ...item, value: spec.frame?.unit === 'range' ? withHeadroom(value) : value };
  });
  refuseMaps([...partitionBy, ...valuesOf(order)], 'the keys of a window', position);
  const { call, frame: required } = resolveFunction(syntax.call, resolve);
  if (call.kind === 'analytic' && order.length === 0)
    throw new SqlError(`${call.name} needs a window with ORDER BY`, position);

  const written = spec.frame && resolveFrame(spec.frame, order);
  if (required && written && !isDeepStrictEqual(required, written))
    throw new SqlError(`${call.name} does not take this frame`, position);
  const frame = required ?? written ?? defaultFrame(order);
  const name = windowName({ call, frame }, partitionBy, order, required ? undefined : spec.frame);
  const nullable =
    call.kind === 'aggregate' ? isNullable(call) : ['lag', 'lead', 'nth_value'].includes(call.name);
  return {
    partitionBy,
    order,
    columns: [{ call, frame, attribute: newAttribute(name, call.type, nullable) }],
  };
}

/** The end of a frame has the type of its key, and may need more digits than any key has. */
function withHeadroom(key: Expression): Expression {
  const { type } = key;
  return type.kind === 'decimal'
    ? castTo({ ...type, precision: Math.min(MAX_PRECISION, type.precision + 1) }, key)
    : key;
}

function findSpec(
  window: WindowSpec | string,
  definitions: NonNullable<Select['windows']>,
  position: Position,
): WindowSpec {
  if (typeof window !== 'string') return window;
  const [found, ...others] = definitions.filter(({ name }) => sameName(name, window));
  if (!found || others.length > 0)
    throw new SqlError(`The WINDOW clause must define ${window} once`, position);
  return findSpec(
    found.window,
    definitions.filter((other) => other !== found),
    position,
  );
}

function resolveFunction(syntax: Syntax, resolve: Resolve): Pick<WindowFunction, 'call'> & { frame?: Frame } {
  const { position } = syntax;
  if (syntax.kind !== 'call' || !(isAnalytic(syntax.name) || isAggregateFunction(syntax.name)))
    throw new SqlError('OVER can follow only a window function or an aggregate function', position);
  const { name, args, distinct, filter, ignoreNulls } = syntax;
  if (distinct || filter) throw new SqlError('A window function takes neither DISTINCT nor FILTER', position);
  if (isAnalytic(name)) return resolveAnalytic(name, args.map(resolve), ignoreNulls, position)!;
  return { call: resolveAggregate(syntax, resolve) };
}

function defaultFrame(order: readonly SortKey[]): Frame {
  return order.length > 0
    ? { unit: 'range', start: 'unbounded', end: 'current' }
    : { unit: 'rows', start: 'unbounded', end: 'unbounded' };
}

function resolveFrame({ unit, start, end, position }: FrameSpec, order: readonly SortKey[]): Frame {
  const [from, to] = [placeOf(start), placeOf(end)];
  if (from > to || from === Infinity || to === -Infinity)
    throw new SqlError('The frame starts after it ends', position);
  if (from === -Infinity && to === Infinity) return { unit, start: 'unbounded', end: 'unbounded' };
  if (unit === 'range' && order.length === 0) throw new SqlError('A RANGE frame needs ORDER BY', position);

  const resolveBound = (bound: FrameEnd): Bound => {
    if (bound === 'current' || !bound.offset) return bound === 'current' ? bound : 'unbounded';
    if (unit === 'range') return { key: shiftedKey(order, bound.offset, bound.preceding) };
    return { rows: Number(resolveInteger(bound.offset, 'ROWS')) * (bound.preceding ? -1 : 1) };
  };
  return { unit, start: resolveBound(start), end: resolveBound(end) };
}

/** A number by which the two ends of a frame can be compared. */
function placeOf(bound: FrameEnd): number {
  if (bound === 'current') return 0;
  const sign = bound.preceding ? -1 : 1;
  if (!bound.offset) return sign * Infinity;
  const offset = resolveScalar(bound.offset, [], 'a frame');
  const value = evaluateConstant(isNumeric(offset.type) ? castTo(DOUBLE, offset) : offset);
  if (value === null) throw new SqlError('The end of a frame cannot be NULL', bound.offset.position);
  return sign * Number(value);
}

function shiftedKey(order: readonly SortKey[], syntax: Syntax, preceding: boolean): Expression {
  const [key, ...others] = order;
  if (!key || others.length > 0)
    throw new SqlError('A RANGE frame with an offset needs exactly one ORDER BY key', syntax.position);
  const { type } = key.value;
  const offset = resolveScalar(syntax, [], 'a frame');
  const operator = preceding === key.descending ? '+' : '-';
  if (isNumeric(type) && isNumeric(offset.type))
    return castTo(type, applyFunction(operator, key.value, castTo(type, offset)));
  const movesInTime =
    isDatetime(type) &&
    (offset.type.kind === 'interval' || (type.kind === 'date' && offset.type.kind === 'int'));
  const shifted = movesInTime ? applyFunction(operator, key.value, offset) : undefined;
  if (shifted && sameType(shifted.type, type)) return shifted;
  throw new SqlError(
    `A RANGE frame cannot move a ${typeName(type)} by a ${typeName(offset.type)}`,
    syntax.position,
  );
}
