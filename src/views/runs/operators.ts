import { queriesOfCostliestOperators, readOperators } from '../../history/runs/operators.js';
import type { StoredRun } from '../../history/scope.js';
import type { OperatorCost } from '../../model/facts/operator-cost.js';
import type { OperatorLine } from '../schemas/operator.js';

const costliestFirst = (a: OperatorCost, b: OperatorCost): number => (b.coreMs ?? 0) - (a.coreMs ?? 0);

/** Costliest first. Operators without any time are left out. */
export function readCostliestOperators(stored: StoredRun, query: number, limit: number): OperatorLine[] {
  return readOperators(stored, query)
    .filter(({ coreMs }) => coreMs)
    .sort(costliestFirst)
    .slice(0, limit)
    .map((operator) => ({ query, ...operator }));
}

export function readCostliestOperatorsOfRun(stored: StoredRun, limit: number): OperatorLine[] {
  return queriesOfCostliestOperators(stored, limit)
    .flatMap((query) => readCostliestOperators(stored, query, limit))
    .sort(costliestFirst)
    .slice(0, limit);
}
