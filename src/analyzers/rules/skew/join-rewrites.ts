/** Changes to a job's code for a hot key in a join that no setting makes AQE split. */
import type { QueryFacts } from '../../../model/facts.js';
import { childOn, keepsUnmatched, keysOn, otherSide, type Side } from '../../../spark/plan/joins.js';
import { keyTerms, tableName } from '../../advice/rewrite-terms.js';
import { identifiers } from '../../advice/sql-text.js';
import type { Advice } from '../../rule.js';
import type { HotJoin, HotKey } from './hot-key.js';
import { evenSpreadHint, findHotKey, piecesFor, type Source } from './key-rewrites.js';

export const SMALLER_SPLITS =
  'If the map tasks scan files that can be split, a lower spark.sql.files.maxPartitionBytes gives more of them.';

/** In the suggested code, the hot side has the alias `h` and the other side has `o`. */
function sidesOf(join: HotJoin): { hot: Source; other: Source; on: string } {
  const [hot, other] = [sourceOn(join, join.hotSide), sourceOn(join, otherSide(join.hotSide))];
  const pairs = hot.keys.map(
    (key, i) => `${identifiers([key], 'h')} = ${identifiers([other.keys[i] ?? '<key>'], 'o')}`,
  );
  return { hot, other, on: [...pairs, ...(join.hasCondition ? ['<rest_of_condition>'] : [])].join(' AND ') };
}

function sourceOn(join: HotJoin, side: Side): Source {
  const child = childOn(join, side);
  const keys = child ? keyTerms(child, keysOn(join, side)) : [];
  const neverNull = keepsUnmatched(join.type, side) ? [] : keysOn(join, side);
  return {
    table: tableName(child, side === join.hotSide ? '<hot_side>' : '<other_side>', neverNull),
    keys: keys.length > 0 ? keys : ['<key>'],
  };
}

const isOuter = ({ type }: HotJoin): boolean => ['LeftOuter', 'RightOuter', 'FullOuter'].includes(type);

/** The keyword for the join with its hot side written first. That order is possible wherever AQE can split that side. */
function keywordOf(join: HotJoin): string {
  if (isOuter(join)) return 'LEFT JOIN';
  return (
    { Inner: 'JOIN', Cross: 'JOIN', LeftSemi: 'LEFT SEMI JOIN', LeftAnti: 'LEFT ANTI JOIN' }[join.type] ??
    '<join>'
  );
}

/** Spark drops NULL keys before an inner join by itself, but must carry them through an outer join. */
export function findHotJoinKey(join: HotJoin): string {
  const { hot, other, on } = sidesOf(join);
  if (!isOuter(join)) return findHotKey(hot);
  const key = identifiers(hot.keys.slice(0, 1), 'h');
  return [
    findHotKey(hot),
    '-- A NULL key never matches. If the hot key is NULL, keep those rows out of the join:',
    `SELECT ... FROM ${hot.table} h LEFT JOIN ${other.table} o ON ${on} WHERE ${key} IS NOT NULL`,
    `UNION ALL SELECT ... FROM ${hot.table} h WHERE ${key} IS NULL;`,
  ].join('\n');
}

export function saltJoin(key: HotKey, join: HotJoin): Advice {
  const { hot, other, on } = sidesOf(join);
  const pieces = piecesFor(key);
  return {
    text:
      `No setting makes AQE split this join. Salt the key: spread the hot side's rows over ${pieces} groups, and copy ` +
      'the other side to each group. If the other side is small, a BROADCAST hint on it is simpler.',
    code: [
      // A hash, unlike rand(), gives a retried task the same salts, and so loses no rows.
      `SELECT ... FROM (SELECT *, pmod(hash(*), ${pieces}) AS salt FROM ${hot.table}) h`,
      `${keywordOf(join)} (SELECT *, explode(sequence(0, ${pieces - 1})) AS salt FROM ${other.table}) o`,
      `  ON ${on} AND h.salt = o.salt;`,
    ].join('\n'),
  };
}

/** For a type of join in which AQE cannot split the hot side. */
export function rewriteUnsplittableJoin(join: HotJoin): Advice {
  const { hot, other, on } = sidesOf(join);
  const columns = identifiers(join.hasCondition ? [...hot.keys, '<columns_in_condition>'] : hot.keys);
  const distinctKeys = `(SELECT DISTINCT ${columns} FROM ${hot.table}) h`;
  if (isOuter(join)) {
    return {
      text: "No setting helps by itself. Rewrite the join as one that AQE can split, and add the other side's unmatched rows with a union.",
      code: [
        `SELECT ... FROM ${hot.table} h ${join.type === 'FullOuter' ? 'LEFT JOIN' : 'JOIN'} ${other.table} o ON ${on}`,
        'UNION ALL',
        `SELECT ... FROM ${other.table} o LEFT ANTI JOIN ${distinctKeys} ON ${on};`,
      ].join('\n'),
    };
  }
  if (join.type === 'LeftSemi' || join.type === 'LeftAnti') {
    return {
      text: join.hasCondition
        ? 'No setting helps. This join only tests whether a match exists, so deduplicate the hot side on the key and the columns ' +
          'that the condition reads. If the condition is one < or > comparison, the min or max for each key is enough.'
        : 'No setting helps. This join only tests whether a key exists, so deduplicate the hot side on the key.',
      code: `SELECT ... FROM ${other.table} o ${keywordOf(join)} ${distinctKeys} ON ${on};`,
    };
  }
  // It comes from EXISTS or IN inside a larger condition, or from a scalar subquery. SQL has no keyword for such a join.
  return {
    text: 'No setting helps. This join comes from a subquery. If the subquery only tests whether a row exists, deduplicate it on the key.',
    code: findHotKey(hot),
  };
}

/** @param writers How many map tasks share the hot key's rows so far. */
export function spreadOverMapTasks(key: HotKey, join: HotJoin, writers = 1): Advice {
  const { hot, other, on } = sidesOf(join);
  return {
    text:
      `Spread the hot side over more map tasks before the join, so that AQE can split it into more pieces. ${SMALLER_SPLITS} ` +
      'Otherwise repartition that side, which costs one more shuffle.',
    code: [
      `SELECT ... FROM (SELECT /*+ REPARTITION(${piecesFor(key) * writers}) */ * FROM ${hot.table}) h`,
      `${keywordOf(join)} ${other.table} o ON ${on};`,
    ].join('\n'),
  };
}

export function rebalanceStreamedSide(query: QueryFacts, key: HotKey, join: HotJoin): Advice {
  return {
    text:
      'The skew-join settings do not apply to a broadcast join. Such a join needs no partitioning by key, ' +
      'so spread the side that is not broadcast evenly.',
    // NOT IN also runs as a broadcast join, and writing it out as a join would change how it treats NULLs.
    code: `-- In place of that side:\n(SELECT /*+ ${evenSpreadHint(query, key)} */ * FROM ${sidesOf(join).hot.table})`,
  };
}
