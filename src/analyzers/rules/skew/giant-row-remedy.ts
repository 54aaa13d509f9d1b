import type { StageFacts } from '../../../model/facts.js';
import { listOf } from '../../../base/format.js';
import { aggregationOf, isAggregate, isFileScan, isShuffle, shuffleOf } from '../../../spark/plan/nodes.js';
import { columnsIn, listAfter, withoutIds } from '../../../spark/plan/text.js';
import type { PlanNode } from '../../../spark/plan/tree.js';
import { collectingAggregateOf } from './heavy-task.js';
import type { Advice } from '../../rule.js';
import { keyTerms, tableName } from '../../advice/rewrite-terms.js';
import { identifiers } from '../../advice/sql-text.js';

const NO_SETTING = 'No setting helps: more partitions, more memory and salting all leave the row whole.';

export function giantRowRemedy(
  stage: StageFacts | undefined,
  carrier: PlanNode | undefined,
  measuredColumn?: string,
): Advice {
  const collecting = stage && collectingAggregateOf(stage);
  if (collecting) return boundTheList(collecting);

  const keys = carrier && isShuffle(carrier) ? shuffleOf(carrier).keys : [];
  const suspects = carrier ? wideColumnsOf(carrier).filter((column) => !keys.includes(column)) : [];
  const names = measuredColumn === undefined ? suspects.map(withoutIds) : [measuredColumn];
  const column = names.length === 1 ? identifiers(names) : '<wide_column>';
  const lengths = (names.length > 0 ? names : [column]).map((name) => `length(${identifiers([name])})`);
  const longest =
    lengths.length > 1 ? `${lengths.join(', ')}, greatest(${lengths.join(', ')})` : lengths.join();
  const kept = carrier && keys.length > 0 ? identifiers(keyTerms(carrier, keys)) : '<key>';
  const table = tableName(carrier, '<source>');
  const suspect =
    names.length === 1
      ? `The wide column is ${names.join()}. `
      : names.length > 1
        ? `The wide column is one of ${listOf(names, 6)}. `
        : '';
  return {
    text:
      `${suspect}Reduce it to what the query needs before it is shuffled or stored, ` +
      `or move it to a table of its own with one row for each element. ${NO_SETTING}`,
    code: [
      '-- Find the rows (for an array or a map, use size):',
      `SELECT ${kept}, ${longest} AS n FROM ${table} ORDER BY n DESC LIMIT 10;`,
      '-- Then carry only what is used, for example:',
      `SELECT ..., substring(${column}, 1, <length_used>) AS ${column} FROM ${table};`,
    ].join('\n'),
  };
}

export function boundTheList(aggregate: PlanNode): Advice {
  const { keys, functions } = aggregationOf(aggregate);
  const call = functions.find((each) => each.includes('collect_')) ?? '';
  const collect = call.includes('collect_set(') ? 'collect_set' : 'collect_list';
  const [collected = '<column>'] = keyTerms(aggregate, listAfter(call, '(').slice(0, 1));
  const group = identifiers(keyTerms(aggregate, keys));
  const column = identifiers([collected]);
  const by = group && `${group}, `;
  // The rewrite must not pass for the whole of an aggregate that computes more.
  const rest = functions.length > 1 || call.includes(' FILTER ') ? ', ...' : '';
  return {
    text:
      `Collecting ${collected} puts all the rows of a hot key into one. Aggregate the values directly, ` +
      `or cut each list into chunks, which gives its readers several rows for a key. ${NO_SETTING}`,
    code: [
      `SELECT ${by}pmod(hash(${column}), 64) AS chunk, ${collect}(${column}) AS items${rest}`,
      `FROM ${tableName(aggregate.children[0], '<source>')} GROUP BY ${by}chunk;`,
    ].join('\n'),
  };
}

/** The columns leaving a node that could hold much. Plan text marks a BIGINT with an L, and a scan gives all types. */
function wideColumnsOf(node: PlanNode): string[] {
  if (isAggregate(node)) return [];
  if (node.name !== 'Project' && !isFileScan(node)) return node.children.flatMap(wideColumnsOf);
  const schema = node.metadata.ReadSchema;
  return listAfter(node.text, '[')
    .flatMap((item) => columnsIn(item.slice(item.lastIndexOf(' ') + 1)))
    .filter((column) => !column.endsWith('L'))
    .filter(
      (column) =>
        !schema ||
        ['string', 'binary', 'array', 'map', 'struct', 'variant'].some((type) =>
          schema.includes(`${withoutIds(column)}:${type}`),
        ),
    );
}
