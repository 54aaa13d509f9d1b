/** The SQL for the DataFrame methods that need more than one line of it. */
import { type Column, type Columns, columnsOf, sqlOf } from '../../spark/sql/column.js';
import { plainWord, quoteName, quoteNames, wholeNumber } from '../../spark/sql/quoting.js';
import type { JoinType } from '../../spark/sql/row-types.js';
import { SqlError } from '../../spark/sql/sql-error.js';
import type { Member } from '../data-type.js';

export type JoinOn<Left, Right> =
  string | readonly string[] | ((left: Columns<Left>, right: Columns<Right>) => Column);

const JOIN_TYPES: readonly JoinType[] = ['inner', 'left', 'right', 'full', 'semi', 'anti'];
const [LEFT, RIGHT] = ['_left', '_right'];

export function selectList(columns: readonly (readonly [string, Column])[]): string {
  return columns
    .map(([name, column]) => [sqlOf(column), quoteName(name)])
    .map(([value, alias]) => (value === alias ? alias : `${value!} AS ${alias!}`))
    .join(', ');
}

export function joinQuery<Left, Right>(
  left: string,
  right: string,
  on: JoinOn<Left, Right>,
  type: JoinType,
): string {
  if (!JOIN_TYPES.includes(type)) throw new SqlError(`A join's type must be one of ${JOIN_TYPES.join(', ')}`);
  const match =
    typeof on === 'function'
      ? `ON ${sqlOf(on(columnsOf(LEFT), columnsOf(RIGHT)))}`
      : `USING (${quoteNames([on].flat())})`;
  return `SELECT * FROM (${left}) ${LEFT} ${type.toUpperCase()} JOIN (${right}) ${RIGHT} ${match}`;
}

export function unionQuery(
  first: string,
  names: readonly string[],
  second: string,
  otherNames: readonly string[],
): string {
  if (names.length !== otherNames.length)
    throw new SqlError(
      `A union needs the same columns, not (${names.join(', ')}) and (${otherNames.join(', ')})`,
    );
  return `SELECT * FROM (${first}) UNION ALL SELECT ${quoteNames(names)} FROM (${second})`;
}

export function hintText(name: string, args: readonly (number | string)[]): string {
  const list = args.map((arg) =>
    typeof arg === 'number' ? wholeNumber(arg, 'A count of partitions') : quoteName(arg),
  );
  return `/*+ ${plainWord(name).toUpperCase()}${list.length > 0 ? `(${list.join(', ')})` : ''} */`;
}

/** A row is an object, in which one of two such columns would be lost. SQL does not tell names apart by case. */
export function refuseRepeats(members: readonly Member[]): readonly Member[] {
  const names = members.map(({ name }) => name.toLowerCase());
  const repeat = members.find((_, i) => names.indexOf(names[i]!) < i);
  if (repeat) throw new SqlError(`Two columns are named ${repeat.name}; rename one with select or AS`);
  return members;
}
