/** The share of rows that meet a condition, if values are spread evenly and columns are independent. */
import type { Attribute, Call, Expression } from '../expressions/expression.js';
import { type ColumnStatistics, position } from './column-statistics.js';

export type StatisticsOf = (column: Attribute) => ColumnStatistics | undefined;

const MIRRORED = new Map(Object.entries({ '<': '>', '<=': '>=', '>': '<', '>=': '<=' }));

/** Returns undefined where the statistics do not tell. */
export function selectivity(
  condition: Expression,
  rows: number,
  statisticsOf: StatisticsOf,
): number | undefined {
  if (condition.kind !== 'call') return undefined;
  const parts = (): (number | undefined)[] =>
    condition.args.map((arg) => selectivity(arg, rows, statisticsOf));
  switch (condition.name) {
    case 'and':
      return parts().reduce<number>((share, part = 1) => share * part, 1);
    case 'or':
      return parts().reduce<number>((share, part = 1) => share + part - share * part, 0);
    case 'not': {
      const [part] = parts();
      return part === undefined ? undefined : 1 - part;
    }
    default:
      return ofComparison(condition, rows, statisticsOf);
  }
}

function ofComparison({ name, args }: Call, rows: number, statisticsOf: StatisticsOf): number | undefined {
  const isMirrored = args[0]?.kind === 'literal' && name !== 'in';
  const [column, ...constants] = isMirrored ? args.toReversed() : args;
  const statistics = column?.kind === 'attribute' ? statisticsOf(column) : undefined;
  if (!statistics || !constants.every((constant) => constant.kind === 'literal')) return undefined;

  const { distinct, nulls, range } = statistics;
  const values = constants.map(({ value, type }) => position(value, type));
  const operator = (isMirrored ? MIRRORED.get(name) : undefined) ?? name;
  if (operator === 'isnull' || operator === 'isnotnull') {
    const share = Math.min(1, nulls / Math.max(rows, 1));
    return operator === 'isnull' ? share : 1 - share;
  }
  if (['=', '<=>', 'in'].includes(operator)) {
    const possible = values.filter(
      (value) => value === undefined || !range || (value >= range[0] && value <= range[1]),
    );
    return Math.min(1, possible.length / Math.max(distinct, 1));
  }
  const [value] = values;
  if (!MIRRORED.has(operator) || !range || value === undefined) return undefined;
  const [min, max] = range;
  const [near, far, distance] = operator.startsWith('<') ? [min, max, value - min] : [max, min, max - value];
  const isInclusive = operator.endsWith('=');
  if (value === near) return isInclusive ? 1 / Math.max(distinct, 1) : 0;
  if (value === far && !isInclusive) return 1 - 1 / Math.max(distinct, 1);
  return Math.min(1, Math.max(0, distance / (max - min)));
}
