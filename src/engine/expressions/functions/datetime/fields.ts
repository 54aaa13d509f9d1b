/** The parts of dates, timestamps and intervals. */
import { SqlError } from '../../../../spark/sql/sql-error.js';
import {
  type DataType,
  DATE,
  decimalOf,
  INT,
  INTERVAL_FIELDS,
  type IntervalField,
  STRING,
  TIMESTAMP,
  TINYINT,
  type Value,
} from '../../../data-type.js';
import {
  civilOf,
  dayOfYear,
  HOUR,
  MINUTE,
  SECOND,
  timeOfDay,
  weekday,
} from '../../../values/datetime/calendar.js';
import { FIELD_SIZES, fieldsOf, type IntervalType } from '../../../values/datetime/interval.js';
import { DAY_NAMES, MONTH_NAMES } from '../../../values/datetime/pattern.js';
import { zoneOf } from '../../../values/datetime/zone.js';
import { call, type Expression, literal } from '../../expression.js';
import {
  type Apply,
  type FunctionTable,
  given,
  plain,
  type ScalarFunction,
  shorthand,
  takes,
} from '../definition.js';

const EXACT_SECONDS = decimalOf(8, 6);

/** A function that takes either kind of timestamp reads anything else as a TIMESTAMP. */
export const timestampFor = (type: DataType): DataType => (type.kind === 'timestamp_ntz' ? type : TIMESTAMP);

const ofDate = (part: (days: number) => number): ScalarFunction => plain([DATE], INT, part);

function ofTime(returns: DataType, part: (time: bigint) => Value): ScalarFunction {
  return {
    resolve: given((type) => takes([timestampFor(type)], returns)),
    implement: ({ args }) => {
      const { toLocal } = zoneOf(args[0]!.type);
      return (instant: bigint) => part(timeOfDay(toLocal(instant)));
    },
  };
}

/** A week belongs to the year that its Thursday is in. */
const thursdayOf = (days: number): number => days - weekday(days) + 3;

/** Each function that EXTRACT calls, with the words for it. */
const EXTRACTED = Object.entries({
  year: 'year y years yr yrs',
  yearofweek: 'yearofweek',
  quarter: 'quarter qtr',
  month: 'month mon mons months',
  weekofyear: 'week w weeks',
  day: 'day d days',
  dayofweek: 'dayofweek dow',
  dayofweek_iso: 'dayofweek_iso dow_iso',
  dayofyear: 'doy',
  hour: 'hour h hours hr hrs',
  minute: 'minute m min mins minutes',
  exact_second: 'second s sec seconds secs',
});

function extract(apply: Apply, field: Expression, source: Expression): Expression | undefined {
  if (field.kind !== 'literal' || typeof field.value !== 'string') return undefined;
  const word = field.value.toLowerCase();
  const name = EXTRACTED.find(([, words]) => words.split(' ').includes(word))?.[0];
  if (name && source.type.kind !== 'interval') return apply(name, source);
  const part =
    name &&
    fieldsOf(source.type as IntervalType).find((candidate) => name.replace('exact_', '') === candidate);
  if (!part)
    throw new SqlError(`[INVALID_EXTRACT_FIELD] Cannot extract ${field.value} from a ${source.type.kind}`);
  const type = part === 'second' ? EXACT_SECONDS : part === 'year' || part === 'day' ? INT : TINYINT;
  return call('interval_part', type, source, literal(part, STRING));
}

function intervalPart(value: bigint, field: IntervalField): Value {
  if (field === 'year' || field === 'day') return Number(value / FIELD_SIZES[field]);
  const rest = value % FIELD_SIZES[INTERVAL_FIELDS[INTERVAL_FIELDS.indexOf(field) - 1]!];
  return field === 'second' ? rest : Number(rest / FIELD_SIZES[field]);
}

export const DATETIME_FIELDS: FunctionTable = {
  year: ofDate((days) => civilOf(days).year),
  quarter: ofDate((days) => Math.ceil(civilOf(days).month / 3)),
  month: ofDate((days) => civilOf(days).month),
  day: ofDate((days) => civilOf(days).day),
  dayofyear: ofDate(dayOfYear),
  weekday: ofDate(weekday),
  dayofweek: ofDate((days) => weekday(days + 1) + 1),
  dayofweek_iso: ofDate((days) => weekday(days) + 1),
  weekofyear: ofDate((days) => Math.ceil(dayOfYear(thursdayOf(days)) / 7)),
  yearofweek: ofDate((days) => civilOf(thursdayOf(days)).year),
  dayname: plain([DATE], STRING, (days: number) => DAY_NAMES[weekday(days)]!.slice(0, 3)),
  monthname: plain([DATE], STRING, (days: number) => MONTH_NAMES[civilOf(days).month - 1]!.slice(0, 3)),
  hour: ofTime(INT, (time) => Number(time / HOUR)),
  minute: ofTime(INT, (time) => Number((time % HOUR) / MINUTE)),
  second: ofTime(INT, (time) => Number((time % MINUTE) / SECOND)),
  exact_second: ofTime(EXACT_SECONDS, (time) => time % MINUTE),
  interval_part: { implement: () => intervalPart },
  extract: shorthand(2, extract),
};
