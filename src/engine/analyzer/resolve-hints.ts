/** As in Spark, a hint that is unknown or names no relation is ignored. */
import type { JoinHint, LogicalPlan } from '../logical/plan.js';
import { MAX_PARTITIONS } from '../settings.js';
import type { Hint, Syntax } from '../sql/ast.js';
import { SqlError, unsupported } from '../sql-error.js';
import { resolveInteger, resolveScalar } from './resolve-expression.js';
import { type Field, sameName } from './scope.js';

const JOIN_HINTS = new Map<string, JoinHint>([
  ['BROADCAST', 'broadcast'],
  ['BROADCASTJOIN', 'broadcast'],
  ['MAPJOIN', 'broadcast'],
  ['MERGE', 'merge'],
  ['MERGEJOIN', 'merge'],
  ['SHUFFLE_MERGE', 'merge'],
  ['SHUFFLE_HASH', 'shuffleHash'],
]);
const UNSUPPORTED_HINTS = ['COALESCE', 'REBALANCE', 'REPARTITION_BY_RANGE', 'SHUFFLE_REPLICATE_NL'];

export function joinHintFor(relation: string, hints: readonly Hint[]): JoinHint | undefined {
  const naming = hints.filter(({ args }) =>
    args.some((arg) => arg.kind === 'name' && sameName(arg.name, relation)),
  );
  return naming.map(({ name }) => JOIN_HINTS.get(name)).find((hint) => hint !== undefined);
}

export function resolvePartitionCount(syntax: Syntax, clause: string): number {
  const count = Number(resolveInteger(syntax, clause));
  if (count >= 1 && count <= MAX_PARTITIONS) return count;
  throw new SqlError(
    `The number of partitions in ${clause} must be from 1 to ${MAX_PARTITIONS}`,
    syntax.position,
  );
}

/** Of several partitioning hints the leftmost wins, so it is applied last. */
export function applyPartitionHints(
  plan: LogicalPlan,
  fields: readonly Field[],
  hints: readonly Hint[],
): LogicalPlan {
  return hints.reduceRight((child, { name, args, position }): LogicalPlan => {
    if (UNSUPPORTED_HINTS.includes(name)) throw unsupported(`the ${name} hint`, position);
    if (name !== 'REPARTITION') return child;
    const count = args[0]?.kind === 'literal' ? resolvePartitionCount(args[0], name) : undefined;
    const keys = args.slice(count === undefined ? 0 : 1).map((key) => resolveScalar(key, fields, name));
    return { kind: 'repartition', child, keys, count };
  }, plan);
}
