/** Spark's InferFiltersFromConstraints: a row that cannot match need not be shuffled to the join. */
import { keepsUnmatched, type Side, SIDES } from '../../../../spark/plan/joins.js';
import {
  conjuncts,
  type Expression,
  identityOf,
  readsOnly,
  references,
} from '../../../expressions/expression.js';
import { isDeterministic } from '../../../expressions/functions/catalog.js';
import { isExistenceJoin } from '../../join-type.js';
import { filter, type Logical, type LogicalPlan, mapInputs, outputOf } from '../../plan.js';
import { constraintsOf, implications } from './constraints.js';
import { pushFilters } from './push-filters.js';

export function inferFilters(plan: LogicalPlan): LogicalPlan {
  if (plan.kind === 'filter' && isDeterministic(plan.condition)) {
    const parts = conjuncts(plan.condition);
    const inferred = news(implications([], plan.condition), [...parts, ...constraintsOf(plan.child)]);
    return filter(inferFilters(plan.child), [...inferred, ...parts]);
  }
  const isMadeLate = plan.kind === 'join' && plan.fromSubquery && isExistenceJoin(plan.type);
  return mapInputs(plan.kind === 'join' && !isMadeLate ? filterSides(plan) : plan, inferFilters);
}

function filterSides(join: Logical<'join'>): LogicalPlan {
  const facts = implications(
    SIDES.flatMap((side) => constraintsOf(join[side])),
    join.condition,
  );
  const filtered = (side: Side): LogicalPlan => {
    const [input, columns] = [join[side], outputOf(join[side])];
    if (keepsUnmatched(join.type, side)) return input;
    const own = facts.filter((fact) => references(fact).length > 0 && readsOnly(fact, columns));
    const inferred = news(own, constraintsOf(input));
    return inferred.length > 0 ? pushFilters(input, inferred) : input;
  };
  return { ...join, left: filtered('left'), right: filtered('right') };
}

function news(facts: readonly Expression[], known: readonly Expression[]): Expression[] {
  const identities = new Set(known.map(identityOf));
  return facts.filter((fact) => !identities.has(identityOf(fact)));
}
