/**
 * Some parts of an expression, such as subqueries and windows, need a plan step of their own. The resolver replaces
 * each part with an attribute, and the clause adds the steps that compute those attributes below its own step.
 */
import { SqlError } from '../../../spark/sql/sql-error.js';
import { BOOLEAN } from '../../data-type.js';
import {
  type Attribute,
  call,
  conjuncts,
  type Expression,
  includes,
  passThrough,
  references,
  rewrite,
} from '../../expressions/expression.js';
import type { Subquery } from '../../logical/decorrelate/correlation.js';
import { joinScalar, joinTest, type Test } from '../../logical/decorrelate/subquery-joins.js';
import { mapWindow, type Translate } from '../../logical/plan-expressions.js';
import { filter, type LogicalPlan, outputOf, project } from '../../logical/plan.js';
import type { Placed } from '../../sql/ast.js';
import { addWindows, type AliasedWindow } from './add-windows.js';
import { generate, type Generator } from './resolve-generator.js';

export type Step = Placed<
  { attributes: readonly Attribute[] } & (
    | { kind: 'scalar subquery'; subquery: Subquery }
    /** `negatable` is the attribute that NOT must read instead, as NOT IN treats NULL in its own way. */
    | { kind: 'subquery'; test: Test; negatable?: Attribute }
    | { kind: 'window function'; window: AliasedWindow }
    | { kind: 'generator'; generator: Generator }
    | { kind: 'grouping function'; name: string; args: readonly Expression[] }
    /** Computed once for each row, however often it is used. */
    | { kind: 'value'; value: Expression }
  )
>;

const unchanged: Translate = (expression) => expression;

/** Each step makes the plan one or two levels deeper. */
const MAX_COLUMNS = 500;

export class Deferred {
  private readonly steps = new Map<number, Step>();

  add(step: Step): Attribute {
    for (const { id } of step.attributes) this.steps.set(id, step);
    if (this.steps.size <= MAX_COLUMNS) return step.attributes[0]!;
    throw new SqlError(
      `The SELECT has more than ${MAX_COLUMNS} subqueries, windows and generated columns`,
      step.position,
    );
  }

  /** A window that is a whole column of the select list goes by that column's name in the plan. */
  nameWindow(column: Expression, name: string): void {
    const step = this.stepOf(column);
    if (step?.kind === 'window function') step.window.alias ??= name;
  }

  stepOf(node: Expression): Step | undefined {
    return node.kind === 'attribute' ? this.steps.get(node.id) : undefined;
  }

  /** The steps that the expressions need, directly or indirectly, with each step after the steps that it depends on. */
  neededBy(expressions: readonly Expression[], translate = unchanged): Step[] {
    const needed = new Set<Step>();
    const visit = (expression: Expression): void => {
      for (const step of references(expression).map((attribute) => this.stepOf(attribute))) {
        if (!step || needed.has(step)) continue;
        inputsOf(step).map(translate).forEach(visit);
        needed.add(step);
      }
    };
    expressions.forEach(visit);
    return [...needed];
  }

  /** The expressions together with all that their steps read. */
  withInputs(expressions: readonly Expression[]): Expression[] {
    return [...expressions, ...this.neededBy(expressions).flatMap(inputsOf)];
  }

  forbid(expressions: readonly Expression[], clause: string, ...kinds: Step['kind'][]): void {
    const step = this.neededBy(expressions).find(({ kind }) => kinds.includes(kind));
    if (step) throw new SqlError(`A ${step.kind} is not allowed in ${clause}`, step.position);
  }

  /**
   * Returns a plan over which the expressions can be computed. `translate` rewrites the expressions that the steps
   * read.
   */
  compute(input: LogicalPlan, expressions: readonly Expression[], translate = unchanged): LogicalPlan {
    const given = outputOf(input);
    let pending = this.neededBy(expressions, translate)
      .filter(({ attributes }) => !includes(given, attributes[0]!))
      .map((step) => mapStep(step, translate));
    let plan = input;
    while (pending.length > 0) {
      const missing = pending.flatMap(({ attributes }) => attributes);
      const ready = pending.filter(
        (step) =>
          !inputsOf(step)
            .flatMap(references)
            .some((read) => includes(missing, read)),
      );
      // Windows go last and together, as those with one specification share a shuffle.
      const others = ready.filter(({ kind }) => kind !== 'window function');
      plan = others.length > 0 ? others.reduce(addStep, plan) : addWindows(plan, ready.flatMap(windowOf));
      pending = pending.filter((step) => !(others.length > 0 ? others : ready).includes(step));
    }
    return plan;
  }

