/** One SELECT with its ORDER BY, which may use columns that the select list leaves out. */
import { display } from '../expressions/display.js';
import {
  attributesOf,
  equivalent,
  type Expression,
  hasAggregate,
  type Named,
  passThrough,
  readsOnly,
  rewrite,
  type SortKey,
  valuesOf,
  withoutDuplicates,
} from '../expressions/expression.js';
import { filter, type LogicalPlan, named, project } from '../logical/plan.js';
import type { OrderItem, Select, SelectItem, Syntax } from '../sql/ast.js';
import { SqlError } from '../sql-error.js';
import type { Environment } from './environment.js';
import {
  asCondition,
  type Lookup,
  lookupIn,
  resolveExpression,
  resolveScalar,
} from './resolve-expression.js';
import { deduplicate, group } from './resolve-grouping.js';
import { applyPartitionHints } from './resolve-hints.js';
import { resolveSource } from './resolve-source.js';
import {
  type Field,
  fieldOf,
  findField,
  type Name,
  type Relation,
  sameName,
  visibleFields,
} from './scope.js';

const ONE_ROW: Relation = { plan: { kind: 'values', columns: [], rows: [[]] }, fields: [] };

export function resolveSelect(
  select: Select,
  orderBy: readonly OrderItem[],
  environment: Environment,
): Relation {
  const source = select.from ? resolveSource(select.from, select.hints, environment) : ONE_ROW;
  const { where, having } = select;
  const input = filter(
    source.plan,
    where ? [asCondition(resolveScalar(where, source.fields, 'WHERE'), where)] : [],
  );

  const selected = selectList(select.items, source.fields);
  const names = new SelectNames(source.fields, selected);
  const groupBy = select.groupBy.map(
    (key) => names.byOrdinal(key) ?? resolveExpression(key, names.inputFirst),
  );

  // HAVING and ORDER BY are computed beside the select list, as extra columns where it lacks them.
  const columns = [...selected];
  const asColumn = (value: Expression): Expression => {
    if (select.distinct) return overSelected(value, selected);
    const column = columns.find((other) => equivalent(other.value, value));
    return (column ?? columns[columns.push(named(display(value, 'name'), value)) - 1]!).attribute;
  };
  const kept =
    having &&
    named('havingCondition', asCondition(resolveExpression(having, names.inHaving(groupBy)), having));
  if (kept) columns.push(kept);
  const order = orderBy.map((item): SortKey => {
    const value = asColumn(names.byOrdinal(item.value) ?? resolveExpression(item.value, names.inOrderBy));
    if (readsOnly(value, attributesOf(columns)) && !hasAggregate(value)) return { ...item, value };
    throw new SqlError('With DISTINCT, ORDER BY can use only the selected columns', item.value.position);
  });

  const isGrouped = groupBy.length > 0 || having !== undefined || valuesOf(columns).some(hasAggregate);
  const output = attributesOf(selected);
  let plan: LogicalPlan = isGrouped
    ? group(input, groupBy, columns, select.position)
    : project(input, columns);
  plan = filter(plan, kept ? [kept.attribute] : []);
  if (select.distinct) plan = deduplicate(plan, output);
  plan = applyPartitionHints(plan, output.map(fieldOf), select.hints);
  if (order.length > 0) plan = { kind: 'sort', child: plan, order };
  return { plan: project(plan, output.map(passThrough)), fields: output.map(fieldOf), hint: source.hint };
}

/** An item may use the alias of an earlier one. */
function selectList(items: readonly SelectItem[], fields: readonly Field[]): Named[] {
  const selected: Named[] = [];
  const names = new SelectNames(fields, selected);
  for (const { value: syntax, alias } of items) {
    if (syntax.kind === 'star') {
      const chosen = visibleFields(fields, syntax.qualifier);
      if (chosen.length === 0)
        throw new SqlError(`${syntax.qualifier ?? 'The query'} has no columns for *`, syntax.position);
      selected.push(...chosen.map(({ name, attribute }) => selectAs(name, attribute)));
    } else {
      const value = resolveExpression(syntax, names.inputFirst);
      selected.push(
        selectAs(alias ?? (syntax.kind === 'name' ? syntax.name : display(value, 'name')), value),
      );
    }
  }
  return selected;
}

function selectAs(name: string, value: Expression): Named {
  return value.kind === 'attribute' && value.name === name ? passThrough(value) : named(name, value);
}

function overSelected(value: Expression, selected: readonly Named[]): Expression {
  return rewrite(value, (node) => selected.find((column) => equivalent(column.value, node))?.attribute);
}

/** A name may be an alias of the select list or a column of the input. Each clause has its own preference. */
class SelectNames {
  constructor(
    private readonly input: readonly Field[],
    private readonly selected: readonly Named[],
  ) {}

  readonly inputFirst: Lookup = (name) => findField(this.input, name)?.attribute ?? this.aliasFirst(name);

  byOrdinal(syntax: Syntax): Expression | undefined {
    if (syntax.kind !== 'literal' || syntax.type.kind !== 'int') return undefined;
    const column = this.selected[Number(syntax.value) - 1];
    if (column) return column.value;
    throw new SqlError(`Position ${String(syntax.value)} is not in the select list`, syntax.position);
  }

  inHaving(groupBy: readonly Expression[]): Lookup {
    return (name) => {
      const column = findField(this.input, name)?.attribute;
      const isKey = column && groupBy.some((key) => equivalent(key, column));
      return column && (isKey || name.isAggregated) ? column : this.aliasFirst(name);
    };
  }

  readonly inOrderBy: Lookup = (name) => {
    const value = this.aliasFirst(name);
    if (!name.isAggregated || value.kind === 'attribute') return value;
    throw new SqlError(`In ORDER BY, an aggregate function cannot use the alias ${name.name}`, name.position);
  };

  private aliasFirst(name: Name): Expression {
    const matches = this.selected.filter(
      ({ attribute }) => !name.qualifier && sameName(attribute.name, name.name),
    );
    const [value, ...others] = withoutDuplicates(valuesOf(matches));
    if (others.length > 0)
      throw new SqlError(`The select list has several columns named ${name.name}`, name.position);
    return value ?? lookupIn(this.input)(name);
  }
}
