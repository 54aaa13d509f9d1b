/** What the graph of a plan says about one operator. */
import { joinsOf } from '../../analyzers/compare/summary.js';
import { feedersOf } from '../../analyzers/operators/rows.js';
import { formatCount, plural, shorten } from '../../base/format.js';
import type { QueryFacts } from '../../model/facts/query-facts.js';
import { withoutIds, type Expression } from '../../spark/plan/expressions.js';
import {
  isAdaptive,
  isConversion,
  isScan,
  isShuffle,
  isShuffleRead,
  isSubquery,
} from '../../spark/plan/kinds.js';
import type { Condition, Exchange, Join, Operator, ShuffleRead } from '../../spark/plan/operator.js';
import { testsOf } from '../../spark/plan/predicates.js';
import { readPrintedLines } from '../../spark/plan/printed-lines.js';
import type { PlanOperator } from '../schemas/pages/plan-graph.js';

const MAX_SUBJECT_LENGTH = 120;
const MAX_TEXT_LENGTH = 300;
/** Splitting a condition reads it many times, so a longer one is shown as it is. */
const MAX_SPLIT_LENGTH = 3000;

/** A line can be megabytes long. This much of it still fills `length` once its ids are gone. */
const startOf = (text: string, length: number): string => shorten(text, 10 * length);

export function textOf({ line }: Operator): string {
  const parts = readPrintedLines(startOf(line, MAX_TEXT_LENGTH)).map(({ identity }) => identity);
  return shorten(parts.join(' '), MAX_TEXT_LENGTH);
}

export function roleOf(operator: Operator): PlanOperator['role'] {
  if (isSubquery(operator)) return 'subquery';
  const onlyPicks = operator.kind === 'project' && operator.onlyPicks;
  return onlyPicks || isAdaptive(operator) || isConversion(operator) ? 'wrapper' : null;
}

export function subjectOf(operator: Operator): string | null {
  const subject = withoutIds(startOf(wholeSubjectOf(operator) ?? '', MAX_SUBJECT_LENGTH));
  return shorten(subject, MAX_SUBJECT_LENGTH) || null;
}

const by = (keys: readonly Expression[]): string | undefined =>
  keys.length > 0 ? `by ${keys.join(', ')}` : undefined;

function wholeSubjectOf(operator: Operator): string | undefined {
  switch (operator.kind) {
    case 'scan':
    case 'write':
      return operator.table;
    case 'join':
      return joinSubjectOf(operator);
    case 'exchange':
      return exchangeSubjectOf(operator);
    case 'aggregate':
      return by(operator.keys) ?? [...new Set(operator.functions.map(({ name }) => name))].join(', ');
    case 'sort':
      return by(operator.keys);
    case 'filter':
      return filterSubjectOf(operator.condition);
    case 'project':
      return [...operator.definitions.keys()].join(', ');
    case 'udf':
      return operator.functions.join(', ');
    case 'generate':
      return operator.generator;
    case 'expand':
      return `${plural(operator.copies, 'copy', 'copies')} of each row`;
    case 'coalesce':
      return operator.partitions === undefined ? undefined : `to ${plural(operator.partitions, 'partition')}`;
    case 'shuffle-read':
    case 'window':
    case 'other':
      return undefined;
  }
}

function filterSubjectOf(condition: Condition): string {
  if (condition.expression.length > MAX_SPLIT_LENGTH) return condition.expression;
  const tests = [...testsOf(condition), ...(condition.hasBloomFilter ? ['a runtime filter'] : [])];
  return tests.join(' AND ') || 'drops nulls';
}

function joinSubjectOf(join: Join): string | undefined {
  if (join.strategy === 'StreamingSymmetricHashJoin') return undefined;
  const on = 'leftKeys' in join ? join.leftKeys.join(', ') : join.condition;
  return on ? `${join.type} on ${on}` : join.type;
}

function exchangeSubjectOf(exchange: Exchange): string | undefined {
  if (exchange.mode === 'shuffle')
    return by(exchange.keys) ?? `to ${plural(exchange.partitions, 'partition')}`;
  const table = onlyTableOf(exchange);
  // Databricks prints such a broadcast as a shuffle.
  return [exchange.relation === 'shuffled-rows' && 'broadcast', table && `of ${table}`]
    .filter(Boolean)
    .join(' ');
}

function onlyTableOf(operator: Operator): string | undefined {
  if (isScan(operator)) return operator.table;
  const [only, another] = feedersOf(operator);
  return only && !another ? onlyTableOf(only) : undefined;
}

/** What AQE decided while the query ran: the joins that it replaced, and the shuffles that it cut anew. */
export function adaptationsOf(facts: QueryFacts): Map<Operator, string[]> {
  const joins = joinsOf(facts).map(({ operator, summary: { planned, strategy, split } }) => {
    const changes = [planned !== null && planned !== strategy && `was ${planned}`, split && 'skew join'];
    return [operator, changes.filter((change) => change !== false)] as const;
  });
  const reads = facts.operators.filter(isShuffleRead).map((read) => [read, readChangesOf(read)] as const);
  return new Map<Operator, string[]>([...joins, ...reads]);
}

function readChangesOf({ coalesced, skewed, local, measured, children: [shuffle] }: ShuffleRead): string[] {
  const { partitions, skewedPartitions } = measured;
  const counts =
    isShuffle(shuffle) && partitions !== undefined
      ? ` ${formatCount(shuffle.partitions)} → ${formatCount(partitions)}`
      : '';
  const split = skewedPartitions ? plural(skewedPartitions, 'partition') : 'skewed partitions';
  return [skewed && `split ${split}`, coalesced && `coalesced${counts}`, local && 'local read'].filter(
    (change) => change !== false,
  );
}
