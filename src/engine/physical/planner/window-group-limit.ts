/**
 * For "the first n rows of each key", each map task keeps only its own first n, so a hot key never reaches the
 * shuffle. A row that ranks below n within one task also ranks below n among all rows.
 */
import { conjuncts, type Expression } from '../../expressions/expression.js';
import type { WindowColumn } from '../../expressions/window.js';
import { type GroupLimit, mapChildren, type Physical, type PhysicalPlan } from '../plan.js';

const RANKS = ['row_number', 'rank', 'dense_rank'];
/** The default of `spark.sql.optimizer.windowGroupLimitThreshold`. */
const MAX_LIMIT = 1000;

/** `plan` is the input of a filter on `condition`. */
export function withGroupLimit(plan: PhysicalPlan, condition: Expression): PhysicalPlan {
  if (plan.kind === 'project') return mapChildren(plan, (child) => withGroupLimit(child, condition));
  return plan.kind === 'window' ? { ...plan, groupLimit: groupLimitOf(condition, plan) } : plan;
}

function groupLimitOf(condition: Expression, { columns }: Physical<'window'>): GroupLimit | undefined {
  // Any other function might depend on the rows that are dropped.
  if (!columns.every(({ call }) => RANKS.includes(call.name))) return undefined;
  const limits = columns.flatMap((rank) =>
    conjuncts(condition).map((test) => ({ rank, limit: highestRank(test, rank) })),
  );
  return limits.filter(({ limit }) => limit <= MAX_LIMIT).sort((a, b) => a.limit - b.limit)[0];
}

function highestRank(test: Expression, { attribute }: WindowColumn): number {
  if (test.kind !== 'call' || test.args.length !== 2) return Infinity;
  const isMirrored = test.args[0]!.kind === 'literal';
  const [column, bound] = isMirrored ? test.args.toReversed() : test.args;
  if (
    column?.kind !== 'attribute' ||
    column.id !== attribute.id ||
    bound?.kind !== 'literal' ||
    typeof bound.value !== 'number'
  )
    return Infinity;
  const below = isMirrored ? '>' : '<';
  if (test.name === below) return bound.value - 1;
  return test.name === '=' || test.name === `${below}=` ? bound.value : Infinity;
}
