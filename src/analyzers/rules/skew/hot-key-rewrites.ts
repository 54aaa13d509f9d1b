/** Changes to a job's code for a hot key that no setting can split. */
import type { QueryFacts } from '../../../model/facts.js';
import { REBALANCE_SKEW_ENABLED } from '../../../spark/settings/conf.js';
import {
  childOn,
  hasCondition,
  keepsUnmatched,
  keysOn,
  otherSide,
  type Side,
} from '../../../spark/plan/joins.js';
import { isAggregate, isWindow, shuffleOf } from '../../../spark/plan/nodes.js';
import type { PlanNode } from '../../../spark/plan/tree.js';
import { collectingAggregateOf } from './heavy-task.js';
import type { HotJoin, HotKey } from './hot-key.js';
import type { Advice } from '../../rule.js';
import { consumersOf } from '../../query/stage-graph.js';
import { powerOfTwoAbove } from '../../advice/changes.js';
import { boundTheList } from './giant-row-remedy.js';
import { keyTerms, tableName } from '../../advice/rewrite-terms.js';
import { identifiers } from '../../advice/sql-text.js';

interface Named {
  readonly table: string;
  readonly keys: readonly string[];
}

function named(join: HotJoin, side: Side): Named {
  const child = childOn(join.node, side);
  const keys = child ? keyTerms(child, keysOn(join, side)) : [];
  const neverNull = keepsUnmatched(join.type, side) ? [] : keysOn(join, side);
  return {
    table: tableName(child, side === join.hotSide ? '<hot_side>' : '<other_side>', neverNull),
    keys: keys.length > 0 ? keys : ['<key>'],
  };
}

/** The hot side is `h` and the other `o`. */
function sidesOf(join: HotJoin): { hot: Named; other: Named; on: string } {
  const [hot, other] = [named(join, join.hotSide), named(join, otherSide(join.hotSide))];
  const pairs = hot.keys.map(
    (key, i) => `${identifiers([key], 'h')} = ${identifiers([other.keys[i] ?? '<key>'], 'o')}`,
  );
  return {
    hot,
    other,
    on: [...pairs, ...(hasCondition(join.node) ? ['<rest_of_condition>'] : [])].join(' AND '),
  };
}

/** For a join written with the hot side first, which it can be wherever that side can be split. */
function keywordOf({ type }: HotJoin): string {
  if (type.endsWith('Outer')) return 'LEFT JOIN';
  return (
    { Inner: 'JOIN', Cross: 'JOIN', LeftSemi: 'LEFT SEMI JOIN', LeftAnti: 'LEFT ANTI JOIN' }[type] ?? '<join>'
  );
}

/** Enough to bring the heavy task down to its peers. */
const piecesFor = ({ task }: HotKey): number => Math.min(powerOfTwoAbove(task.bytesRatio), 256);

function topKeys({ table, keys }: Named): string[] {
  const list = identifiers(keys);
  return [
    '-- Find the hot value:',
    `SELECT ${list}, count(*) AS n FROM ${table} GROUP BY ${list} ORDER BY n DESC LIMIT 5;`,
  ];
}

/** Spark drops NULL keys before an inner join by itself, but must carry them through an outer one. */
export function findHotKey(join: HotJoin): string {
  const { hot, other, on } = sidesOf(join);
  const key = identifiers(hot.keys.slice(0, 1), 'h');
  const aroundTheJoin = [
    '-- If it is NULL, it never matches, so send those rows around the join:',
    `SELECT ... FROM ${hot.table} h LEFT JOIN ${other.table} o ON ${on} WHERE ${key} IS NOT NULL`,
    `UNION ALL SELECT ... FROM ${hot.table} h WHERE ${key} IS NULL;`,
  ];
  return [...topKeys(hot), ...(join.type.endsWith('Outer') ? aroundTheJoin : [])].join('\n');
}

export function salt(key: HotKey, join: HotJoin): Advice {
  const { hot, other, on } = sidesOf(join);
  const pieces = piecesFor(key);
  return {
    text:
      `No setting makes AQE split this join. Salt it: deal the hot side's rows into ${pieces} groups, and copy ` +
      'the other side to each. If the other side is small, a BROADCAST hint on it is simpler.',
    code: [
      // A hash, unlike rand(), gives a retried task the same salts, and so loses no rows.
      `SELECT ... FROM (SELECT *, pmod(hash(*), ${pieces}) AS salt FROM ${hot.table}) h`,
      `${keywordOf(join)} (SELECT *, explode(sequence(0, ${pieces - 1})) AS salt FROM ${other.table}) o`,
      `  ON ${on} AND h.salt = o.salt;`,
    ].join('\n'),
  };
}

export function splittableJoin(join: HotJoin): Advice {
  const { hot, other, on } = sidesOf(join);
  const conditional = hasCondition(join.node);
  const columns = identifiers(conditional ? [...hot.keys, '<columns_in_condition>'] : hot.keys);
  const distinctKeys = `(SELECT DISTINCT ${columns} FROM ${hot.table}) h`;
  // EXISTS or IN inside a larger condition, or a scalar subquery: no join that SQL can spell.
  if (!/Outer$|^Left(Semi|Anti)$/.test(join.type)) {
    return {
      text: 'No setting helps. This join comes from a subquery. Where that only asks whether a row exists, give it each key once.',
      code: topKeys(hot).join('\n'),
    };
  }
  if (!join.type.endsWith('Outer')) {
    return {
      text: conditional
        ? 'No setting helps. This join only asks whether a match exists, so give it each key once with the values that its ' +
          'condition reads. If that is one comparison by < or >, the min or max for each key is enough.'
        : 'No setting helps. This join only asks whether a key exists, so give it each key once.',
      code: `SELECT ... FROM ${other.table} o ${keywordOf(join)} ${distinctKeys} ON ${on};`,
    };
  }
  return {
    text: "No setting helps alone. Write it as a join that AQE can split, plus the other side's unmatched rows.",
    code: [
      `SELECT ... FROM ${hot.table} h ${join.type === 'FullOuter' ? 'LEFT JOIN' : 'JOIN'} ${other.table} o ON ${on}`,
      'UNION ALL',
      `SELECT ... FROM ${other.table} o LEFT ANTI JOIN ${distinctKeys} ON ${on};`,
    ].join('\n'),
  };
}

