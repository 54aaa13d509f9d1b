/** As in Spark, a hint that is unknown or names no relation is ignored. */
import { SqlError } from '../../../spark/sql/sql-error.js';
import { ascending } from '../../expressions/expression.js';
import type { JoinHint, Logical, LogicalPlan } from '../../logical/plan.js';
import { MAX_PARTITIONS } from '../../settings.js';
import type { Hint, Syntax } from '../../sql/ast.js';
import { resolveInteger, resolveScalar } from '../expressions/resolve-expression.js';
import { type Field, sameName } from '../names/scope.js';

const JOIN_HINTS = new Map<string, JoinHint>([
  ['BROADCAST', 'broadcast'],
  ['BROADCASTJOIN', 'broadcast'],
  ['MAPJOIN', 'broadcast'],
  ['MERGE', 'merge'],
  ['MERGEJOIN', 'merge'],
  ['SHUFFLE_MERGE', 'merge'],
  ['SHUFFLE_HASH', 'shuffleHash'],
  ['SHUFFLE_REPLICATE_NL', 'replicate'],
]);
const PARTITION_HINTS = new Map<string, Logical<'repartition'>['method']>([
  ['REPARTITION', 'hash'],
  ['REPARTITION_BY_RANGE', 'range'],
  ['REBALANCE', 'rebalance'],
  ['COALESCE', 'coalesce'],
]);

/** A hint without arguments applies to the whole SELECT. Pass an undefined `relation` to find such a hint. */
export function joinHintFor(relation: string | undefined, hints: readonly Hint[]): JoinHint | undefined {
  const naming = hints.filter(({ args }) =>
    relation === undefined
      ? args.length === 0
      : args.some((arg) => arg.kind === 'name' && sameName(arg.parts.at(-1), relation)),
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
    const method = PARTITION_HINTS.get(name);
    if (!method) return child;
    const count = args[0]?.kind === 'literal' ? resolvePartitionCount(args[0], name) : undefined;
    const keys = args.slice(count === undefined ? 0 : 1).map((key) => resolveScalar(key, fields, name));
    if (method === 'coalesce' && (count === undefined || keys.length > 0))
      throw new SqlError('COALESCE takes only a number of partitions', position);
    // Without keys there are no ranges, and Spark distributes the rows evenly.
    const usable = method === 'range' && keys.length === 0 ? 'hash' : method;
    return { kind: 'repartition', child, method: usable, keys: keys.map(ascending), count };
  }, plan);
}
