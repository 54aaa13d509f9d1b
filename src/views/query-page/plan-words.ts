/** What the graph of a plan says about one operator. */
import { joinsOf } from '../../analyzers/compare/summary.js';
import { formatCount, plural, shorten } from '../../base/format.js';
import type { QueryFacts } from '../../model/facts/query-facts.js';
import { withoutIds, type Expression } from '../../spark/plan/expressions.js';
import { isAdaptive, isConversion, isShuffle, isShuffleRead, isSubquery } from '../../spark/plan/kinds.js';
import type { Exchange, Join, Operator, ShuffleRead } from '../../spark/plan/operator.js';
import type { PlanOperator } from '../schemas/plan-graph.js';

const MAX_SUBJECT_LENGTH = 120;
const MAX_TEXT_LENGTH = 300;

/** Cuts before it looks for ids too, as a line can be megabytes long. */
const excerpt = (text: string, length: number): string =>
  shorten(withoutIds(shorten(text, 10 * length)), length);

export const textOf = ({ line }: Operator): string => excerpt(line, MAX_TEXT_LENGTH);

export function roleOf(operator: Operator): PlanOperator['role'] {
  if (isSubquery(operator)) return 'subquery';
  const onlyPicks = operator.kind === 'project' && operator.onlyPicks;
  return onlyPicks || isAdaptive(operator) || isConversion(operator) ? 'wrapper' : null;
}

export function subjectOf(operator: Operator): string | null {
  return excerpt(wholeSubjectOf(operator) ?? '', MAX_SUBJECT_LENGTH) || null;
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
      return operator.condition.beyondNulls ?? 'drops nulls';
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

function joinSubjectOf(join: Join): string | undefined {
  if (join.strategy === 'StreamingSymmetricHashJoin') return undefined;
  const on = 'leftKeys' in join ? join.leftKeys.join(', ') : join.condition;
  return on ? `${join.type} on ${on}` : join.type;
}

function exchangeSubjectOf(exchange: Exchange): string | undefined {
  if (exchange.mode === 'broadcast') return exchange.relation === 'shuffled-rows' ? 'broadcast' : undefined;
  return by(exchange.keys) ?? `to ${plural(exchange.partitions, 'partition')}`;
}

/** What AQE decided while the query ran: the joins that it replaced, and the shuffles that it cut anew. */
export function adaptationsOf(facts: QueryFacts): Map<Operator, string> {
  const joins = joinsOf(facts).map(({ operator, summary: { planned, strategy, split } }) => {
    const changes = [planned !== null && planned !== strategy && `was ${planned}`, split && 'skew join'];
    return [operator, changes.filter(Boolean).join(', ')] as const;
  });
  const reads = facts.operators.filter(isShuffleRead).map((read) => [read, readChangeOf(read)] as const);
  return new Map<Operator, string>([...joins, ...reads].filter(([, change]) => change !== ''));
}

function readChangeOf({ coalesced, skewed, local, measured, children: [shuffle] }: ShuffleRead): string {
  const { partitions, skewedPartitions } = measured;
  const counts =
    isShuffle(shuffle) && partitions !== undefined
      ? ` ${formatCount(shuffle.partitions)} → ${formatCount(partitions)}`
      : '';
  const split = skewedPartitions ? plural(skewedPartitions, 'partition') : 'skewed partitions';
  return [skewed && `split ${split}`, coalesced && `coalesced${counts}`, local && 'local read']
    .filter(Boolean)
    .join(', ');
}
