import { SIDES } from '../../../spark/plan/joins.js';
import { SqlError } from '../../../spark/sql/sql-error.js';
import { BOOLEAN, commonType } from '../../data-type.js';
import {
  call,
  castTo,
  conjunction,
  conjuncts,
  type Expression,
  includes,
  passThrough,
  references,
} from '../../expressions/expression.js';
import { decorrelate } from '../../logical/decorrelate/subquery-joins.js';
import { isExistenceJoin, isInnerJoin } from '../../logical/join-type.js';
import { type Logical, type LogicalPlan, named, outputOf, project } from '../../logical/plan.js';
import type { SourceOf, Syntax } from '../../sql/ast.js';
import { unsupported } from '../../unsupported.js';
import { ClauseResolver } from '../clauses/clause-resolver.js';
import { refuseConstantIn } from '../clauses/refuse-constant-in.js';
import { refuseMaps } from '../expressions/refuse-maps.js';
import { asCondition } from '../expressions/resolve-expression.js';
import { Correlation } from '../names/correlation.js';
import type { Environment } from '../names/environment.js';
import {
  type Field,
  fieldOf,
  findField,
  type Relation,
  scopeOf,
  UnknownColumn,
  visibleFields,
} from '../names/scope.js';

type JoinSyntax = SourceOf<'join'>;

/** The right side is resolved here, because after LATERAL it can read the columns of the left side. */
export function resolveJoin(
  syntax: JoinSyntax,
  left: Relation,
  resolveRight: (environment: Environment) => Relation,
  environment: Environment,
): Relation {
  const { type, on, lateral, position } = syntax;
  const outer = lateral ? new Correlation(scopeOf(left.fields, 'LATERAL')) : undefined;
  if (lateral && !isInnerJoin(type) && type !== 'LeftOuter')
    throw new SqlError('LATERAL needs an inner, cross or left join', position);
  const right = resolveRight(outer ? { ...environment, outer } : environment);
  const parameters = outer?.parametersOf(right.plan, position) ?? [];
  const { plan: rows, conditions } =
    parameters.length > 0
      ? decorrelate({ plan: right.plan, parameters, position }, left.plan)
      : { ...right, conditions: [] };

  const shared = sharedNames(syntax, left, right).map((name) =>
    resolveSharedColumn(name, syntax, left, right),
  );
  const condition = conjunction([
    ...conditions,
    ...shared.map(({ operands }) => call('=', BOOLEAN, ...operands)),
  ]);
  const hints = { left: left.hint, right: right.hint };
  const join = { kind: 'join', type, left: left.plan, right: rows, condition, hints } as const;
  const plan = on
    ? withCondition(join, on, new ClauseResolver([...left.fields, ...right.fields], environment))
    : join;

  // The join's output attributes say which columns it has made nullable.
  const output = new Map(outputOf(plan).map((attribute) => [attribute.id, attribute]));
  const joined = (field: Field): Field => ({ ...field, attribute: output.get(field.attribute.id)! });
  const keysOf = (side: 0 | 1): Field[] => shared.map(({ sides }) => sides[side]);
  const hide = (keys: Field[]): Field[] => keys.map((key) => ({ ...joined(key), hidden: true }));
  const others = [...left.fields, ...(isExistenceJoin(type) ? [] : right.fields)]
    .filter((field) => !shared.some(({ sides }) => sides.includes(field)))
    .map(joined);

  if (type !== 'FullOuter' || shared.length === 0) {
    const [kept, replaced] = type === 'RightOuter' ? [keysOf(1), keysOf(0)] : [keysOf(0), keysOf(1)];
    return { plan, fields: [...kept.map(joined), ...hide(isExistenceJoin(type) ? [] : replaced), ...others] };
  }
  const fields = [...hide([...keysOf(0), ...keysOf(1)]), ...others];
  const merged = shared.map(({ sides, operands }) => {
    const { value, attribute } = named(sides[0].name, call('coalesce', operands[0].type, ...operands));
    return { value, attribute: { ...attribute, nullable: true } };
  });
  const withMerged: LogicalPlan = project(plan, [...merged, ...[...output.values()].map(passThrough)]);
  return { plan: withMerged, fields: [...merged.map(({ attribute }) => fieldOf(attribute)), ...fields] };
}

/** A subquery in ON is joined to the side whose columns it reads. After an inner join, it is a filter. */
function withCondition(join: Logical<'join'>, on: Syntax, resolver: ClauseResolver): LogicalPlan {
  const { deferred } = resolver;
  const parts = conjuncts(asCondition(resolver.resolveForRow(on, 'ON'), on));
  const above = isInnerJoin(join.type) ? parts.filter((part) => deferred.neededBy([part]).length > 0) : [];
  const within = parts.filter((part) => !above.includes(part));
  for (const part of within) refuseConstantIn(part, join, deferred);

  let joined = { ...join, condition: conjunction([...conjuncts(join.condition), ...within]) };
  for (const { attributes, position } of deferred.neededBy(within)) {
    const reads = deferred.withInputs(attributes).flatMap(references);
    const [side = 'right', other] = SIDES.filter((each) =>
      reads.some((read) => includes(outputOf(joined[each]), read)),
    );
    if (other) throw unsupported('a subquery that reads both sides of an outer, semi or anti join', position);
    joined = { ...joined, [side]: deferred.compute(joined[side], attributes) };
  }
  return above.length > 0 ? deferred.filter(joined, conjunction(above)!) : joined;
}

function sharedNames({ using = [] }: JoinSyntax, left: Relation, right: Relation): string[] {
  if (using !== 'natural') return using;
  const others = visibleFields(right.fields, undefined);
  const names = visibleFields(left.fields, undefined).map(({ name }) => name);
  // Unlike everywhere else, Spark compares these names case-sensitively.
  return names.filter((name) => others.some((other) => other.name === name));
}

interface SharedColumn {
  readonly sides: readonly [Field, Field];
  readonly operands: readonly [Expression, Expression];
}

function resolveSharedColumn(
  name: string,
  { position }: JoinSyntax,
  left: Relation,
  right: Relation,
): SharedColumn {
  const fieldIn = ({ fields }: Relation): Field => {
    const field = findField(fields, { name }, position);
    if (field) return field;
    throw new UnknownColumn(fields, { parts: [name], position });
  };
  const [a, b] = [fieldIn(left), fieldIn(right)];
  refuseMaps([a.attribute], 'USING', position);
  const type = commonType([a.attribute.type, b.attribute.type]);
  if (!type)
    throw new SqlError(`The column ${name} has types on the two sides that cannot be compared`, position);
  return { sides: [a, b], operands: [castTo(type, a.attribute), castTo(type, b.attribute)] };
}
