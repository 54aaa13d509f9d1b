import { listOf } from '../../../base/format.js';
import type { StageFacts } from '../../../model/facts.js';
import { withoutIds, type Expression } from '../../../spark/plan/expressions.js';
import { isAggregate, isFileScan, isShuffle } from '../../../spark/plan/kinds.js';
import type { Aggregate, Operator } from '../../../spark/plan/operator.js';
import { keyTerms, tableName } from '../../advice/rewrite-terms.js';
import { identifiers } from '../../advice/sql-text.js';
import type { Advice } from '../../rule.js';
import { collectingAggregateOf, isCollecting } from './heavy-task.js';

const NO_SETTING = 'No setting helps: more partitions, more memory and salting all leave the row whole.';

/** @param carrier The operator through which the giant rows pass. */
export function giantRowRemedy(
  stage: StageFacts | undefined,
  carrier: Operator | undefined,
  measuredColumn?: string,
): Advice {
  const collecting = stage && collectingAggregateOf(stage);
  if (collecting) return collectInChunks(collecting);

  const keys = isShuffle(carrier) ? carrier.keys : [];
  const suspects = carrier ? wideColumnsOf(carrier).filter((column) => !keys.includes(column)) : [];
  const names = measuredColumn === undefined ? suspects.map(withoutIds) : [measuredColumn];
  const column = names.length === 1 ? identifiers(names) : '<wide_column>';
  const lengths = (names.length > 0 ? names : [column]).map((name) => `length(${identifiers([name])})`);
  const longest =
    lengths.length > 1 ? `${lengths.join(', ')}, greatest(${lengths.join(', ')})` : lengths.join();
  const key = carrier && keys.length > 0 ? identifiers(keyTerms(carrier, keys)) : '<key>';
  const table = tableName(carrier, '<source>');
  const opening =
    names.length === 0
      ? 'Find the wide column.'
      : `The wide column is ${names.length > 1 ? 'one of ' : ''}${listOf(names, 6)}.`;
  return {
    text:
      `${opening} Reduce it to what the query needs before it is shuffled or stored, ` +
      `or move it to its own table with one row for each element. ${NO_SETTING}`,
    code: [
      '-- Find the giant rows (for an array or a map, use size instead of length):',
      `SELECT ${key}, ${longest} AS n FROM ${table} ORDER BY n DESC LIMIT 10;`,
      '-- Then keep only the part that is used, for example:',
      `SELECT ..., substring(${column}, 1, <length_used>) AS ${column} FROM ${table};`,
    ].join('\n'),
  };
}

export function collectInChunks(aggregate: Aggregate): Advice {
  const { keys, functions } = aggregate;
  const call = functions.find(isCollecting);
  const collect = call?.name ?? 'collect_list';
  const [collected = '<column>'] = keyTerms(aggregate, call?.arguments.slice(0, 1) ?? []);
  const column = identifiers([collected]);
  const group = identifiers(keyTerms(aggregate, keys));
  const by = group && `${group}, `;
  // If the aggregate computes more than this list, the suggested code must not look complete.
  const rest = functions.length > 1 || call?.filtered ? ', ...' : '';
  return {
    text:
      `${collect}(${collected}) packs all the rows of a hot key into one row. Aggregate the values directly, ` +
      `or collect them in chunks, so that later steps get several rows for a key. ${NO_SETTING}`,
    code: [
      `SELECT ${by}pmod(hash(${column}), 64) AS chunk, ${collect}(${column}) AS items${rest}`,
      `FROM ${tableName(aggregate.children[0], '<source>')} GROUP BY ${by}chunk;`,
    ].join('\n'),
  };
}

/** The operator's output columns that could hold a giant value. */
function wideColumnsOf(operator: Operator): readonly Expression[] {
  if (operator.kind === 'project' || isFileScan(operator)) return operator.wideColumns;
  return isAggregate(operator) ? [] : operator.children.flatMap(wideColumnsOf);
}
