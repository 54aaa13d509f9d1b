/** Functions that measure, cut, pad and join strings. */
import { SqlError } from '../../../../spark/sql/sql-error.js';
import { arrayOf, BIGINT, BINARY, type DataType, INT, STRING, type Value } from '../../../data-type.js';
import { checkLength, join, lengthOf, substring } from '../../../values/code-points.js';
import { literal } from '../../expression.js';
import {
  type FunctionTable,
  given,
  type Implementation,
  isAssignable,
  overloaded,
  plain,
  refuseBinary,
  type ScalarFunction,
  shorthand,
  takes,
  takesAlike,
} from '../definition.js';

const MAX_INT = 2 ** 31 - 1;
const SPACE = literal(' ', STRING);

/** BINARY is held as one character for each byte, so much that works on strings works on it. */
const textType = ({ kind }: DataType): DataType => (kind === 'binary' ? BINARY : STRING);

/** The capital of `ß` is `SS`, but at the start of a word `Ss`. */
function titleCase(character: string): string {
  const [first = '', ...rest] = character.toUpperCase();
  return first + rest.join('').toLowerCase();
}

function repeat(text: string, times: number): string {
  checkLength(text.length * times);
  return text.repeat(Math.max(times, 0));
}

function pad(attach: (text: string, padding: string) => string): ScalarFunction {
  const run = (text: string, length: number, filler: string): string => {
    const missing = length - lengthOf(text);
    if (missing <= 0 || filler === '') return substring(text, 1, length);
    return attach(text, substring(repeat(filler, Math.ceil(missing / lengthOf(filler))), 1, missing));
  };
  return { ...plain([STRING, INT, STRING], STRING, run), expand: refuseBinary, defaults: { 2: SPACE } };
}

/** With two arguments, the characters to remove come first. */
function trim(leading: boolean, trailing: boolean): ScalarFunction {
  const run = (unwanted: string, text: string): string => {
    const characters = Array.from(text);
    const isKept = (character: string): boolean => !unwanted.includes(character);
    const start = leading ? characters.findIndex(isKept) : 0;
    const end = trailing ? characters.findLastIndex(isKept) + 1 : characters.length;
    return start < 0 ? '' : characters.slice(start, end).join('');
  };
  const spaces = (text: string): string =>
    text.startsWith(' ') || text.endsWith(' ') ? run(' ', text) : text;
  return overloaded(plain([STRING], STRING, spaces), plain([STRING, STRING], STRING, run));
}

function overlay(text: string, replacement: string, position: number, length: number): string {
  const end = position + (length < 0 ? lengthOf(replacement) : length);
  return join([substring(text, 1, position - 1), replacement, substring(text, end)], '');
}

function concatWithSeparator(
  separator: string | null,
  ...parts: (string | null | (string | null)[])[]
): Value {
  const present = parts.flat().filter((part) => part !== null);
  return separator === null ? null : join(present, separator);
}

function element(index: number | null, ...choices: Value[]): Value {
  if (index === null || (index >= 1 && index <= choices.length)) return index && choices[index - 1]!;
  throw new SqlError(`[INVALID_ARRAY_INDEX] elt has no argument ${index} among ${choices.length}`);
}

function byteCount(factor: number): ScalarFunction {
  return {
    resolve: given((type) => takes([textType(type)], INT)),
    implement: ({ args }) => {
      const encoding = args[0]!.type.kind === 'binary' ? 'latin1' : 'utf8';
      return (text: string) => factor * Buffer.byteLength(text, encoding);
    },
  };
}

const concat: ScalarFunction = {
  resolve: (types, args) => {
    if (types.some(({ kind }) => kind === 'array'))
      return takesAlike([1, Infinity], (type) => type)(types, args);
    const type = types.length > 0 && types.every(({ kind }) => kind === 'binary') ? BINARY : STRING;
    return takes(
      types.map(() => type),
      type,
    )(types, args);
  },
  implement: ({ type }): Implementation =>
    type.kind === 'array' ? (...arrays: Value[][]) => arrays.flat() : (...parts: string[]) => join(parts, ''),
};

export const STRINGS: FunctionTable = {
  length: { resolve: given((type) => takes([textType(type)], INT)), implement: () => lengthOf },
  octet_length: byteCount(1),
  bit_length: byteCount(8),
  lower: plain([STRING], STRING, (text: string) => text.toLowerCase()),
  upper: plain([STRING], STRING, (text: string) => text.toUpperCase()),
  initcap: plain([STRING], STRING, (text: string) => text.toLowerCase().replace(/(?<=^| )[^ ]/gu, titleCase)),
  ascii: plain([STRING], INT, (text: string) => text.codePointAt(0) ?? 0),
  chr: plain([BIGINT], STRING, (code: bigint) => (code < 0n ? '' : String.fromCharCode(Number(code % 256n)))),
  repeat: plain([STRING, INT], STRING, repeat),
  space: shorthand(1, (apply, count) => apply('repeat', SPACE, count)),
  reverse: overloaded(
    {
      resolve: given((type) => type.kind === 'array' && takes([type], type)),
      implement: () => (items: Value[]) => items.toReversed(),
    },
    plain([STRING], STRING, (text: string) => Array.from(text).reverse().join('')),
  ),
  substring: {
    resolve: given((type) => takes([textType(type), INT, INT], textType(type))),
    implement: () => substring,
    defaults: { 2: literal(MAX_INT, INT) },
  },
  left: shorthand(2, (apply, text, count) => apply('substring', text, literal(1, INT), count)),
  right: plain([STRING, INT], STRING, (text: string, count: number) =>
    count > 0 ? substring(text, -count) : '',
  ),
  overlay: {
    ...plain([STRING, STRING, INT, INT], STRING, overlay),
    expand: refuseBinary,
    defaults: { 3: literal(-1, INT) },
  },
  lpad: pad((text, padding) => padding + text),
  rpad: pad((text, padding) => text + padding),
  trim: trim(true, true),
  ltrim: trim(true, false),
  rtrim: trim(false, true),
  btrim: { expand: (args, apply) => apply('trim', ...args.toReversed()) },
  concat,
  concat_ws: {
    resolve: (types) => {
      const parameters = types.map(({ kind }, i) => (kind === 'array' && i > 0 ? arrayOf(STRING) : STRING));
      const fits = types.length > 0 && types.every((type, i) => isAssignable(type, parameters[i]!));
      return fits ? { parameters, returns: STRING } : undefined;
    },
    implement: () => concatWithSeparator,
    nulls: 'handles',
  },
  elt: {
    resolve: (types, args) => takes([INT, ...types.map(() => STRING)], STRING, 2)(types, args),
    implement: () => element,
    nulls: 'handles',
  },
};
