/** The length of a `VARCHAR(n)` column, which only a table's layout keeps and only a write checks. */
import { SqlError } from '../../spark/sql/sql-error.js';
import { batchOf } from '../columns/builder.js';
import { type Column, valueAt } from '../columns/column.js';
import { type DataType, type Member, STRING, structOf, type Value } from '../data-type.js';

function hasLength(type: DataType): boolean {
  if (type.kind === 'struct') return type.members.some((member) => hasLength(member.type));
  return 'element' in type ? hasLength(type.element) : 'maxLength' in type;
}

/** The column as a query sees it. */
export function withoutLengths({ name, type }: Member): Member {
  const plain = (part: DataType): DataType => {
    if (part.kind === 'struct') return structOf(part.members.map(withoutLengths));
    if ('element' in part) return { ...part, element: plain(part.element) } as DataType;
    return part.kind === 'string' ? STRING : part;
  };
  return { name, type: plain(type) };
}

/** As in Spark, spaces beyond the length are cut off, and anything else there fails the write. */
export function fitValue(value: Value, { name, type }: Member): Value {
  if (value === null) return null;
  if (type.kind === 'struct')
    return (value as Value[]).map((part, i) => fitValue(part, { name, type: type.members[i]!.type }));
  if ('element' in type)
    return (value as Value[]).map((part) => fitValue(part, { name, type: type.element }));
  if (type.kind !== 'string' || type.maxLength === undefined) return value;
  if ((value as string).length <= type.maxLength) return value;
  const characters = Array.from(value as string);
  if (characters.slice(type.maxLength).some((character) => character !== ' '))
    throw new SqlError(
      `[EXCEED_LIMIT_LENGTH] The column ${name} takes VARCHAR(${type.maxLength}), and a value has ${characters.length} characters`,
    );
  return characters.slice(0, type.maxLength).join('');
}

export function fitColumn(column: Column, length: number, declared: Member): Column {
  if (!hasLength(declared.type)) return column;
  const values = Array.from({ length }, (_, row) => valueAt(column, row));
  const fitted = values.map((value) => fitValue(value, declared));
  if (fitted.every((value, row) => value === values[row])) return column;
  return batchOf(
    [column.type],
    fitted.map((value) => [value]),
  ).columns[0]!;
}
