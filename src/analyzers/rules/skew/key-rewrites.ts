/** Changes to a job's code for a hot key outside a join, and the pieces of code that the rewrites of joins share. */
import type { QueryFacts } from '../../../model/facts.js';
import { isWindow } from '../../../spark/plan/kinds.js';
import { REBALANCE_SKEW_ENABLED } from '../../../spark/settings/conf.js';
import { powerOfTwoAbove } from '../../advice/changes.js';
import { keyTerms, tableName } from '../../advice/rewrite-terms.js';
import { identifiers } from '../../advice/sql-text.js';
import { consumersOf } from '../../query/stage-graph.js';
import type { Advice } from '../../rule.js';
import { collectInChunks } from './giant-row-remedy.js';
import { collectingAggregateOf } from './heavy-task.js';
import type { HotKey } from './hot-key.js';

/** What the suggested code calls some rows and their key columns. */
export interface Source {
  readonly table: string;
  readonly keys: readonly string[];
}

const MAX_PIECES = 256;

/** Enough pieces to bring the heavy task down to the size of the median task. */
export const piecesFor = ({ task }: HotKey): number => Math.min(powerOfTwoAbove(task.bytesRatio), MAX_PIECES);

export function findHotKey({ table, keys }: Source): string {
  const list = identifiers(keys);
  return `-- Find the hot key:\nSELECT ${list}, count(*) AS n FROM ${table} GROUP BY ${list} ORDER BY n DESC LIMIT 5;`;
}

/** REBALANCE came with Spark 3.2. Before that, a repartition without keys spreads rows as evenly. */
export function evenSpreadHint({ settings }: QueryFacts, key: HotKey, columns = ''): string {
  if (!settings.supports(REBALANCE_SKEW_ENABLED)) return `REPARTITION(${key.task.stage.profile.tasks})`;
  return columns ? `REBALANCE(${columns})` : 'REBALANCE';
}

export function rewriteWithoutJoin(query: QueryFacts, key: HotKey): Advice {
  const { shuffle, consumer, task } = key;
  const collecting = collectingAggregateOf(task.stage);
  if (collecting) return collectInChunks(collecting);
  if (!shuffle) {
    return {
      text:
        query.id === null
          ? 'Combine values before the shuffle (reduceByKey, not groupByKey), or salt the hot key.'
          : "Count the rows for each key in this stage's inputs. Then filter the hot key out, or salt it.",
    };
  }

  const keys = keyTerms(shuffle, shuffle.keys);
  const source = { table: tableName(shuffle, '<source>'), keys: keys.length > 0 ? keys : ['<key>'] };
  const list = identifiers(source.keys);
  if (consumer?.kind === 'window') {
    const windows = consumersOf(task.stage, shuffle).filter(isWindow);
    return windows.every(({ oneValuePerKey }) => oneValuePerKey)
      ? aggregateAndJoin(source)
      : avoidWindow(source);
  }
  if (consumer?.kind === 'aggregate') return aggregateInTwoSteps(source, piecesFor(key));
  if (consumer || shuffle.partitioning === 'range') {
    return {
      // One more column only breaks the ties of a sort, but it would change the groups that a function gets.
      text: consumer
        ? 'No setting helps. Filter the hot key out, and process its rows separately.'
        : `No setting helps. After ${list}, sort by a column with many values. Or filter the hot key out, and process its rows separately.`,
      code: findHotKey(source),
    };
  }
  return {
    text: 'A repartition puts all the rows of a key in one partition. Use a rebalance instead: it also groups rows by key, but lets AQE split large partitions.',
    code: `SELECT /*+ ${evenSpreadHint(query, key, list)} */ * FROM ${source.table};`,
  };
}

const WINDOW_LIMIT = 'No setting helps, because a window needs all the rows of a key in one task.';

function avoidWindow(source: Source): Advice {
  return {
    text:
      `${WINDOW_LIMIT} This window also depends on their order. If the hot key needs no result, which is often true of NULL ` +
      'or a default value, keep its rows out of the window. If you keep only the first or latest row of each key, use min_by or max_by.',
    code: findHotKey(source),
  };
}

function aggregateAndJoin({ table, keys }: Source): Advice {
  const list = identifiers(keys);
  const on = keys.map((name) => `${identifiers([name], 't')} <=> ${identifiers([name], 'g')}`);
  return {
    text: `${WINDOW_LIMIT} This window computes one value for each key, so compute that with GROUP BY and join it back.`,
    code: [
      `SELECT /*+ BROADCAST(g) */ t.*, g.value FROM ${table} t`,
      `JOIN (SELECT ${list}, <aggregate> AS value FROM ${table} GROUP BY ${list}) g ON ${on.join(' AND ')};`,
    ].join('\n'),
  };
}

function aggregateInTwoSteps({ table, keys }: Source, pieces: number): Advice {
  const list = identifiers(keys);
  return {
    text:
      "No setting helps. Aggregate in two steps, so that many tasks share the hot key's rows in the first step. " +
      'This works for sum, count, min and max, but not for a median or a distinct count.',
    code: [
      `SELECT ${list}, <combine>(part) FROM (`,
      `  SELECT ${list}, <aggregate> AS part FROM (SELECT *, pmod(hash(*), ${pieces}) AS salt FROM ${table})`,
      `  GROUP BY ${list}, salt) GROUP BY ${list};`,
    ].join('\n'),
  };
}
