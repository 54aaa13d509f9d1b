import { BOOLEAN, commonType } from '../data-type.js';
import { call, castTo, conjunction, type Expression, passThrough } from '../expressions/expression.js';
import { joinKeys } from '../logical/join-keys.js';
import { isExistenceJoin } from '../logical/join-type.js';
import { type LogicalPlan, named, outputOf, project } from '../logical/plan.js';
import type { Source } from '../sql/ast.js';
import { SqlError, unsupported } from '../sql-error.js';
import { asCondition, resolveScalar } from './resolve-expression.js';
import { type Field, fieldOf, type Relation, requireField } from './scope.js';

type JoinSyntax = Extract<Source, { kind: 'join' }>;

export function resolveJoin(syntax: JoinSyntax, left: Relation, right: Relation): Relation {
  const { type, on, using = [], position } = syntax;
  const shared = using.map((name) => resolveSharedColumn(name, syntax, left, right));
  const condition = on
    ? asCondition(resolveScalar(on, [...left.fields, ...right.fields], 'ON'), on)
    : conjunction(shared.map(({ operands }) => call('=', BOOLEAN, ...operands)));
  const hints = { left: left.hint, right: right.hint };
  const plan = { kind: 'join', type, left: left.plan, right: right.plan, condition, hints } as const;
  if (type === 'FullOuter' && joinKeys(plan).keys.left.length === 0)
    throw unsupported('a full outer join without an equality between its sides', position);

  // The plan's own attributes know which columns the join has made nullable.
  const output = new Map(outputOf(plan).map((attribute) => [attribute.id, attribute]));
  const joined = (field: Field): Field => ({ ...field, attribute: output.get(field.attribute.id)! });
  const fields = [...left.fields, ...(isExistenceJoin(type) ? [] : right.fields)].map((field) =>
    joined(shared.some(({ sides }) => sides.includes(field)) ? { ...field, hidden: true } : field),
  );

  if (type !== 'FullOuter' || shared.length === 0) {
    const merged = shared.map(({ sides }) =>
      joined({ ...sides[type === 'RightOuter' ? 1 : 0], qualifier: undefined }),
    );
    return { plan, fields: [...merged, ...fields] };
  }
  const merged = shared.map(({ sides, operands }) => {
    const { value, attribute } = named(sides[0].name, call('coalesce', operands[0].type, ...operands));
    return { value, attribute: { ...attribute, nullable: true } };
  });
  const withMerged: LogicalPlan = project(plan, [...merged, ...[...output.values()].map(passThrough)]);
  return { plan: withMerged, fields: [...merged.map(({ attribute }) => fieldOf(attribute)), ...fields] };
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
  const [a, b] = [
    requireField(left.fields, { name, position }),
    requireField(right.fields, { name, position }),
  ];
  const type = commonType([a.attribute.type, b.attribute.type]);
  if (!type)
    throw new SqlError(`The column ${name} has types on the two sides that cannot be compared`, position);
  return { sides: [a, b], operands: [castTo(type, a.attribute), castTo(type, b.attribute)] };
}
