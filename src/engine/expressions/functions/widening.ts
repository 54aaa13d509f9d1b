/** The casts between numbers that lose nothing, and so need no check. */
import { asDecimal, type DataType, estimatedWidth, isIntegral } from '../../data-type.js';
import { powerOfTen } from '../../values/decimal.js';
import type { ScalarFunction } from './definition.js';

export function losesNothing(from: DataType, to: DataType): boolean {
  if (isIntegral(from) && (isIntegral(to) || to.kind === 'double'))
    return estimatedWidth(from) < estimatedWidth(to);
  if (to.kind !== 'decimal' || !(isIntegral(from) || from.kind === 'decimal')) return false;
  const { precision, scale } = asDecimal(from);
  return scale <= to.scale && precision - scale <= to.precision - to.scale;
}

export const inlineWidening: ScalarFunction['inline'] = ({ args, type: to }, [value], share) => {
  const from = args[0]!.type;
  if (from.kind === 'bigint' && to.kind === 'double') return `Number(${value!})`;
  if (!losesNothing(from, to)) return undefined;
  if (to.kind !== 'bigint' && to.kind !== 'decimal') return value;
  const exact = from.kind === 'bigint' || from.kind === 'decimal' ? value! : `BigInt(${value!})`;
  const shift = asDecimal(to).scale - asDecimal(from).scale;
  return shift === 0 ? exact : `${exact} * ${share(powerOfTen(shift))}`;
};
