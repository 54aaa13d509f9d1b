import { listOf, shorten } from '../../base/format.js';
import { isAggregate, isJoin, isScan, isWindow } from '../../spark/plan/kinds.js';
import type { StageFacts } from './query-facts.js';

const MAX_LENGTH = 200;

/** "orders → SortMergeJoin, HashAggregate". This says more than the call site, which all stages of a query share. */
export function stageLabelOf({ fragment }: StageFacts): string | undefined {
  const operators = fragment?.operators.toReversed() ?? [];
  const sources = new Set(operators.filter(isScan).flatMap(({ table }) => table ?? []));
  const steps = new Set(
    operators.filter((node) => isJoin(node) || isAggregate(node) || isWindow(node)).map(({ label }) => label),
  );
  const parts = [listOf([...sources], 3), [...steps].join(', ')].filter(Boolean);
  return shorten(parts.join(' → '), MAX_LENGTH) || undefined;
}
