/** CAST under Spark's ANSI mode: a value that does not fit or parse fails the query. */
import { SqlError } from '../../../spark/sql/sql-error.js';
import {
  countsMonths,
  type DataType,
  fitInteger,
  isDatetime,
  isFloating,
  isNumeric,
  sameType,
  typeName,
  type Value,
} from '../../data-type.js';
import { dayOf, SECOND, startOf } from '../../values/datetime/calendar.js';
import { FIELD_SIZES, fitsInterval } from '../../values/datetime/interval.js';
import { zoneOf } from '../../values/datetime/zone.js';
import {
  divideFloor,
  divideHalfUp,
  fitsPrecision,
  powerOfTen,
  scaledToDouble,
} from '../../values/decimal.js';
import { textReader } from '../../values/from-text.js';
import { toText } from '../../values/to-text.js';

export { toText };

type Present = NonNullable<Value>;
type Caster = (value: Present) => Value;
/** Returns undefined for a value that the target type cannot hold. */
type Conversion<From = Present> = (value: From) => Value | undefined;

export function canCast(from: DataType, to: DataType): boolean {
  if (from.kind === 'void' || to.kind === 'string' || sameType(from, to)) return true;
  if ('element' in from) return 'element' in to && from.kind === to.kind && canCast(from.element, to.element);
  if (from.kind === 'struct')
    return (
      to.kind === 'struct' &&
      from.members.length === to.members.length &&
      from.members.every(({ type }, i) => canCast(type, to.members[i]!.type))
    );
  if (from.kind === 'string') return !('element' in to || 'members' in to || to.kind === 'void');
  if (from.kind === 'interval' && to.kind === 'interval') return countsMonths(from) === countsMonths(to);
  if (isDatetime(from) && isDatetime(to)) return true;
  const [number, other] = isNumeric(from) ? [from, to] : [to, from];
  if (!isNumeric(number)) return false;
  if (other.kind === 'interval') return !isFloating(number);
  return isNumeric(other) || other.kind === 'boolean' || other.kind === 'timestamp';
}

/** Dates and timestamps are read and written in the time zone that is current when this is called. */
export function caster(from: DataType, to: DataType): Caster {
  return (
    nestedCaster(from, to, caster) ??
    orElse(conversion(from, to), (value) => {
      const [text, target] = [toText(value, from).slice(0, 80), typeName(to).toUpperCase()];
      if (from.kind === 'string')
        throw new SqlError(`[CAST_INVALID_INPUT] '${text}' cannot be cast to ${target}`);
      throw new SqlError(`[CAST_OVERFLOW] ${text} does not fit in ${target}`);
    })
  );
}

/** TRY_CAST: gives NULL where `caster` fails. */
export function tryCaster(from: DataType, to: DataType): Caster {
  return nestedCaster(from, to, tryCaster) ?? orElse(conversion(from, to), () => null);
}

function orElse(convert: Conversion, onFailure: Caster): Caster {
  return (value) => {
    const result = convert(value);
    return result === undefined ? onFailure(value) : result;
  };
}

function nestedCaster(from: DataType, to: DataType, casterOf: typeof caster): Caster | undefined {
  if (from.kind === 'void' || sameType(from, to)) return (value) => value;
  if ('element' in from && 'element' in to) {
    const cast = casterOf(from.element, to.element);
    return (items) => (items as readonly Value[]).map((item) => (item === null ? null : cast(item)));
  }
  if (from.kind !== 'struct' || to.kind !== 'struct') return undefined;
  const casts = from.members.map(({ type }, i) => casterOf(type, to.members[i]!.type));
  return (items) => (items as readonly Value[]).map((item, i) => (item === null ? null : casts[i]!(item)));
}

function conversion(from: DataType, to: DataType): Conversion {
  if (to.kind === 'string') return (value) => toText(value, from);
  if (from.kind === 'string') return textReader(to) as Conversion;
  if (to.kind === 'boolean') return (value) => Number(value) !== 0;
  if (isDatetime(from) && isDatetime(to)) return betweenDatetimes(from, to);
  if (isFloating(to)) {
    const scale = from.kind === 'decimal' ? from.scale : from.kind === 'timestamp' ? 6 : 0;
    const toDouble = scale > 0 ? (value: Present) => scaledToDouble(value as bigint, scale) : Number;
    return to.kind === 'float' ? (value) => Math.fround(toDouble(value)) : toDouble;
  }
  if (isFloating(from)) return fromFloating(to) as Conversion;
  if (from.kind === 'interval' && to.kind === 'interval') {
    const step = to.to === 'second' ? 1n : FIELD_SIZES[to.to];
    return (value) => (value as bigint) - ((value as bigint) % step);
  }
  const convert = fromExact(unitOf(from), to, from.kind === 'timestamp');
  return (value) => convert(BigInt(value as bigint | number | boolean));
}

function betweenDatetimes(from: DataType, to: DataType): Conversion {
  const [{ toLocal }, { toInstant }] = [zoneOf(from), zoneOf(to)];
  if (from.kind === 'date') return (days) => toInstant(startOf(days as number));
  if (to.kind === 'date') return (micros) => dayOf(toLocal(micros as bigint));
  return (micros) => toInstant(toLocal(micros as bigint));
}

/** How the number 1 is stored in an exact type. */
function unitOf(type: DataType): bigint {
  if (type.kind === 'decimal') return powerOfTen(type.scale);
  if (type.kind === 'interval') return FIELD_SIZES[type.to];
  return type.kind === 'timestamp' ? SECOND : 1n;
}

function fromExact(unit: bigint, to: DataType, floors = false): Conversion<bigint> {
  const target = unitOf(to);
  if (to.kind !== 'decimal' && to.kind !== 'interval')
    return (value) => fitInteger(floors ? divideFloor(value, unit) : (value * target) / unit, to);
  const factor = target % unit === 0n ? target / unit : undefined;
  return (value) => {
    const result = factor ? value * factor : divideHalfUp(value * target, unit);
    const fits = to.kind === 'decimal' ? fitsPrecision(result, to.precision) : fitsInterval(result, to);
    return fits ? result : undefined;
  };
}

function fromFloating(to: DataType): Conversion<number> {
  if (to.kind === 'decimal') {
    const read = textReader(to);
    return (value) => (Number.isFinite(value) ? read(String(value)) : null);
  }
  const unit = Number(unitOf(to));
  return (value) => {
    if (!Number.isFinite(value * unit)) return undefined;
    // The largest BIGINT rounds up to 2^63 as a double, and Spark casts that double back to the largest BIGINT.
    return fitInteger(value === 2 ** 63 ? 2n ** 63n - 1n : BigInt(Math.trunc(value * unit)), to);
  };
}
