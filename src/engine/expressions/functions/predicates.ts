import { compareValues } from '../../columns/compare.js';
import { BOOLEAN, commonType, type DataType, STRING, type Value } from '../../data-type.js';
import { SqlError } from '../../sql-error.js';
import { type FunctionTable, type Resolver, type ScalarFunction, takes, takesAlike } from './definition.js';

const alike = (most: number): Resolver => takesAlike([2, most], () => BOOLEAN);
const anyOne = takesAlike([1, 1], () => BOOLEAN);

function comparison(holds: (order: number) => boolean): ScalarFunction {
  return { resolve: alike(2), implement: () => (a: Value, b: Value) => holds(compareValues(a, b)) };
}

function isIn(value: Value, ...list: Value[]): boolean | null {
  if (value === null) return null;
  if (list.some((item) => compareValues(item, value) === 0)) return true;
  return list.includes(null) ? null : false;
}

const ANY_RUN = Symbol('%');
const ANY_CHARACTER = Symbol('_');

function parseLikePattern(pattern: string): (string | symbol)[] {
  return Array.from(pattern.matchAll(/\\?[^]/gu), ([piece]) => {
    if (!piece.startsWith('\\')) return piece === '%' ? ANY_RUN : piece === '_' ? ANY_CHARACTER : piece;
    if (['\\%', '\\_', '\\\\'].includes(piece)) return piece.slice(1);
    throw new SqlError(`In the LIKE pattern '${pattern}', a backslash must come before %, _ or a backslash`);
  });
}

/** Backtracks only to the last `%`. A regular expression could take exponential time. */
function matchesLike(text: readonly string[], pattern: readonly (string | symbol)[]): boolean {
  let [at, piece, runPiece, runEnd] = [0, 0, -1, 0];
  while (at < text.length) {
    if (pattern[piece] === ANY_RUN) [runPiece, runEnd] = [++piece, at];
    else if (pattern[piece] === ANY_CHARACTER || pattern[piece] === text[at])
      [at, piece] = [at + 1, piece + 1];
    else if (runPiece < 0) return false;
    else [at, piece] = [++runEnd, runPiece];
  }
  return pattern.slice(piece).every((rest) => rest === ANY_RUN);
}

function like(): (text: string, pattern: string) => boolean {
  let last = { pattern: '', pieces: parseLikePattern('') };
  return (text, pattern) => {
    if (pattern !== last.pattern) last = { pattern, pieces: parseLikePattern(pattern) };
    return matchesLike(Array.from(text), last.pieces);
  };
}

const resolveCase: Resolver = (types) => {
  const isCondition = (i: number): boolean => i % 2 === 0 && i < types.length - 1;
  const isTruth = ({ kind }: DataType): boolean => kind === 'boolean' || kind === 'void';
  const returns = commonType(types.filter((_, i) => !isCondition(i)));
  if (!returns || !types.every((type, i) => !isCondition(i) || isTruth(type))) return undefined;
  return { parameters: types.map((_, i) => (isCondition(i) ? BOOLEAN : returns)), returns };
};

export const PREDICATES: FunctionTable = {
  '=': comparison((order) => order === 0),
  '<': comparison((order) => order < 0),
  '<=': comparison((order) => order <= 0),
  '>': comparison((order) => order > 0),
  '>=': comparison((order) => order >= 0),
  '<=>': { ...comparison((order) => order === 0), nulls: 'removes' },
  isnull: { resolve: anyOne, implement: () => (value: Value) => value === null, nulls: 'removes' },
  isnotnull: { resolve: anyOne, implement: () => (value: Value) => value !== null, nulls: 'removes' },
  in: { resolve: alike(Infinity), implement: () => isIn, nulls: 'handles' },
  like: { resolve: takes([STRING, STRING], BOOLEAN), implement: like },
  not: { resolve: takes([BOOLEAN], BOOLEAN), implement: () => (value: boolean) => !value },
  and: { resolve: takes([BOOLEAN, BOOLEAN], BOOLEAN), nulls: 'handles' },
  or: { resolve: takes([BOOLEAN, BOOLEAN], BOOLEAN), nulls: 'handles' },
  case: { resolve: resolveCase, nulls: 'handles' },
  if: { resolve: (types) => (types.length === 3 ? resolveCase(types) : undefined), nulls: 'handles' },
  coalesce: { resolve: takesAlike([1, Infinity], (type) => type), nulls: 'handles' },
};
