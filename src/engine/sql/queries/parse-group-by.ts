import { SqlError } from '../../../spark/sql/sql-error.js';
import type { GroupBy, Syntax } from '../ast.js';
import type { Cursor } from '../cursor.js';

/** Every column of a CUBE doubles the number of sets, and each set is one more copy of the input. */
const MAX_GROUPING_SETS = 4096;

type Sets = Required<GroupBy>;

export function parseGroupBy(cursor: Cursor): GroupBy {
  const parts = cursor.list((): GroupBy => parseAnalytics(cursor) ?? { keys: [cursor.expression()] });
  const keys = parts.flatMap((part) => part.keys);
  if (parts.some(({ sets }) => sets))
    return {
      keys,
      sets: product(
        cursor,
        parts.map((part) => part.sets ?? [part.keys]),
      ),
    };

  const singly = keys.map((key) => [key]);
  if (cursor.accept('WITH ROLLUP')) return rollup(cursor, singly);
  if (cursor.accept('WITH CUBE')) return cube(cursor, singly);
  return cursor.sees('GROUPING SETS') ? { keys, sets: parseAnalytics(cursor)?.sets } : { keys };
}

function parseAnalytics(cursor: Cursor): Sets | undefined {
  const listOf = <T>(item: () => T): T[] =>
    cursor.nested(() => cursor.parenthesized(() => cursor.list(item)));
  if (cursor.sees('ROLLUP (') && cursor.accept('ROLLUP'))
    return rollup(
      cursor,
      listOf(() => parseSet(cursor)),
    );
  if (cursor.sees('CUBE (') && cursor.accept('CUBE'))
    return cube(
      cursor,
      listOf(() => parseSet(cursor)),
    );
  if (!cursor.accept('GROUPING SETS')) return undefined;

  const sets = listOf(() => parseAnalytics(cursor)?.sets ?? [parseSet(cursor)]).flat();
  checkCount(cursor, sets.length);
  return { keys: [...new Set(sets.flat())], sets };
}

function parseSet(cursor: Cursor): Syntax[] {
  if (cursor.accept('( )')) return [];
  const isRow = cursor.sees('(');
  const set = cursor.expression();
  return isRow && set.kind === 'call' && set.name === 'struct' ? set.args : [set];
}

function rollup(cursor: Cursor, groups: readonly Syntax[][]): Sets {
  checkCount(cursor, groups.length + 1);
  const sets = groups.map((_, dropped) => groups.slice(0, groups.length - dropped).flat());
  return { keys: groups.flat(), sets: [...sets, []] };
}

function cube(cursor: Cursor, groups: readonly Syntax[][]): Sets {
  return {
    keys: groups.flat(),
    sets: product(
      cursor,
      groups.map((group) => [group, []]),
    ),
  };
}

/** Every way of taking one set from each choice. */
function product(cursor: Cursor, choices: readonly Syntax[][][]): Syntax[][] {
  checkCount(
    cursor,
    choices.reduce((count, { length }) => count * length, 1),
  );
  return choices.reduce(
    (sets, choice) => sets.flatMap((set) => choice.map((more) => [...set, ...more])),
    [[]],
  );
}

function checkCount({ position }: Cursor, count: number): void {
  if (count > MAX_GROUPING_SETS)
    throw new SqlError(`GROUP BY has more than ${MAX_GROUPING_SETS} grouping sets`, position);
}
