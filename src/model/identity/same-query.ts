/**
 * Defines "the same query" for `regression`, `diff` and the resolving of alerts. Ids, line numbers, literals and the
 * physical plan all change between runs, so none of them counts.
 */
import { createHash } from 'node:crypto';
import { groupBy } from '../../base/statistics.js';
import { sourceLineOf } from '../../spark/events/call-sites.js';
import { columnsIn, withoutIds, type Expression } from '../../spark/plan/expressions.js';
import { isKeyedJoin, isScan, isSubquery } from '../../spark/plan/kinds.js';
import type { Operator } from '../../spark/plan/operator.js';
import { nodesOf } from '../../spark/plan/tree.js';
import type { Pair } from '../comparison.js';
import { pairUp } from './pair-up.js';
import { lastingName, withoutRunMarks } from './run-marks.js';

/** The history stores it with each query. Changing how it is derived needs a migration. */
export interface QueryIdentity {
  /** Equal for queries that read and write the same tables, and join, filter and aggregate by the same columns. */
  readonly signature: string;
  /** The tables that it reads, one on each line. A fix can change the signature, but seldom changes these. */
  readonly tables: string;
}

export interface DescribedQuery extends QueryIdentity {
  /** Its SQL text, job description or call site. */
  readonly description: string;
}

interface Work {
  readonly plan: Operator | undefined;
  readonly stages: readonly { readonly name: string }[];
}

/** A Spark job outside SQL has no plan, and is known by the call sites of its stages. */
export function identityOf({ plan, stages }: Work): QueryIdentity {
  if (!plan) return { signature: signatureOf(stages.map(({ name }) => lastingPartOf(name))), tables: '' };
  const tables = nodesOf(plan).flatMap((operator) => (isScan(operator) ? (operator.table ?? []) : []));
  return {
    // The planner adds and drops subqueries of its own, for bloom filters and partition pruning.
    signature: signatureOf(nodesOf(plan, (operator) => !isSubquery(operator)).flatMap(traitsOf)),
    // A table whose whole name is a date still counts as a table.
    tables: sortedLines(tables, (table) => lastingName(table) || '*'),
  };
}

/**
 * Pairs each query of one run with the same query of another, if it has one. Both lists are in the order in which
 * the queries ran. Queries with one signature are paired first, and then those that have been edited.
 */
export function pairQueries<T extends DescribedQuery>(before: readonly T[], after: readonly T[]): Pair<T>[] {
  const labelOf = labeller();
  const tablesAndLabel = (query: T): string => JSON.stringify([query.tables, labelOf(query)]);
  const findPositions = (): Map<T, string> => {
    const earlierQueries = new Set(before.map(tablesAndLabel));
    return new Map([
      ...positionsByTables(before),
      // A query that the earlier run also had is not the rewrite of another.
      ...positionsByTables(after).filter(([query]) => !earlierQueries.has(tablesAndLabel(query))),
    ]);
  };
  let positions: Map<T, string> | undefined;
  return pairUp(before, after, [
    ({ signature, description }) => `${signature} ${description}`,
    (query) => `${query.signature} ${labelOf(query)}`,
    // The signature of a query that reads no table says too little on its own.
    ({ signature, tables }) => (tables === '' ? undefined : signature),
    tablesAndLabel,
    // A rewrite changes both the signature and the description, and leaves only the query's position.
    (query) => (positions ??= findPositions()).get(query),
  ]);
}

/**
 * Finding a description's lasting part is slow, and a loop or a stream has thousands that differ only in their numbers.
 * Those share the label of the first.
 */
function labeller(): (query: DescribedQuery) => string {
  const labels = new Map<string, string>();
  return ({ description }) => {
    const shape = description.replace(/\d+/g, '0');
    const label = labels.get(shape) ?? lastingPartOf(description);
    labels.set(shape, label);
    return label;
  };
}

/** Gives keys such as "2 of 3 on orders", which match only if both runs have as many queries on those tables. */
function positionsByTables<T extends QueryIdentity>(queries: readonly T[]): [T, string][] {
  const readers = queries.filter(({ tables }) => tables !== '');
  return [...groupBy(readers, ({ tables }) => tables)].flatMap(([tables, group]) =>
    group.map((query, index): [T, string] => [query, `${index + 1} of ${group.length} on ${tables}`]),
  );
}

/** Of a call site its method, since a script can run from any folder. Of a description, all but its dates and numbers. */
const lastingPartOf = (text: string): string =>
  withoutRunMarks(sourceLineOf(text)?.method ?? text).replace(/\d+/g, '');

function signatureOf(traits: readonly string[]): string {
  return createHash('sha256').update(sortedLines(traits, withoutRunMarks)).digest('base64url').slice(0, 16);
}

/** Each text is simplified once, however often the plan repeats it. */
function sortedLines(texts: readonly string[], simplify: (text: string) => string): string {
  return [...new Set([...new Set(texts)].map(simplify))].sort().join('\n');
}

function traitsOf(operator: Operator): string[] {
  if (isKeyedJoin(operator))
    return [`joins ${operator.type}`, ...byColumnsOf([...operator.leftKeys, ...operator.rightKeys])];
  switch (operator.kind) {
    case 'scan':
      return operator.table === undefined ? [] : [`reads ${lastingName(operator.table)}`];
    case 'filter':
      return byColumnsOf([operator.condition.expression]);
    case 'window':
      return ['window'];
    case 'aggregate':
      return [...byColumnsOf(operator.keys), ...operator.functions.map(({ name }) => name)];
    case 'write':
      // The last folder, not the table: queries that write `region=eu` and `region=us` are two queries.
      return operator.path === undefined
        ? []
        : [`writes ${lastingName(operator.path.split('/').at(-1) ?? '')}`];
    default:
      return [];
  }
}

function byColumnsOf(expressions: readonly Expression[]): string[] {
  return expressions.flatMap(columnsIn).map((column) => `by ${withoutIds(column)}`);
}
