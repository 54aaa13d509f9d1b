/** Gives a query's operators their figures, and the stages that ran them. */
import type { Fragment } from './fragments.js';
import { isFileScan, isForeign } from './kinds.js';
import { allIdsOf, measure, type Measured, type MetricValues, type ReadMetric } from './metrics.js';
import type { Operator, Shuffle } from './operator.js';
import { ancestorsOf, nodesOf } from './tree.js';

export interface EndedStage {
  readonly id: number;
  readonly succeeded: boolean;
  readonly fragment: Fragment | undefined;
  /** The accumulators that its tasks updated. */
  readonly values: MetricValues;
}

/**
 * Fills in `measured` and `stageIds`. A stage can have run part of an older plan, which is then measured too.
 * @param totals What the query's tasks and its driver reported.
 * @param reportedEarlier What the driver reported for these accumulators in the run's earlier queries.
 */
export function measureOperators(
  plan: Operator | undefined,
  stages: readonly EndedStage[],
  totals: MetricValues,
  reportedEarlier: (accumulatorIds: readonly number[]) => MetricValues = () => ({}),
): void {
  const roots = new Set(plan ? [plan] : []);
  const stagesByOperator = new Map<Operator | string, EndedStage[]>();
  for (const stage of stages) {
    const operators = operatorsRunBy(stage);
    if (operators[0]) roots.add(ancestorsOf(operators[0]).at(-1) ?? operators[0]);
    for (const key of new Set(operators.map(keyOf))) {
      const earlier = stagesByOperator.get(key);
      if (earlier) earlier.push(stage);
      else stagesByOperator.set(key, [stage]);
    }
  }
  for (const operator of [...roots].flatMap((root) => nodesOf(root))) {
    const ranIn = stagesByOperator.get(keyOf(operator)) ?? [];
    const succeeded = ranIn.length > 0 && ranIn.every((stage) => stage.succeeded);
    const { accumulators } = operator;
    let byDriver = measure(accumulators, 'driver', totals, false);
    // The driver lists a scan's files once. A second action on the same DataFrame reads them again, and reports none.
    if (isFileScan(operator) && ranIn.length > 0 && Object.keys(byDriver).length === 0)
      byDriver = measure(accumulators, 'driver', reportedEarlier(allIdsOf(accumulators)), false);
    Object.assign(operator, {
      stageIds: ranIn.map(({ id }) => id),
      measured: { ...measure(accumulators, 'tasks', totals, succeeded), ...byDriver },
    });
  }
}

const keyOf = (operator: Operator): Operator | string => operator.id ?? operator;

function operatorsRunBy({ fragment, values }: EndedStage): Operator[] {
  if (!fragment) return [];
  const operators = fragment.output ? [...fragment.operators, fragment.output] : [...fragment.operators];
  // A fragment runs on through a foreign exchange, so there only an operator's own metrics show that it ran.
  return operators.some(isForeign)
    ? operators.filter(({ accumulators }) => allIdsOf(accumulators).some((id) => id in values))
    : operators;
}

/** What one task read from each shuffle of its stage, given the accumulators that the task updated. */
export function readsOfTask(
  fragment: Fragment | undefined,
  values: MetricValues,
): Map<Shuffle, Measured<ReadMetric>> {
  const isReported = Object.keys(values).length > 0;
  return new Map(
    fragment?.inputs.map((input) => [input, measure(input.accumulators, 'readers', values, isReported)]),
  );
}
