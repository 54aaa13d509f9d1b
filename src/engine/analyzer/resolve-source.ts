/** The FROM clause. */
import { BIGINT } from '../data-type.js';
import { newAttribute } from '../expressions/expression.js';
import { outputOf } from '../logical/plan.js';
import { defaultParallelism } from '../settings.js';
import type { Alias, Hint, NamedQuery, Source } from '../sql/ast.js';
import { SqlError, unsupported } from '../sql-error.js';
import type { Environment } from './environment.js';
import { resolveInteger, resolveScalar } from './resolve-expression.js';
import { joinHintFor, resolvePartitionCount } from './resolve-hints.js';
import { resolveJoin } from './resolve-join.js';
import { fieldOf, type Relation, sameName, visibleFields } from './scope.js';

type SourceOf<Kind> = Extract<Source, { kind: Kind }>;

export function resolveSource(source: Source, hints: readonly Hint[], outer: Environment): Relation {
  const environment = { ...outer, depth: outer.depth + 1 };
  const resolve = (inner: Source): Relation => resolveSource(inner, hints, environment);
  const hinted = (relation: Relation, name: string): Relation => ({
    ...relation,
    hint: joinHintFor(name, hints) ?? relation.hint,
  });

  switch (source.kind) {
    case 'table':
      return hinted(resolveTable(source, environment), source.name);
    case 'aliased':
      // An alias hides the table's own name, from hints too.
      return hinted(rename(resolveSource(source.source, [], environment), source.alias), source.alias.name);
    case 'function':
      return resolveRange(source, environment);
    case 'subquery':
      return environment.resolveQuery(source.query, environment);
    case 'join':
      return resolveJoin(source, resolve(source.left), resolve(source.right));
    case 'lateralView':
      return resolveLateralView(source, resolve(source.source));
  }
}

function rename(relation: Relation, { name, columns, position }: Alias): Relation {
  const fields = visibleFields(relation.fields, undefined);
  if (columns && columns.length !== fields.length)
    throw new SqlError(`${name} has ${fields.length} columns but names ${columns.length}`, position);
  return {
    ...relation,
    fields: fields.map((field, i) => ({ ...field, qualifier: name, name: columns?.[i] ?? field.name })),
  };
}

/** Each use of a view or CTE is resolved afresh, so that a self-join's sides have their own attributes. */
export function resolveNamedQuery({ query, alias }: NamedQuery, environment: Environment): Relation {
  return rename(environment.resolveQuery(query, environment), alias);
}

function resolveTable({ name, position }: SourceOf<'table'>, environment: Environment): Relation {
  const key = name.toLowerCase();
  const { depth, expanding } = environment;
  const cte = environment.ctes.get(key);
  if (cte) return resolveNamedQuery(cte.definition, { ...cte.environment, depth });

  const view = environment.views.get(key);
  if (!view) throw new SqlError(`There is no table or view ${name}`, position);
  if (expanding.includes(key)) throw new SqlError(`The view ${name} refers to itself`, position);
  return resolveNamedQuery(view, { ...environment, ctes: new Map(), expanding: [...expanding, key] });
}

function resolveRange({ name, args, position }: SourceOf<'function'>, { settings }: Environment): Relation {
  if (!sameName(name, 'range')) throw unsupported(`the table function ${name}`, position);
  if (args.length < 1 || args.length > 4)
    throw new SqlError(
      'range takes (end), (start, end), (start, end, step) or (start, end, step, partitions)',
      position,
    );

  const bounds = args.slice(0, 3).map((arg) => resolveInteger(arg, 'range'));
  const [start = 0n, end = 0n, step = 1n] = args.length === 1 ? [0n, ...bounds] : bounds;
  if (step === 0n) throw new SqlError('The step of a range cannot be 0', position);
  const splits = args[3] ? resolvePartitionCount(args[3], 'range') : defaultParallelism(settings);
  const id = newAttribute('id', BIGINT, false);
  return { plan: { kind: 'range', id, start, end, step, splits }, fields: [fieldOf(id)] };
}

function resolveLateralView({ generator, outer, alias }: SourceOf<'lateralView'>, input: Relation): Relation {
  const { position } = generator;
  if (generator.kind !== 'call')
    throw new SqlError('LATERAL VIEW needs a call such as explode(array)', position);
  if (!['explode', 'explode_outer'].includes(generator.name))
    throw unsupported(`the generator ${generator.name}`, position);
  const [array, ...extra] = generator.args.map((arg) => resolveScalar(arg, input.fields, 'LATERAL VIEW'));
  if (array?.type.kind !== 'array' || extra.length > 0)
    throw new SqlError('explode takes one array', position);
  const [name = 'col', ...surplus] = alias.columns ?? [];
  if (surplus.length > 0) throw new SqlError('explode of an array gives one column', position);

  // Spark tracks whether elements can be NULL. Of our arrays, only a sequence's surely cannot.
  const keepsEmpty = outer || generator.name === 'explode_outer';
  const isSequence = array.kind === 'call' && array.name === 'sequence';
  const element = newAttribute(name, array.type.element, keepsEmpty || !isSequence);
  return {
    plan: {
      kind: 'explode',
      child: input.plan,
      array,
      outer: keepsEmpty,
      kept: outputOf(input.plan),
      element,
    },
    fields: [...input.fields, { ...fieldOf(element), qualifier: alias.name }],
    hint: input.hint,
  };
}
