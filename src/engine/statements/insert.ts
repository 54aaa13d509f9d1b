/** INSERT, into a table or a folder. */
import { PARTITION_OVERWRITE_MODE } from '../../spark/settings/conf.js';
import type { Settings } from '../../spark/settings/settings.js';
import { SqlError } from '../../spark/sql/sql-error.js';
import { analyze } from '../analyzer/analyze.js';
import { resolveScalar } from '../analyzer/expressions/resolve-expression.js';
import type { Catalog } from '../analyzer/names/environment.js';
import type { Relation } from '../analyzer/names/scope.js';
import { type DataType, isDatetime, isNumeric, type Member, typeName, VOID } from '../data-type.js';
import { castTo, type Expression, literal } from '../expressions/expression.js';
import { canCast } from '../expressions/functions/cast.js';
import { evaluateConstant } from '../expressions/kernel/kernel.js';
import { isMissing } from '../formats/listing/list-files.js';
import { localPath } from '../formats/read/open-table.js';
import { fitValue, withoutLengths } from '../formats/varchar.js';
import { checkAddable, checkEmpty } from '../formats/write/write-checks.js';
import type { Query } from '../sql/ast.js';
import type { StatementOf } from '../sql/statement.js';
import { isAffectedBy } from '../tables/locations.js';
import type { StatementContext } from './context.js';
import { requireTable } from './define.js';
import { columnsOf, requireColumn, type Write, writeOf } from './write.js';

export function save(
  { files, mode, query }: StatementOf<'save'>,
  { catalog, settings }: StatementContext,
): Write {
  if (files.location === undefined) throw new SqlError('INSERT OVERWRITE DIRECTORY needs a path');
  const location = localPath(files.location);
  if (mode === 'error') checkEmpty(location);
  const overwrite = overwriteMode(files.partitionBy.length > 0, settings);
  const writeMode = ({ error: 'create', append: 'append', overwrite } as const)[mode];
  const write = writeOf(
    analyzeSource(query, catalog, settings, writeMode === 'overwrite' ? location : undefined),
    files,
    location,
    writeMode,
  );
  if (writeMode === 'append' || writeMode === 'overwritePartitions') checkAddable(location, write.layout);
  return write;
}

export function insert(
  { name, overwrite, partition, columns, query }: StatementOf<'insert'>,
  { catalog, settings }: StatementContext,
): Write {
  const table = requireTable(name, catalog);
  const { location, layout } = table;
  const fixed = new Map<Member, Expression>();
  for (const { name: key, value } of partition) {
    const column = requireColumn(layout.partitionColumns, key);
    if (value) fixed.set(column, castTo(withoutLengths(column).type, resolveScalar(value, [], 'PARTITION')));
  }
  const leading = layout.partitionColumns.slice(0, fixed.size);
  if (!leading.every((column) => fixed.has(column)))
    throw new SqlError('In PARTITION, the columns with values must be the first partition columns');

  const mode = overwrite ? overwriteMode(fixed.size < layout.partitionColumns.length, settings) : 'append';
  // Otherwise the new rows in a new folder would look like the whole table.
  const replacesAll = mode === 'overwrite' && fixed.size === 0;
  if (table.hasFolder && !replacesAll && isMissing(location))
    throw new SqlError(`[PATH_NOT_FOUND] ${location} does not exist`);
  const { plan, fields } = analyzeSource(
    query,
    catalog,
    settings,
    mode === 'overwrite' ? location : undefined,
  );
  const open = columnsOf(layout).filter((column) => !fixed.has(column));
  const given = columns?.map((column) => requireColumn(open, column)) ?? open;
  if (given.length !== fields.length || new Set(given).size < given.length)
    throw new SqlError(
      `[INSERT_COLUMN_ARITY_MISMATCH] The query has ${fields.length} columns, for ${given.map((column) => column.name).join(', ')}`,
    );

  const values = columnsOf(layout).map(
    (column) =>
      fixed.get(column) ??
      stored(fields[given.indexOf(column)]?.attribute ?? literal(null, VOID), withoutLengths(column)),
  );
  const scope = leading.map((column) => fitValue(evaluateConstant(fixed.get(column)!), column));
  // The statistics describe the old rows, so they are dropped.
  const update = catalog.tableUpdate(name, table, { ...table, statistics: undefined, hasFolder: true });
  return { source: plan, values, location, layout, mode, scope, ...update };
}

function overwriteMode(hasOpenPartitions: boolean, settings: Settings): Write['mode'] {
  return hasOpenPartitions && settings.get(PARTITION_OVERWRITE_MODE) === 'dynamic'
    ? 'overwritePartitions'
    : 'overwrite';
}

/**
 * Spark deletes the old files before it reads, so it refuses to overwrite a table from itself. A job that runs on
 * this engine must also run on Spark.
 */
function analyzeSource(
  query: Query,
  catalog: Catalog,
  settings: Settings,
  overwritten: string | undefined,
): Relation {
  const checked = <T extends ReturnType<Catalog['find']>>(found: T): T => {
    if (overwritten !== undefined && found && 'files' in found && isAffectedBy(found.files, overwritten))
      throw new SqlError(`[UNSUPPORTED_OVERWRITE] Cannot overwrite ${overwritten}, which the query reads`);
    return found;
  };
  return analyze(
    query,
    {
      ...catalog,
      find: (name) => checked(catalog.find(name)),
      open: (format, location) => checked(catalog.open(format, location)),
    },
    settings,
  );
}

function stored(value: Expression, { name, type }: Member): Expression {
  if (canStore(value.type, type)) return castTo(type, value);
  throw new SqlError(
    `[INCOMPATIBLE_DATA_FOR_TABLE] The column ${name} is ${typeName(type)}, and cannot take ${typeName(value.type)} without a CAST`,
  );
}

/** Spark's ANSI store assignment: within a family of types, or to a string. */
function canStore(from: DataType, to: DataType): boolean {
  if ('element' in from && 'element' in to)
    return from.kind === to.kind && canStore(from.element, to.element);
  if (from.kind === 'struct' && to.kind === 'struct')
    return (
      from.members.length === to.members.length &&
      from.members.every(({ type }, i) => canStore(type, to.members[i]!.type))
    );
  if (to.kind === 'string') return !('element' in from) && from.kind !== 'struct';
  return (
    canCast(from, to) &&
    (from.kind === 'void' ||
      from.kind === to.kind ||
      [isNumeric, isDatetime].some((isOf) => isOf(from) && isOf(to)))
  );
}