  /**
   * Filters the rows by a condition. An IN or EXISTS that is a whole term of the condition becomes a semi or anti
   * join.
   */
  filter(input: LogicalPlan, condition: Expression, translate = unchanged): LogicalPlan {
    const parts = conjuncts(translate(condition));
    const plain = parts.filter((part) => this.neededBy([part]).length === 0);
    const remaining: Expression[] = [];
    let plan = filter(input, plain);
    if (plain.length === parts.length) return plan;

    for (const part of parts.filter((other) => !plain.includes(other))) {
      const negated = part.kind === 'call' && part.name === 'not' ? part.args[0] : undefined;
      const step = this.stepOf(negated ?? part);
      if (step?.kind === 'subquery') {
        const translated = mapStep(step, translate);
        plan = joinTest(
          this.compute(plan, inputsOf(translated), translate),
          translated.test,
          negated ? 'LeftAnti' : 'LeftSemi',
        );
      } else {
        plan = this.compute(plan, [part], translate);
        remaining.push(part);
      }
    }
    return project(filter(plan, remaining), outputOf(input).map(passThrough));
  }

  /**
   * Moves each NOT down to any IN subquery below it. That subquery must then also find the comparisons that are NULL.
   */
  settleNegations(expression: Expression): Expression {
    const negatableOf = (node: Expression): Attribute | undefined => {
      const step = this.stepOf(node);
      return step?.kind === 'subquery' ? step.negatable : undefined;
    };
    const negate = (node: Expression): Expression => {
      const connective = node.kind === 'call' && references(node).some(negatableOf) ? node : undefined;
      const operand = connective && negatedBy(connective);
      if (operand) return this.settleNegations(operand);
      if (connective?.name === 'and' || connective?.name === 'or')
        return call(connective.name === 'and' ? 'or' : 'and', BOOLEAN, ...connective.args.map(negate));
      return call('not', BOOLEAN, negatableOf(node) ?? this.settleNegations(node));
    };
    if (!references(expression).some(negatableOf)) return expression;
    return rewrite(expression, (node) => {
      const operand = negatedBy(node);
      return operand && negate(operand);
    });
  }
}

/** Spark reads `x = false` as `NOT x`. */
function negatedBy(node: Expression): Expression | undefined {
  if (node.kind !== 'call') return undefined;
  if (node.name === 'not') return node.args[0];
  const at = node.args.findIndex((arg) => arg.kind === 'literal' && arg.value === false);
  return node.name === '=' && at >= 0 ? node.args[1 - at] : undefined;
}

const windowOf = (step: Step): AliasedWindow[] => (step.kind === 'window function' ? [step.window] : []);

function addStep(plan: LogicalPlan, step: Step): LogicalPlan {
  const attribute = step.attributes[0]!;
  switch (step.kind) {
    case 'scalar subquery':
      return joinScalar(plan, step.subquery, attribute);
    case 'subquery':
      return joinTest(plan, step.test, attribute);
    case 'window function':
      return addWindows(plan, [step.window]);
    case 'generator':
      return generate(plan, step.generator);
    case 'value':
      return project(plan, [...outputOf(plan).map(passThrough), { value: step.value, attribute }]);
    case 'grouping function':
      throw new SqlError(`${step.name} needs GROUP BY with ROLLUP, CUBE or GROUPING SETS`, step.position);
  }
}

function mapStep<S extends Step>(step: S, change: Translate): S {
  const mapSubquery = <T extends Subquery>(subquery: T): T => ({
    ...subquery,
    parameters: subquery.parameters.map((parameter) => ({ ...parameter, value: change(parameter.value) })),
  });
  switch (step.kind) {
    case 'scalar subquery':
      return { ...step, subquery: mapSubquery(step.subquery) };
    case 'subquery':
      return {
        ...step,
        test: { ...mapSubquery(step.test), operands: step.test.operands.map((operand) => change(operand)) },
      };
    case 'window function':
      return { ...step, window: mapWindow(step.window, change) };
    case 'generator':
      return { ...step, generator: { ...step.generator, array: change(step.generator.array) } };
    case 'value':
      return { ...step, value: change(step.value) };
    case 'grouping function':
      return step;
  }
}

function inputsOf(step: Step): Expression[] {
  const inputs: Expression[] = [];
  mapStep(step, (input) => (inputs.push(input), input));
  return inputs;
}
