import { BIGINT, DOUBLE, INT } from '../../../data-type.js';
import { literal } from '../../expression.js';
import { type FunctionTable, overloaded, partial, type ScalarFunction, shorthand } from '../definition.js';
import { saturated } from './rounding.js';

const MAX_FACTORIAL = 20;
/** The bucket above the last needs a number too. */
const MAX_BUCKETS = 2n ** 63n - 2n;

const unary = (run: (x: number) => number | null): ScalarFunction => partial([DOUBLE], DOUBLE, run);
const binary = (run: (x: number, y: number) => number | null): ScalarFunction =>
  partial([DOUBLE, DOUBLE], DOUBLE, run);

/** Spark gives NULL where a logarithm has no value. */
const logarithm = (run: (x: number) => number, asymptote = 0): ScalarFunction =>
  unary((x) => (x <= asymptote ? null : run(x)));

function roundHalfEven(x: number): number {
  return Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x);
}

function factorial(n: number): bigint {
  return n === 0 ? 1n : BigInt(n) * factorial(n - 1);
}

function widthBucket(value: number, from: number, to: number, buckets: bigint): bigint | null {
  if (buckets <= 0n || buckets > MAX_BUCKETS || Number.isNaN(value)) return null;
  if (from === to || !Number.isFinite(from) || !Number.isFinite(to)) return null;
  if (from < to ? value < from : value > from) return 0n;
  if (from < to ? value >= to : value <= to) return buckets + 1n;
  return saturated(Math.trunc((Number(buckets) * (value - from)) / (to - from))) + 1n;
}

const AS_IN_JAVASCRIPT = [
  'sqrt',
  'cbrt',
  'exp',
  'expm1',
  'sin',
  'cos',
  'tan',
  'asin',
  'acos',
  'atan',
] as const;
const HYPERBOLIC = ['sinh', 'cosh', 'tanh', 'asinh', 'acosh', 'atanh'] as const;

export const MATH: FunctionTable = {
  ...Object.fromEntries(
    [...AS_IN_JAVASCRIPT, ...HYPERBOLIC].map((name) => [name, unary((x) => Math[name](x))]),
  ),
  cot: unary((x) => 1 / Math.tan(x)),
  sec: unary((x) => 1 / Math.cos(x)),
  csc: unary((x) => 1 / Math.sin(x)),
  degrees: unary((x) => x * (180 / Math.PI)),
  radians: unary((x) => x * (Math.PI / 180)),
  signum: unary(Math.sign),
  rint: unary(roundHalfEven),
  ln: logarithm(Math.log),
  log10: logarithm(Math.log10),
  log2: logarithm((x) => Math.log(x) / Math.LN2),
  log1p: logarithm(Math.log1p, -1),
  log: {
    ...overloaded(
      logarithm(Math.log),
      binary((base, x) => (base <= 0 || x <= 0 ? null : Math.log(x) / Math.log(base))),
    ),
    nulls: 'adds',
  },
  power: binary(Math.pow),
  hypot: binary(Math.hypot),
  atan2: binary((y, x) => Math.atan2(y + 0, x + 0)),
  pi: shorthand(0, () => literal(Math.PI, DOUBLE)),
  e: shorthand(0, () => literal(Math.E, DOUBLE)),
  factorial: partial([INT], BIGINT, (n: number) => (n < 0 || n > MAX_FACTORIAL ? null : factorial(n))),
  width_bucket: partial([DOUBLE, DOUBLE, DOUBLE, BIGINT], BIGINT, widthBucket),
};
