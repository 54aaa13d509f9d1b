/** Numbers and other values written to a format, as Java writes them. */
import { SqlError } from '../../../../spark/sql/sql-error.js';
import {
  type DataType,
  DOUBLE,
  INT,
  isFloating,
  isIntegral,
  isNested,
  isNumeric,
  STRING,
  typeName,
  type Value,
  estimatedWidth,
} from '../../../data-type.js';
import { unsupported } from '../../../unsupported.js';
import { checkLength } from '../../../values/code-points.js';
import {
  decimalText,
  divideHalfEven,
  magnitude,
  parseScaled,
  rescale,
  type Scaled,
} from '../../../values/decimal.js';
import { toText } from '../../../values/to-text.js';
import { type FunctionTable, given, prepared, takes, typesOf } from '../definition.js';

const SPECIFIER = /%(?:(\d+)\$)?([-+ 0,#(<]*)(\d+)?(?:\.(\d+))?([^]?)/g;
/** The most digits that JavaScript writes after a point. */
const MAX_PLACES = 100;

function grouped(digits: string): string {
  return digits.replace(/^\d+/, (whole) => BigInt(whole).toLocaleString('en-US'));
}

function scientific({ value, scale }: Scaled, places: number): string {
  const length = String(value).length;
  const digits = String(rescale(value, length - 1, places)).padEnd(places + 1, '0');
  const exponent = value === 0n ? 0 : length - 1 - scale + digits.length - (places + 1);
  const mantissa = decimalText(BigInt(digits.slice(0, places + 1)), places);
  return `${mantissa}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

/** The digits of a number under a conversion, without its sign. */
function digitsOf(
  value: number | bigint,
  type: DataType,
  conversion: string,
  places = 6,
): string | undefined {
  if (isIntegral(type)) {
    if (conversion === 'd') return String(magnitude(BigInt(value)));
    const unsigned = BigInt.asUintN(8 * estimatedWidth(type), BigInt(value));
    return conversion === 'x' ? unsigned.toString(16) : conversion === 'o' ? unsigned.toString(8) : undefined;
  }
  if (!isFloating(type) || !'ef'.includes(conversion)) return undefined;
  const scaled = parseScaled(String(Math.abs(value as number)));
  if (!scaled) return String(Math.abs(value as number));
  return conversion === 'e'
    ? scientific(scaled, places)
    : decimalText(rescale(scaled.value, scaled.scale, places), places);
}

function converted(
  value: Value,
  type: DataType,
  conversion: string,
  flags: string,
  width: number,
  places?: number,
): string {
  if (conversion === 'b') return String(value !== null && value !== false);
  if (conversion === 's' || value === null) return toText(value, type).slice(0, places);
  const digits = digitsOf(value as number | bigint, type, conversion, places);
  if (digits === undefined)
    throw new SqlError(`The format %${conversion} does not take a value of type ${typeName(type)}`);
  const isNegative = 'def'.includes(conversion) && ((value as number) < 0 || Object.is(value, -0));
  const sign = isNegative ? '-' : flags.includes('+') ? '+' : flags.includes(' ') ? ' ' : '';
  const body = flags.includes(',') ? grouped(digits) : digits;
  return sign + (flags.includes('0') ? body.padStart(width - sign.length, '0') : body);
}

function formatString(format: string, values: readonly Value[], types: readonly DataType[]): string {
  let next = 0;
  return format.replace(SPECIFIER, (specifier, ...parts: (string | undefined)[]) => {
    const [position, flags = '', width = '0', places, letter = ''] = parts;
    if (letter === '%' || letter === 'n') return letter === 'n' ? '\n' : '%';
    if (!/^[sdfexobSEXB]$/.test(letter) || /[#(<]/.test(flags) || Number(places) > MAX_PLACES)
      throw unsupported(`${specifier} in format_string`);
    const index = position === undefined ? next++ : Number(position) - 1;
    if (!(index in types)) throw new SqlError(`format_string has no argument for ${specifier}`);
    checkLength(Number(width));
    const conversion = letter.toLowerCase();
    const precision = places === undefined ? undefined : Number(places);
    const text = converted(values[index]!, types[index]!, conversion, flags, Number(width), precision);
    const cased = letter === conversion ? text : text.toUpperCase();
    return flags.includes('-') ? cased.padEnd(Number(width)) : cased.padStart(Number(width));
  });
}

/** Unlike `round`, this looks at the digits that a double really has. */
function formatNumber(value: number | bigint, type: DataType, places: number): string | null {
  if (places < 0) return null;
  if (places > MAX_PLACES) throw unsupported(`more than ${MAX_PLACES} places in format_number`);
  const exact = parseScaled(isFloating(type) ? (value as number).toFixed(MAX_PLACES) : toText(value, type));
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  if (!exact) return Number.isNaN(value) ? 'NaN' : `${sign}∞`;
  return (
    sign + grouped(decimalText(rescale(magnitude(exact.value), exact.scale, places, divideHalfEven), places))
  );
}

export const FORMATTING: FunctionTable = {
  format_string: {
    resolve: (types, args) => takes([STRING, ...types.slice(1)], STRING)(types, args),
    implement: ({ args }) => {
      const types = typesOf(args.slice(1));
      // Spark would print how it stores these, such as a date's number of days.
      const opaque = types.find((type) => isNested(type) || /^(date|time|interval|binary)/.test(type.kind));
      if (opaque) throw unsupported(`a value of type ${typeName(opaque)} in format_string`);
      // A constant format is tried on NULLs, so that a bad format fails before any task runs.
      prepared(args[0], (format) =>
        formatString(
          format,
          types.map(() => null),
          types,
        ),
      );
      return (format: string | null, ...values: Value[]) => format && formatString(format, values, types);
    },
    nulls: 'handles',
  },
  format_number: {
    resolve: given((type) => takes([isNumeric(type) ? type : DOUBLE, INT], STRING)),
    implement: ({ args }) => {
      if (args[1]!.kind === 'call' && args[1]!.args[0]?.type.kind === 'string')
        throw unsupported('a pattern in format_number');
      return (value: number | bigint, places: number) => formatNumber(value, args[0]!.type, places);
    },
    nulls: 'adds',
  },
};
