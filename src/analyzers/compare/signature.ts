/** Recognizes a query in another run. Ids, line numbers, literals and the physical plan all move, so none counts. */
import { createHash } from 'node:crypto';
import type { QueryFacts } from '../../model/facts.js';
import { withoutRunMarks } from '../../model/job-identity.js';
import { joinOf } from '../../spark/plan/joins.js';
import { aggregationOf, isAggregate, isSubquery, isWindow, sourceOf } from '../../spark/plan/nodes.js';
import { columnsIn, withoutIds } from '../../spark/plan/text.js';
import { nodesOf, type PlanNode } from '../../spark/plan/tree.js';

/** Equal for queries that read and write the same tables, and join, filter and aggregate by the same columns. */
export function signatureOf(query: QueryFacts): string {
  // Subqueries come and go with the plan: bloom filters, and pruning by a broadcast.
  const traits = query.plan
    ? nodesOf(query.plan, (node) => !isSubquery(node)).flatMap(traitsOf)
    : query.stages.map(({ name }) => withoutNumbers(name));
  const distinct = new Set([...new Set(traits)].map(withoutRunMarks));
  return createHash('sha256')
    .update([...distinct].sort().join('\n'))
    .digest('base64url')
    .slice(0, 16);
}

/** A description or call site without what changes from day to day, or with an edit above it. */
export const withoutNumbers = (text: string): string => withoutRunMarks(text).replace(/\d+/g, '');

/** The last part of a dated path can be a bare day or hour. */
export const lastingName = (table: string): string => withoutRunMarks(table).replace(/^\d+$/, '');

function traitsOf(node: PlanNode): string[] {
  const source = sourceOf(node);
  if (source !== undefined) return [`reads ${lastingName(source)}`];
  const join = joinOf(node);
  if (join) return [`joins ${join.type}`, ...columnsOf([...join.leftKeys, ...join.rightKeys].join())];
  if (node.name === 'Filter') return columnsOf(node.text);
  if (isWindow(node)) return ['window'];
  if (isAggregate(node)) {
    const { keys, functions } = aggregationOf(node);
    return [
      ...columnsOf(keys.join()),
      ...functions.map((call) => call.replace(/^(partial|merge)_|\(.*/gs, '')),
    ];
  }
  const target = /^Execute \w+ (\S+),/.exec(node.text)?.[1];
  return target === undefined ? [] : [`writes ${lastingName(target.split('/').at(-1) ?? '')}`];
}

const columnsOf = (text: string): string[] => columnsIn(text).map((column) => `by ${withoutIds(column)}`);
