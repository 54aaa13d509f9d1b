/** The functions that exist only over a window. All of them need its ORDER BY. */
import { type Position, SqlError } from '../../spark/sql/sql-error.js';
import { commonType, type DataType, DOUBLE, INT, isIntegral, typeName, VOID } from '../data-type.js';
import { constantValue } from './constant.js';
import { castTo, type Expression, literal } from './expression.js';
import type { AnalyticCall, Frame } from './window.js';

export interface Analytic {
  readonly call: AnalyticCall;
  /** The only frame that the function supports. Absent if it supports any frame. */
  readonly frame?: Frame;
}

/** Returns undefined if the function does not take such arguments. */
type Resolver = (
  args: readonly Expression[],
) => (Pick<AnalyticCall, 'args' | 'type'> & { frame?: Frame }) | undefined;

const RUNNING: Frame = { unit: 'rows', start: 'unbounded', end: 'current' };

function constantInt(value: Expression | undefined): number | undefined {
  if (!value || !isIntegral(value.type)) return undefined;
  return (constantValue(castTo(INT, value)) as number | null | undefined) ?? undefined;
}

function ranking(type: DataType, frame = RUNNING): Resolver {
  return (args) => (args.length === 0 ? { args, type, frame } : undefined);
}

function shifting(direction: -1 | 1): Resolver {
  return ([value, distance = literal(1, INT), fallback = literal(null, VOID), ...extra]) => {
    const rows = constantInt(distance);
    if (!value || rows === undefined || extra.length > 0 || !commonType([value.type, fallback.type]))
      return undefined;
    const bound = { rows: direction * rows };
    return {
      args: [value, literal(rows, INT), castTo(value.type, fallback)],
      type: value.type,
      frame: { unit: 'rows', start: bound, end: bound },
    };
  };
}

const ANALYTICS = new Map<string, readonly [takes: string, Resolver]>(
  Object.entries({
    row_number: ['no arguments', ranking(INT)],
    rank: ['no arguments', ranking(INT)],
    dense_rank: ['no arguments', ranking(INT)],
    percent_rank: ['no arguments', ranking(DOUBLE)],
    cume_dist: ['no arguments', ranking(DOUBLE, { ...RUNNING, unit: 'range' })],
    lag: ['a value, a constant offset and a default', shifting(-1)],
    lead: ['a value, a constant offset and a default', shifting(1)],
    ntile: [
      'a positive constant',
      ([buckets = literal(1, INT), ...extra]) => {
        const count = constantInt(buckets) ?? 0;
        return count > 0 && extra.length === 0
          ? { args: [literal(count, INT)], type: INT, frame: RUNNING }
          : undefined;
      },
    ],
    nth_value: [
      'a value and a positive constant',
      ([value, place, ...extra]) => {
        const n = constantInt(place) ?? 0;
        return value && n > 0 && extra.length === 0
          ? { args: [value, literal(n, INT)], type: value.type }
          : undefined;
      },
    ],
  }),
);

const SKIP_NULLS = ['lag', 'lead', 'nth_value'];

export const isAnalytic = (name: string): boolean => ANALYTICS.has(name);

export function resolveAnalytic(
  name: string,
  args: readonly Expression[],
  ignoreNulls = false,
  position?: Position,
): Analytic | undefined {
  const definition = ANALYTICS.get(name);
  if (!definition) return undefined;
  if (ignoreNulls && !SKIP_NULLS.includes(name))
    throw new SqlError(`${name} does not take IGNORE NULLS`, position);
  const [takes, resolve] = definition;
  const resolved = resolve(args);
  if (!resolved)
    throw new SqlError(
      `${name} takes ${takes}, not (${args.map(({ type }) => typeName(type)).join(', ')})`,
      position,
    );
  const { frame, ...typed } = resolved;
  return { call: { kind: 'analytic', name, ignoreNulls, ...typed }, frame };
}