export const SMALLER_SPLITS =
  'Where they scan files that can be split, a lower spark.sql.files.maxPartitionBytes gives more of them.';

/** `writers` is the number of map tasks that now share the hot key. */
export function spreadOverMappers(key: HotKey, join: HotJoin, writers = 1): Advice {
  const count = piecesFor(key) * (Number.isFinite(writers) ? writers : 1);
  const { hot, other, on } = sidesOf(join);
  return {
    text: `Spread the hot side over more map tasks before the join, so that AQE has places to cut. ${SMALLER_SPLITS} Otherwise repartition, at the price of one more shuffle.`,
    code: [
      `SELECT ... FROM (SELECT /*+ REPARTITION(${count}) */ * FROM ${hot.table}) h`,
      `${keywordOf(join)} ${other.table} o ON ${on};`,
    ].join('\n'),
  };
}

/** REBALANCE came with Spark 3.2. A repartition without keys spreads rows as evenly. */
function evenSpreadHint({ settings }: QueryFacts, key: HotKey, columns = ''): string {
  if (!settings.supports(REBALANCE_SKEW_ENABLED)) return `REPARTITION(${key.task.stage.profile.tasks})`;
  return columns ? `REBALANCE(${columns})` : 'REBALANCE';
}

export function rebalanceStreamedSide(query: QueryFacts, key: HotKey, join: HotJoin): Advice {
  return {
    text: 'The skew-join settings do not apply to a broadcast join. It needs no partitioning by key, so spread the streamed side evenly.',
    // NOT IN also runs as such a join, and spelling it as one would change what NULLs do.
    code: `-- In place of that side:\n(SELECT /*+ ${evenSpreadHint(query, key)} */ * FROM ${sidesOf(join).hot.table})`,
  };
}

export function withoutJoin(query: QueryFacts, key: HotKey): Advice {
  const { shuffle, consumer, task } = key;
  const collecting = collectingAggregateOf(task.stage);
  if (collecting) return boundTheList(collecting);
  if (!shuffle) {
    return {
      text: 'Combine values before the shuffle (reduceByKey, not groupByKey), or add a salt to the hot key.',
    };
  }

  const keys = keyTerms(shuffle, shuffleOf(shuffle).keys);
  const source = { table: tableName(shuffle, '<source>'), keys: keys.length > 0 ? keys : ['<key>'] };
  const list = identifiers(source.keys);
  if (consumer && isWindow(consumer)) {
    if (!consumersOf(task.stage, shuffle).filter(isWindow).every(isOneValueForKey)) {
      return {
        text:
          'No setting helps: a window needs all the rows of its key in one task, and this one depends on their order. ' +
          'If the hot value needs no result, as NULL or a default often does not, send its rows around the window. ' +
          'If only the first or latest row of a key is kept, use min_by or max_by.',
        code: topKeys(source).join('\n'),
      };
    }
    const on = source.keys.map((name) => `${identifiers([name], 't')} <=> ${identifiers([name], 'g')}`);
    return {
      text:
        'No setting helps: a window needs all the rows of its key in one task. This one computes one value for the key, ' +
        'so aggregate and join that back.',
      code: [
        `SELECT /*+ BROADCAST(g) */ t.*, g.value FROM ${source.table} t`,
        `JOIN (SELECT ${list}, <aggregate> AS value FROM ${source.table} GROUP BY ${list}) g ON ${on.join(' AND ')};`,
      ].join('\n'),
    };
  }
  if (consumer && isAggregate(consumer)) {
    return {
      text:
        'No setting helps. Aggregate in two steps, so that the hot key is first reduced in many tasks. ' +
        'That holds for sums, counts and extremes, but not for a median or a distinct count.',
      code: [
        `SELECT ${list}, <combine>(part) FROM (`,
        `  SELECT ${list}, <aggregate> AS part FROM (SELECT *, pmod(hash(*), ${piecesFor(key)}) AS salt FROM ${source.table})`,
        `  GROUP BY ${list}, salt) GROUP BY ${list};`,
      ].join('\n'),
    };
  }
  if (consumer || shuffle.text.includes('rangepartitioning')) {
    return {
      // One more column only breaks the ties of a sort, but would change a function's groups.
      text: consumer
        ? 'No setting helps. Filter the hot value out and handle it apart.'
        : `No setting helps. Sort by a column with many values after ${list}, or filter the hot value out and handle it apart.`,
      code: topKeys(source).join('\n'),
    };
  }
  return {
    text: 'A repartition keeps each key whole. Rebalance instead, which groups by key as well and lets AQE cut the large ones.',
    code: `SELECT /*+ ${evenSpreadHint(query, key, list)} */ * FROM ${source.table};`,
  };
}

/** Every function sees all the rows of its key, in no order. */
function isOneValueForKey({ text }: PlanNode): boolean {
  const frames = text.split('specifiedwindowframe(').slice(1);
  return (
    frames.length > 0 &&
    frames.every((frame) => /^\w+, unboundedpreceding\$\(\), unboundedfollowing/.test(frame)) &&
    !/ (ASC|DESC) NULLS |more fields/.test(text)
  );
}
