/** The FROM clause. */
import { SqlError } from '../../../spark/sql/sql-error.js';
import { BIGINT } from '../../data-type.js';
import { newAttribute } from '../../expressions/expression.js';
import { withSeedsFrom } from '../../expressions/functions/numbers/random.js';
import { isInnerJoin } from '../../logical/join-type.js';
import { useOfCte } from '../../logical/optimizer/operators/share-ctes.js';
import { named, project } from '../../logical/plan.js';
import { defaultParallelism } from '../../settings.js';
import type { Alias, Hint, NamedQuery, Source, SourceOf } from '../../sql/ast.js';
import { isDefaultDatabase } from '../../sql/parse-names.js';
import type { Stored } from '../../tables/stored.js';
import { unsupported } from '../../unsupported.js';
import { ClauseResolver } from '../clauses/clause-resolver.js';
import { generate, generatedBy, resolveGenerator } from '../clauses/resolve-generator.js';
import { resolveInteger } from '../expressions/resolve-expression.js';
import type { Environment } from '../names/environment.js';
import { fieldOf, isGenerator, type Relation, visibleFields } from '../names/scope.js';
import { joinHintFor, resolvePartitionCount } from './resolve-hints.js';
import { resolveJoin } from './resolve-join.js';
import { resolvePivot } from './resolve-pivot.js';

/** What a SELECT without FROM reads. */
export const oneRow = (): Relation => ({ plan: { kind: 'values', columns: [], rows: [[]] }, fields: [] });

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
      return isGenerator(source.name)
        ? withGenerated(oneRow(), source, environment)
        : resolveRange(source, environment);
    case 'subquery':
      return environment.resolveQuery(source.query, environment);
    case 'join': {
      const view = asLateralView(source);
      if (view) return resolve(view);
      return resolveJoin(
        source,
        resolve(source.left),
        (within) => resolveSource(source.right, hints, within),
        environment,
      );
    }
    case 'lateralView': {
      const { generator, alias, outer: keepsEmpty } = source;
      if (generator.kind !== 'call')
        throw new SqlError('LATERAL VIEW needs a call such as explode(array)', generator.position);
      return withGenerated(resolve(source.source), generator, environment, alias, keepsEmpty);
    }
    case 'pivot':
      return resolvePivot(source, resolve(source.source), environment);
  }
}

/** `, LATERAL explode(a) t(x)` needs no join. */
function asLateralView({
  lateral,
  type,
  on,
  using,
  left,
  right,
  position,
}: SourceOf<'join'>): Source | undefined {
  const [source, alias] =
    right.kind === 'aliased' ? [right.source, right.alias] : [right, { name: '', position }];
  if (
    !lateral ||
    !isInnerJoin(type) ||
    on ||
    using ||
    source.kind !== 'function' ||
    !isGenerator(source.name)
  )
    return undefined;
  return {
    kind: 'lateralView',
    source: left,
    generator: { ...source, kind: 'call' },
    outer: false,
    alias,
    position,
  };
}

function rename(relation: Relation, { name, columns, position }: Alias): Relation {
  const fields = visibleFields(relation.fields, undefined);
  if (columns && columns.length !== fields.length)
    throw new SqlError(
      `${name} has ${fields.length} columns, but ${columns.length} column names are given`,
      position,
    );
  if (!columns) return { ...relation, fields: fields.map((field) => ({ ...field, qualifier: name })) };
  const renamed = fields.map(({ attribute }, i) => named(columns[i]!, attribute));
  return {
    ...relation,
    plan: project(relation.plan, renamed),
    fields: renamed.map(({ attribute }) => ({ ...fieldOf(attribute), qualifier: name })),
  };
}

/** Each use of a view or CTE is resolved afresh, so that a self-join's sides have their own attributes. */
export function resolveNamedQuery({ query, alias }: NamedQuery, environment: Environment): Relation {
  return rename(environment.resolveQuery(query, environment), alias);
}

function resolveTable(
  { name, database = [], position }: SourceOf<'table'>,
  environment: Environment,
): Relation {
  const key = name.toLowerCase();
  const { catalog, depth, expanding } = environment;
  const cte = database.length === 0 ? environment.ctes.get(key) : undefined;
  if (cte) {
    const relation = withSeedsFrom(cte.seed, () =>
      resolveNamedQuery(cte.definition, { ...cte.environment, depth }),
    );
    return { ...relation, plan: useOfCte(relation.plan, cte.uses) };
  }

  const inFiles = (): Stored | undefined =>
    database.length === 1 ? catalog.open(database[0]!, name) : undefined;
  const found = isDefaultDatabase(database) ? catalog.find(name) : inFiles();
  if (!found) throw new SqlError(`There is no table or view ${[...database, name].join('.')}`, position);
  // A cached view is found as the table that holds its rows.
  if ('columns' in found) return rename(scanOf(found), { name, position });
  if (expanding.includes(key)) throw new SqlError(`The view ${name} refers to itself`, position);
  return resolveNamedQuery(found, {
    ...environment,
    ctes: new Map(),
    outer: undefined,
    expanding: [...expanding, key],
  });
}

function scanOf(table: Stored): Relation {
  const columns = table.columns.map(({ name, type }) => newAttribute(name, type));
  return { plan: { kind: 'scan', table, columns }, fields: columns.map(fieldOf) };
}

function resolveRange({ name, args, position }: SourceOf<'function'>, { settings }: Environment): Relation {
  if (name !== 'range') throw unsupported(`the table function ${name}`, position);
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

function withGenerated(
  input: Relation,
  syntax: Omit<SourceOf<'function'>, 'kind'>,
  environment: Environment,
  alias?: Alias,
  keepsEmpty?: boolean,
): Relation {
  const resolver = new ClauseResolver(input.fields, environment);
  const args = syntax.args.map((arg) => resolver.resolveForRow(arg, 'a generator'));
  const generator = resolveGenerator(syntax, args, alias?.columns, keepsEmpty);
  const fields = generatedBy(generator).map((attribute) => ({
    ...fieldOf(attribute),
    qualifier: alias?.name,
  }));
  const plan = generate(resolver.deferred.compute(input.plan, args), generator);
  return { ...input, plan, fields: [...input.fields, ...fields] };
}
