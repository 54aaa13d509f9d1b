/**
 * Moves a widening cast from a column to the constant that it is compared with.
 *
 * `cast(n as bigint) > 5L` becomes `n > 5`, and `cast(n as decimal(11,1)) >= 1.5` becomes `n >= 2`.
 * A file's statistics can answer those, and no row needs the cast.
 */
import { asDecimal, type DataType, fitInteger, isIntegral, type Value } from '../../../data-type.js';
import { type Call, type Expression, literal } from '../../../expressions/expression.js';
import { losesNothing } from '../../../expressions/functions/widening.js';
import {
  divideCeiling,
  divideFloor,
  type Division,
  fitsPrecision,
  parseScaled,
  rescale,
} from '../../../values/decimal.js';
import { toText } from '../../../values/to-text.js';

const MIRRORED = new Map(
  Object.entries({ '=': '=', '<=>': '<=>', '<': '>', '<=': '>=', '>': '<', '>=': '<=' }),
);

export function unwrapCast(node: Call): Call {
  if (!MIRRORED.has(node.name) && node.name !== 'in') return node;
  const isMirrored = node.name !== 'in' && node.args[0]!.kind === 'literal';
  const name = isMirrored ? MIRRORED.get(node.name)! : node.name;
  const [cast, ...constants] = isMirrored ? node.args.toReversed() : node.args;
  const operand = cast?.kind === 'call' && cast.name === 'cast' ? cast.args[0]! : undefined;
  if (!operand || !losesNothing(operand.type, cast!.type)) return node;

  const narrowed = constants.flatMap((constant) => {
    const [below, above] = [divideFloor, divideCeiling].map((divide) =>
      nearest(constant, operand.type, divide),
    );
    const value =
      name === '>' || name === '<='
        ? below
        : name === '<' || name === '>=' || below === above
          ? above
          : undefined;
    return value === undefined ? [] : [literal(value, operand.type)];
  });
  return narrowed.length === constants.length
    ? unwrapCast({ ...node, name, args: [operand, ...narrowed] })
    : node;
}

/** Returns undefined unless `constant` is a number within the range of `type`. */
function nearest(constant: Expression, type: DataType, divide: Division): Value | undefined {
  const scaled = constant.kind === 'literal' ? parseScaled(toText(constant.value, constant.type)) : undefined;
  if (!scaled) return undefined;
  const { precision, scale } = asDecimal(type);
  const value = rescale(scaled.value, scaled.scale, scale, divide);
  return isIntegral(type) ? fitInteger(value, type) : fitsPrecision(value, precision) ? value : undefined;
}
