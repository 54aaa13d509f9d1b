/** stack and json_tuple, as the array of structs that `inline` turns into the same rows. */
import { SqlError } from '../../../spark/sql/sql-error.js';
import { sameType, STRING, VOID } from '../../data-type.js';
import { constantValue } from '../../expressions/constant.js';
import { type Expression, literal } from '../../expressions/expression.js';
import { applyFunction } from '../../expressions/functions/apply.js';

const MAX_STACKED_ROWS = 20_000;

export function asRows(name: string, args: readonly Expression[]): Expression | undefined {
  if (name === 'stack') return arrayOfRows(stacked(args), 'col');
  return name === 'json_tuple' ? arrayOfRows([extracted(args)], 'c') : undefined;
}

function arrayOfRows(rows: readonly Expression[][], prefix: string): Expression {
  const struct = (row: Expression[]): Expression =>
    applyFunction('named_struct', ...row.flatMap((cell, i) => [literal(`${prefix}${i}`, STRING), cell]));
  return applyFunction('array', ...rows.map(struct));
}

function stacked([count, ...cells]: readonly Expression[]): Expression[][] {
  const height = count?.type.kind === 'int' ? constantValue(count) : undefined;
  if (typeof height !== 'number' || height < 1 || height > MAX_STACKED_ROWS || cells.length === 0)
    throw new SqlError(
      `stack takes a constant number of rows up to ${MAX_STACKED_ROWS}, and then their values`,
    );

  const width = Math.ceil(cells.length / height);
  const types = Array.from({ length: width }, (_, column) => {
    const given = cells.filter(({ type }, i) => i % width === column && type.kind !== 'void');
    if (given.every(({ type }) => sameType(type, given[0]!.type))) return given[0]?.type ?? VOID;
    throw new SqlError(`The values in column ${column + 1} of stack must have one type`);
  });
  return Array.from({ length: height }, (_, row) =>
    types.map((type, column) => cells[row * width + column] ?? literal(null, type)),
  );
}

function extracted([json, ...keys]: readonly Expression[]): Expression[] {
  if (json?.type.kind !== 'string' || keys.length === 0 || keys.some(({ type }) => type.kind !== 'string'))
    throw new SqlError('json_tuple takes a string and at least one key, which is a string too');
  return keys.map((key) => applyFunction('json_member', json, key));
}
