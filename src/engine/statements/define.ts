/** CREATE and DROP, for views and for tables. */
import { SqlError } from '../../spark/sql/sql-error.js';
import { analyze, checkView } from '../analyzer/analyze.js';
import { DEFINITIONS } from '../formats/commit/journal.js';
import { isMissing } from '../formats/listing/list-files.js';
import { localPath, openTable } from '../formats/read/open-table.js';
import { checkEmpty } from '../formats/write/write-checks.js';
import type { NamedQuery } from '../sql/ast.js';
import type { FileClauses, IfExists, StatementOf } from '../sql/statement.js';
import { requireFormat } from '../tables/locations.js';
import { type FileSource, layoutOf, type SessionCatalog, type Table } from '../tables/session-catalog.js';
import { isTableName, tableFolder } from '../tables/warehouse.js';
import type { StatementContext } from './context.js';
import { declaredLayout, type Write, writeOf } from './write.js';

export function createView(
  view: NamedQuery,
  ifExists: IfExists,
  { catalog, settings }: StatementContext,
): void {
  if (!mayCreateView(view.alias.name, ifExists, catalog)) return;
  checkView(view, catalog, settings);
  catalog.setView(view.alias.name, view);
}

export function createFileView(
  name: string,
  files: FileClauses,
  ifExists: IfExists,
  catalog: SessionCatalog,
): void {
  if (mayCreateView(name, ifExists, catalog))
    catalog.setView(name, existingFiles(files, { mayBeAbsent: false }));
}

function mayCreateView(name: string, ifExists: IfExists, catalog: SessionCatalog): boolean {
  if (!catalog.hasView(name)) return true;
  if (ifExists === 'fail') throw new SqlError(`The view ${name} already exists; use CREATE OR REPLACE`);
  return ifExists === 'replace';
}

/** The files' columns and options are detected here, once. */
function existingFiles(files: FileClauses, { mayBeAbsent }: { mayBeAbsent: boolean }): FileSource {
  if (files.location === undefined)
    throw new SqlError("A table or view over files needs a location, as in OPTIONS (path 'sales.parquet')");
  const location = localPath(files.location);
  const format = files.format === undefined ? undefined : requireFormat(files.format);
  const declared = files.columns && declaredLayout(files, files.columns);
  const partitionColumns = files.partitionBy.length > 0 ? declared?.partitionColumns : undefined;
  return {
    location,
    layout: layoutOf(
      openTable({
        location,
        format,
        options: files.options,
        columns: declared?.dataColumns,
        partitionColumns,
        mayBeAbsent,
      }),
    ),
  };
}

/** Returns the write that fills the table, if the statement has a query. The table exists once that is done. */
export function createTable(
  { name, files, query, ifExists }: StatementOf<'createTable'>,
  { catalog, settings }: StatementContext,
): Write | undefined {
  const existing = catalog.table(name);
  if (existing && ifExists === 'keep') return undefined;
  if (existing)
    throw new SqlError(
      `The table ${name} already exists, in ${existing.location}; put DROP TABLE IF EXISTS before this statement`,
    );
  if (!isTableName(name))
    throw new SqlError(`The table name ${name} may have only letters, digits and underscores`);
  if (name.toLowerCase() === DEFINITIONS)
    throw new SqlError(`The name ${DEFINITIONS} is taken by the warehouse's own folder`);
  if (query && files.columns)
    throw new SqlError('A table takes its columns from its query or from a list, not from both');

  const isManaged = files.location === undefined;
  if (!query && !isManaged) {
    // Its first INSERT may make the folder. Until then it cannot be read.
    const source = existingFiles(files, { mayBeAbsent: true });
    catalog.addTable(name, { ...source, isManaged, hasFolder: !isMissing(source.location) });
    return undefined;
  }
  const location =
    files.location === undefined
      ? tableFolder(catalog.warehouse, name.toLowerCase())
      : localPath(files.location);
  checkEmpty(location);
  if (!query) {
    if (!files.columns) throw new SqlError(`The table ${name} needs columns, a location or a query`);
    catalog.addTable(name, {
      location,
      isManaged,
      hasFolder: true,
      layout: declaredLayout(files, files.columns),
    });
    return undefined;
  }
  const write = writeOf(analyze(query, catalog, settings), files, location, 'create');
  const table = { location, isManaged, hasFolder: true, layout: write.layout };
  return { ...write, ...catalog.tableUpdate(name, undefined, table) };
}

export function requireTable(name: string, catalog: SessionCatalog): Table {
  if (catalog.hasView(name)) throw new SqlError(`${name} is a view, and this statement needs a table`);
  const table = catalog.table(name);
  if (!table) throw new SqlError(`There is no table ${name}`);
  return table;
}

/** As in Spark, DROP TABLE takes a temporary view of that name first. */
export function drop({ what, name, mayBeAbsent }: StatementOf<'drop'>, catalog: SessionCatalog): void {
  if (catalog.hasView(name)) {
    catalog.setView(name, undefined);
    return;
  }
  const table = what === 'table' ? catalog.table(name) : undefined;
  if (table) catalog.dropTable(name, table);
  else if (!mayBeAbsent) throw new SqlError(`There is no ${what} ${name}`);
}
