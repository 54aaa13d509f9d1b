/** The scalar functions that turn merged folds into results. SQL cannot call them. */
import { SqlError } from '../../../spark/sql/sql-error.js';
import type { TypeOf } from '../../data-type.js';
import { checkedDecimal, divideHalfUp, parseScaled, rescale } from '../../values/decimal.js';
import type { Comoments, Moments } from '../aggregates/moments.js';
import type { FunctionTable, Implementation, ScalarFunction } from './definition.js';

/** Spark averages decimals as doubles when the result has at most this many digits. */
const MAX_DOUBLE_DIGITS = 15;

const step = (implement: NonNullable<ScalarFunction['implement']>): ScalarFunction => ({
  resolve: () => undefined,
  implement,
  nulls: 'adds',
});

function decimalMean(scale: number, type: TypeOf<'decimal'>): Implementation {
  if (type.precision > MAX_DOUBLE_DIGITS)
    return (sum: bigint, count: bigint) =>
      checkedDecimal(divideHalfUp(rescale(sum, scale, type.scale), count), type);
  return (sum: bigint, count: bigint) => {
    const mean = parseScaled(String(Number(sum) / Number(count) / Number(`1e${scale}`)))!;
    return rescale(mean.value, mean.scale, type.scale);
  };
}

function interpolate(sorted: Float64Array, fraction: number): number {
  const position = (sorted.length - 1) * fraction;
  const [below, above] = [Math.floor(position), Math.ceil(position)];
  const [low, high] = [sorted[below]!, sorted[above]!];
  return low === high ? low : (above - position) * low + (position - below) * high;
}

export const AGGREGATE_STEPS: FunctionTable = {
  // A sum is NULL when the count is 0, so none of these divides by zero.
  mean_of: step(({ args: [sum], type }): Implementation => {
    if (type.kind === 'decimal') return decimalMean((sum!.type as TypeOf<'decimal'>).scale, type);
    return type.kind === 'interval' ? divideHalfUp : (total: number, count: bigint) => total / Number(count);
  }),
  variance_of: step(() => ([count, , squares]: Moments, lost: number, asDeviation: boolean) => {
    if (count === lost) return null;
    return asDeviation ? Math.sqrt(squares / (count - lost)) : squares / (count - lost);
  }),
  covariance_of: step(
    () =>
      ([count, , , products]: Comoments, lost: number) =>
        count === lost ? null : products / (count - lost),
  ),
  correlation_of: step(() => ([count, , , products, xSquares, ySquares]: Comoments) => {
    if (count === 1) return null;
    if (xSquares * ySquares === 0)
      throw new SqlError('[DIVIDE_BY_ZERO] corr needs columns whose values vary');
    return products / Math.sqrt(xSquares * ySquares);
  }),
  percentile_of: step(() => (values: number[], fractions: number | number[]) => {
    const sorted = Float64Array.from(values).sort();
    if (typeof fractions === 'number') return interpolate(sorted, fractions);
    return fractions.length > 0 ? fractions.map((fraction) => interpolate(sorted, fraction)) : null;
  }),
};
