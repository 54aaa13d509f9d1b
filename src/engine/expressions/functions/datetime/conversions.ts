/** Dates and timestamps to and from text, numbers and other zones. */
import { SqlError } from '../../../../spark/sql/sql-error.js';
import {
  BIGINT,
  type DataType,
  DATE,
  decimalOf,
  INT,
  isDatetime,
  isIntegral,
  isNumeric,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from '../../../data-type.js';
import { unsupported } from '../../../unsupported.js';
import {
  DAY,
  HOUR,
  MINUTE,
  SECOND,
  startOf,
  validDays,
  validTime,
} from '../../../values/datetime/calendar.js';
import { currentInstant } from '../../../values/datetime/clock.js';
import { compileFormat } from '../../../values/datetime/format.js';
import { compileParser } from '../../../values/datetime/parse.js';
import { timeZone } from '../../../values/datetime/session-zone.js';
import { sessionZone, zoneNamed, zoneOf } from '../../../values/datetime/zone.js';
import { divideFloor, powerOfTen } from '../../../values/decimal.js';
import { call, castTo, type Expression, literal } from '../../expression.js';
import { canCast } from '../cast.js';
import {
  attempted,
  type FunctionTable,
  given,
  plain,
  prepared,
  type ScalarFunction,
  shorthand,
  takes,
} from '../definition.js';
import { checkedBigint } from '../numbers/arithmetic.js';
import { saturated } from '../numbers/rounding.js';
import { checkedInterval, DAY_TO_SECOND, YEAR_TO_MONTH } from './arithmetic.js';

const DEFAULT_PATTERN = literal('yyyy-MM-dd HH:mm:ss', STRING);
const ZERO = literal(0, INT);
const CLOCK_FIELDS = [INT, INT, INT, INT, INT, decimalOf(16, 6)];

const now = (): Expression => literal(currentInstant(), TIMESTAMP);

const parseWithPattern: ScalarFunction = {
  implement: ({ args, type }) => {
    const zone = type.kind === 'timestamp' ? sessionZone() : undefined;
    const parserFor = prepared(args[1], (pattern) => compileParser(pattern, zone));
    return (text: string, pattern: string) => {
      const instant = parserFor(pattern)(text);
      if (instant !== undefined) return checkedBigint(instant);
      throw new SqlError(
        `[CANNOT_PARSE_TIMESTAMP] '${text.slice(0, 80)}' is no time of the form '${pattern}'`,
      );
    };
  },
};

/** Without a pattern, or given a date or a timestamp, this is a cast. */
function conversionTo(type: DataType, prefix: '' | 'try_' = ''): ScalarFunction {
  return {
    expand: ([source, pattern, ...extra]) => {
      if (!source || extra.length > 0) return undefined;
      if (!pattern || isDatetime(source.type)) {
        const operand = canCast(source.type, type) ? source : castTo(STRING, source);
        return call(`${prefix}cast`, type, operand);
      }
      // Compile a constant pattern here, so that an unsupported one is reported with its position.
      prepared(pattern, compileParser);
      const parsed = type.kind === 'date' ? TIMESTAMP : type;
      return castTo(
        type,
        call(`${prefix}parse_timestamp`, parsed, castTo(STRING, source), castTo(STRING, pattern)),
      );
    },
  };
}

function makeDate(year: number, month: number, day: number): number {
  const days = validDays(year, month, day);
  if (days !== undefined) return days;
  throw new SqlError(`[DATETIME_FIELD_OUT_OF_BOUNDS] There is no date ${year}-${month}-${day}`);
}

function makeTimestamp(parameters: readonly DataType[], returns: DataType): ScalarFunction {
  return {
    resolve: takes(parameters, returns, CLOCK_FIELDS.length),
    implement: () => {
      const session = zoneOf(returns);
      return (
        year: number,
        month: number,
        day: number,
        hour: number,
        minute: number,
        micros: bigint,
        zone?: string,
      ) => {
        const time = validTime(hour, minute, 0);
        if (time === undefined || micros < 0n || micros > MINUTE)
          throw new SqlError('[DATETIME_FIELD_OUT_OF_BOUNDS] The hour, minute or second is out of range');
        const local = startOf(makeDate(year, month, day)) + time + micros;
        return checkedBigint((zone === undefined ? session : zoneNamed(zone)).toInstant(local));
      };
    },
  };
}

function fromCount(unit: bigint): ScalarFunction {
  const { resolve, implement } = plain([BIGINT], TIMESTAMP, (count: bigint) => checkedBigint(count * unit));
  return {
    resolve: (types, args) => (types.every(isIntegral) ? resolve!(types, args) : undefined),
    implement,
  };
}

/** A cast would round a decimal and refuse NaN. */
const fromSeconds: ScalarFunction = {
  ...shorthand(1, (_, seconds) => (isIntegral(seconds.type) ? castTo(TIMESTAMP, seconds) : undefined)),
  resolve: given((type) => isNumeric(type) && takes([type], TIMESTAMP)),
  implement: ({ args }) => {
    const { type } = args[0]!;
    if (type.kind !== 'decimal')
      return (seconds: number) => (Number.isFinite(seconds) ? saturated(Math.trunc(seconds * 1e6)) : null);
    const unit = powerOfTen(type.scale);
    return (seconds: bigint) => {
      if ((seconds * SECOND) % unit === 0n) return checkedBigint((seconds * SECOND) / unit);
      throw new SqlError('timestamp_seconds takes a decimal with at most 6 digits after the point');
    };
  },
  nulls: 'adds',
};

const toCount = (unit: bigint): ScalarFunction =>
  plain([TIMESTAMP], BIGINT, (instant: bigint) => divideFloor(instant, unit));

export const DATETIME_CONVERSIONS: FunctionTable = {
  current_timestamp: shorthand(0, now),
  current_date: shorthand(0, () => castTo(DATE, now())),
  localtimestamp: shorthand(0, () => castTo(TIMESTAMP_NTZ, now())),
  current_timezone: shorthand(0, () => literal(timeZone(), STRING)),

  parse_timestamp: parseWithPattern,
  try_parse_timestamp: attempted(parseWithPattern),
  to_date: conversionTo(DATE),
  try_to_date: conversionTo(DATE, 'try_'),
  to_timestamp: conversionTo(TIMESTAMP),
  try_to_timestamp: conversionTo(TIMESTAMP, 'try_'),
  to_timestamp_ntz: conversionTo(TIMESTAMP_NTZ),
  date_format: {
    resolve: takes([TIMESTAMP, STRING], STRING),
    implement: ({ args }) => {
      const formatFor = prepared(args[1], (pattern) => compileFormat(pattern, sessionZone()));
      return (instant: bigint, pattern: string) => formatFor(pattern)(instant);
    },
  },
  to_char: shorthand(2, (apply, source, pattern) => {
    if (isDatetime(source.type)) return apply('date_format', source, pattern);
    throw unsupported('to_char of anything but a date or a timestamp');
  }),
  unix_timestamp: {
    expand: (args, apply) =>
      args.length === 0
        ? apply('unix_seconds', now())
        : apply('unix_seconds', apply('to_timestamp', ...args)),
    defaults: { 1: DEFAULT_PATTERN },
  },
  from_unixtime: {
    ...shorthand(2, (apply, seconds, pattern) =>
      canCast(seconds.type, BIGINT)
        ? apply('date_format', castTo(TIMESTAMP, castTo(BIGINT, seconds)), pattern)
        : undefined,
    ),
    defaults: { 1: DEFAULT_PATTERN },
  },

  timestamp_seconds: fromSeconds,
  timestamp_millis: fromCount(1000n),
  timestamp_micros: fromCount(1n),
  unix_seconds: toCount(SECOND),
  unix_millis: toCount(1000n),
  unix_micros: toCount(1n),
  unix_date: plain([DATE], INT, (days: number) => days),
  date_from_unix_date: plain([INT], DATE, (days: number) => days),

  make_date: plain([INT, INT, INT], DATE, makeDate),
  make_timestamp: makeTimestamp([...CLOCK_FIELDS, STRING], TIMESTAMP),
  make_timestamp_ntz: makeTimestamp(CLOCK_FIELDS, TIMESTAMP_NTZ),
  make_ym_interval: {
    ...plain([INT, INT], YEAR_TO_MONTH, (years: number, months: number) =>
      checkedInterval(BigInt(12 * years + months), YEAR_TO_MONTH),
    ),
    defaults: [ZERO, ZERO],
  },
  make_dt_interval: {
    ...plain(
      [INT, INT, INT, decimalOf(18, 6)],
      DAY_TO_SECOND,
      (days: number, hours: number, minutes: number, micros: bigint) =>
        checkedBigint(BigInt(days) * DAY + BigInt(hours) * HOUR + BigInt(minutes) * MINUTE + micros),
    ),
    defaults: [ZERO, ZERO, ZERO, literal(0n, decimalOf(18, 6))],
  },

  from_utc_timestamp: plain([TIMESTAMP, STRING], TIMESTAMP, (instant: bigint, zone: string) =>
    zoneNamed(zone).toLocal(instant),
  ),
  to_utc_timestamp: plain([TIMESTAMP, STRING], TIMESTAMP, (local: bigint, zone: string) =>
    zoneNamed(zone).toInstant(local),
  ),
  convert_timezone: {
    ...plain([STRING, STRING, TIMESTAMP_NTZ], TIMESTAMP_NTZ, (from: string, to: string, local: bigint) =>
      zoneNamed(to).toLocal(zoneNamed(from).toInstant(local)),
    ),
    expand: (args, apply) =>
      args.length === 2 ? apply('convert_timezone', apply('current_timezone'), ...args) : undefined,
  },
};
