/** One SELECT with its ORDER BY, which may use columns that the select list leaves out. */
import { SqlError } from '../../../spark/sql/sql-error.js';
import {
  ascending,
  attributesOf,
  equivalent,
  type Expression,
  includes,
  type Named,
  passThrough,
  references,
  rewrite,
  type SortKey,
  valuesOf,
  withoutDuplicates,
} from '../../expressions/expression.js';
import { deduplicate, type LogicalPlan, named, outputOf, project } from '../../logical/plan.js';
import type { Arrangement, GroupBy, Select, Syntax } from '../../sql/ast.js';
import { unsupported } from '../../unsupported.js';
import { ClauseResolver } from '../clauses/clause-resolver.js';
import type { Deferred } from '../clauses/deferred.js';
import { refuseMaps } from '../expressions/refuse-maps.js';
import { asCondition } from '../expressions/resolve-expression.js';
import type { Environment } from '../names/environment.js';
import { fieldOf, type Relation } from '../names/scope.js';
import { group, type Grouped, type Grouping } from './resolve-grouping.js';
import { applyPartitionHints, joinHintFor } from './resolve-hints.js';
import { oneRow, resolveSource } from './resolve-source.js';
import { SelectList } from './select-list.js';

/** The resolved keys of ORDER BY, SORT BY and DISTRIBUTE BY. */
interface Keys {
  readonly order: readonly SortKey[];
  readonly distribution: readonly SortKey[];
}

export function resolveSelect(select: Select, arrangement: Arrangement, environment: Environment): Relation {
  const source = select.from ? resolveSource(select.from, select.hints, environment) : oneRow();
  return selectFrom(source, select, arrangement, environment);
}

export function selectFrom(
  source: Relation,
  select: Select,
  arrangement: Arrangement,
  environment: Environment,
): Relation {
  const resolver = new ClauseResolver(source.fields, environment, select.windows);
  const { deferred } = resolver;
  const { where, having, groupBy, position } = select;
  const input = where
    ? deferred.filter(source.plan, asCondition(resolver.resolveForRow(where, 'WHERE'), where))
    : source.plan;

  const list = new SelectList(select.items, resolver);
  const grouping = groupBy ? resolveGroupBy(groupBy, list, resolver) : { keys: [] };
  const kept = having ? [asCondition(resolver.resolve(having, list.inHaving(grouping.keys)), having)] : [];
  deferred.forbid(kept, 'HAVING', 'window function', 'generator');
  const keys = resolveArrangement(arrangement, list, resolver);
  const results = valuesOf([...list.columns, ...keys.order, ...keys.distribution]);
  refuseGeneratedWindows(results, deferred);

  const { plan: groups, translate }: Grouped =
    groupBy || having || resolver.aggregates(results)
      ? group(input, grouping, [...results, ...kept], resolver, position)
      : { plan: input, translate: (expression) => expression };
  const filtered = kept.reduce((plan, condition) => deferred.filter(plan, condition, translate), groups);
  const rows = deferred.compute(filtered, results.map(translate), translate);

  // The plan's own attributes have the names that Spark shows for windows.
  const available = new Map(outputOf(rows).map((attribute) => [attribute.id, attribute]));
  const overRows = (value: Expression): Expression =>
    rewrite(translate(value), (node) => (node.kind === 'attribute' ? available.get(node.id) : undefined));
  const columns = list.columns.map(({ name, value: written }) => {
    const value = overRows(written);
    return value.kind === 'attribute' && value.name === name && available.has(value.id)
      ? passThrough(value)
      : named(name, value);
  });
  const overColumns = (key: SortKey): SortKey => ({
    ...key,
    value: overSelected(overRows(key.value), columns),
  });
  const arranged = { order: keys.order.map(overColumns), distribution: keys.distribution.map(overColumns) };
  return {
    plan: finish(rows, columns, arranged, select, arrangement),
    fields: attributesOf(columns).map(fieldOf),
    hint: joinHintFor(undefined, select.hints) ?? source.hint,
  };
}

function resolveGroupBy({ keys, sets }: GroupBy, list: SelectList, resolver: ClauseResolver): Grouping {
  if (!sets && list.isAll(keys))
    return { keys: valuesOf(list.columns).filter((value) => !resolver.aggregates([value])) };
  const resolved = new Map<Syntax, Expression>();
  for (const key of [keys, ...(sets ?? [])].flat())
    if (!resolved.has(key)) resolved.set(key, list.resolveKey(key, list.inputFirst));
  const resolve = (set: readonly Syntax[]): Expression[] => set.map((key) => resolved.get(key)!);
  return { keys: resolve(keys), sets: sets?.map(resolve) };
}

function resolveArrangement(
  { orderBy, distributeBy = [] }: Arrangement,
  list: SelectList,
  resolver: ClauseResolver,
): Keys {
  const order = list.isAll(orderBy.map(({ value }) => value))
    ? list.columns.map(({ value }) => ({ ...orderBy[0]!, value }))
    : orderBy.map((item) => ({ ...item, value: list.resolveKey(item.value, list.inOrderBy) }));
  return { order, distribution: distributeBy.map((key) => ascending(resolver.resolve(key, list.inOrderBy))) };
}

/** Whether Spark computes the generator or the window first depends on the rest of the query. */
function refuseGeneratedWindows(results: readonly Expression[], deferred: Deferred): void {
  const steps = deferred.neededBy(results);
  const generator = steps.find(({ kind }) => kind === 'generator');
  if (generator && steps.some(({ kind }) => kind === 'window function'))
    throw unsupported('a generator and a window function in one select list', generator.position);
}

function overSelected(value: Expression, selected: readonly Named[]): Expression {
  return rewrite(value, (node) =>
    node.kind === 'literal' ? node : selected.find((column) => equivalent(column.value, node))?.attribute,
  );
}

function finish(
  rows: LogicalPlan,
  columns: readonly Named[],
  { order, distribution }: Keys,
  select: Select,
  { withinPartitions }: Arrangement,
): LogicalPlan {
  const [output, available] = [attributesOf(columns), outputOf(rows)];
  const unselected = withoutDuplicates(valuesOf([...order, ...distribution]).flatMap(references)).filter(
    (attribute) => !includes(output, attribute) && includes(available, attribute),
  );
  if (select.distinct && unselected.length > 0)
    throw new SqlError('With DISTINCT, ORDER BY can use only the selected columns', select.position);

  refuseMaps(valuesOf(order), 'ORDER BY', select.position);
  refuseMaps(select.distinct ? output : [], 'SELECT DISTINCT', select.position);

  let plan = project(rows, [...columns, ...unselected.map(passThrough)]);
  if (select.distinct) plan = deduplicate(plan, output);
  plan = applyPartitionHints(plan, output.map(fieldOf), select.hints);
  if (distribution.length > 0)
    plan = { kind: 'repartition', child: plan, method: 'hash', keys: distribution };
  if (order.length > 0) plan = { kind: 'sort', child: plan, order, withinPartitions };
  return unselected.length > 0 ? project(plan, output.map(passThrough)) : plan;
}
