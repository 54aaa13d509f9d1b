/**
 * Used as a value, an IN subquery is false on Spark where the SQL standard gives NULL. The exception is in the ON of
 * an outer join, if Spark's optimizer finds that the left operand is constant. Where that could change the result,
 * the engine refuses the query.
 */
import { argumentsOf, type Expression, type Named, references } from '../../expressions/expression.js';
import { inputsOf, type LogicalPlan } from '../../logical/plan.js';
import { unsupported } from '../../unsupported.js';
import type { Deferred } from './deferred.js';

export function refuseConstantIn(condition: Expression, join: LogicalPlan, deferred: Deferred): void {
  // Directly under AND, OR or NOT, the subquery is not used as a value, so only the operands need a check.
  if (condition.kind === 'call' && ['and', 'or', 'not'].includes(condition.name))
    for (const part of argumentsOf(condition)) refuseConstantIn(part, join, deferred);
  else if (condition.kind === 'call')
    for (const step of deferred.neededBy([condition]))
      if (
        step.kind === 'subquery' &&
        step.test.parameters.length === 0 &&
        areConstant(step.test.operands, join)
      )
        throw unsupported(
          'the value of a constant IN a subquery, in the ON of an outer, semi or anti join',
          step.position,
        );
}

function areConstant(values: readonly Expression[], plan: LogicalPlan): boolean {
  const constants = new Set<number>();
  const isConstant = (value: Expression): boolean => references(value).every(({ id }) => constants.has(id));
  for (const { value, attribute } of definitionsIn(plan)) if (isConstant(value)) constants.add(attribute.id);
  return values.every(isConstant);
}

/** Each definition comes after the definitions that it reads. */
function definitionsIn(plan: LogicalPlan): Named[] {
  return [...inputsOf(plan).flatMap(definitionsIn), ...(plan.kind === 'project' ? plan.columns : [])];
}
