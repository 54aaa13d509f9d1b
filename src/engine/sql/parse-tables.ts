/** The statements that define tables and views, and write to them. */
import { SqlError } from '../../spark/sql/sql-error.js';
import type { Member } from '../data-type.js';
import { unsupported } from '../unsupported.js';
import type { Cursor } from './cursor.js';
import { parseNames, parseTableName } from './parse-names.js';
import { parseType } from './parse-type.js';
import type { Command, FileClauses, IfExists, PartitionValue } from './statement.js';

const QUERY_STARTS = ['SELECT', 'WITH', 'VALUES', 'TABLE', '('];

export function parseText(cursor: Cursor): string {
  if (cursor.peek().kind !== 'string') throw cursor.unexpected('a string in quotes');
  return cursor.next().text;
}

/** Starts after CREATE. A view lasts as long as the session, with or without TEMP. */
export function parseCreate(cursor: Cursor): Command {
  const { position } = cursor;
  const replace = cursor.accept('OR REPLACE');
  const isTemporary = cursor.accept('TEMP') || cursor.accept('TEMPORARY');
  const isTable = !isTemporary && (cursor.accept('EXTERNAL TABLE') || cursor.accept('TABLE'));
  if (!isTable && !cursor.accept('VIEW'))
    throw unsupported(`CREATE ${isTemporary ? 'TEMP ' : ''}${cursor.keyword}`, position);
  if (isTable && replace)
    throw unsupported(
      'CREATE OR REPLACE TABLE, which Spark has only for formats such as Delta; use DROP TABLE IF EXISTS first',
      position,
    );
  const ifExists: IfExists = cursor.accept('IF NOT EXISTS') ? 'keep' : replace ? 'replace' : 'fail';
  const alias = { position: cursor.position, name: parseTableName(cursor) };

  if (isTable) {
    const files = parseFileClauses(
      cursor,
      cursor.sees('(') && !seesQuery(cursor, 1) ? parseColumns(cursor) : undefined,
    );
    return {
      kind: 'createTable',
      name: alias.name,
      files,
      ifExists,
      query: cursor.accept('AS') || seesQuery(cursor) ? cursor.query() : undefined,
    };
  }
  const hasTypes = cursor.sees('(') && !cursor.sees(',', 2) && !cursor.sees(')', 2);
  if (hasTypes || cursor.sees('USING'))
    return {
      kind: 'createFileView',
      name: alias.name,
      ifExists,
      files: parseFileClauses(cursor, hasTypes ? parseColumns(cursor) : undefined),
    };
  const columns = cursor.sees('(') ? parseNames(cursor) : undefined;
  cursor.expect('AS');
  return { kind: 'createView', view: { alias: { ...alias, columns }, query: cursor.query() }, ifExists };
}

/** Starts after INSERT. */
export function parseInsert(cursor: Cursor): Extract<Command, { kind: 'insert' | 'save' }> {
  if (cursor.accept('OVERWRITE DIRECTORY') || cursor.accept('OVERWRITE LOCAL DIRECTORY')) {
    const location = cursor.peek().kind === 'string' ? parseText(cursor) : undefined;
    if (!cursor.sees('USING')) throw cursor.unexpected('USING and a format');
    const files = parseFileClauses(cursor, undefined);
    return {
      kind: 'save',
      mode: 'overwrite',
      files: { ...files, location: location ?? files.location },
      query: cursor.query(),
    };
  }
  const overwrite = cursor.accept('OVERWRITE');
  if (!overwrite) cursor.expect('INTO');
  cursor.accept('TABLE');
  const name = parseTableName(cursor);
  const partitionValue = (): PartitionValue => ({
    name: cursor.name(),
    value: cursor.accept('=') ? cursor.expression() : undefined,
  });
  const partition = cursor.accept('PARTITION') ? cursor.parenthesized(() => cursor.list(partitionValue)) : [];
  cursor.refuse('BY NAME', 'IF NOT EXISTS', 'REPLACE WHERE');
  const columns = cursor.sees('(') && !seesQuery(cursor, 1) ? parseNames(cursor) : undefined;
  return { kind: 'insert', name, overwrite, partition, columns, query: cursor.query() };
}

function seesQuery(cursor: Cursor, ahead = 0): boolean {
  return QUERY_STARTS.some((word) => cursor.sees(word, ahead));
}

function parseColumns(cursor: Cursor): Member[] {
  return cursor.parenthesized(() => cursor.list(() => parseColumn(cursor)));
}

/** Spark drops NOT NULL from a table in files. */
function parseColumn(cursor: Cursor): Member {
  const column = { name: cursor.name(), type: parseType(cursor, true) };
  cursor.accept('NOT NULL');
  cursor.refuse('DEFAULT', 'GENERATED');
  if (cursor.accept('COMMENT')) parseText(cursor);
  return column;
}

/** The clauses may come in any order. */
function parseFileClauses(cursor: Cursor, columns: Member[] | undefined): FileClauses {
  let files: FileClauses = { options: {}, partitionBy: [], columns };
  for (;;) {
    cursor.refuse('CLUSTERED BY', 'CLUSTER BY', 'TBLPROPERTIES', 'ROW FORMAT', 'LIKE');
    if (cursor.accept('USING') || cursor.accept('STORED AS')) files = { ...files, format: cursor.name() };
    else if (cursor.accept('LOCATION')) files = { ...files, location: parseText(cursor) };
    else if (cursor.accept('COMMENT')) parseText(cursor);
    else if (cursor.accept('PARTITIONED BY')) files = withPartitions(cursor, files);
    else if (cursor.accept('OPTIONS')) {
      const { path, ...options } = Object.fromEntries(
        cursor.parenthesized(() => cursor.list(() => parseOption(cursor))),
      );
      files = { ...files, options, location: path ?? files.location };
    } else return files;
  }
}

/** A partition column is either named among the table's, or declared here. */
function withPartitions(cursor: Cursor, files: FileClauses): FileClauses {
  const { position } = cursor;
  if (cursor.sees(',', 2) || cursor.sees(')', 2)) return { ...files, partitionBy: parseNames(cursor) };
  if (cursor.sees('(', 2)) throw unsupported('partitioning by a function', position);
  if (!files.columns)
    throw new SqlError("PARTITIONED BY takes types only where the table's columns are declared", position);
  const declared = parseColumns(cursor);
  return {
    ...files,
    columns: [...files.columns, ...declared],
    partitionBy: declared.map(({ name }) => name),
  };
}

function parseOption(cursor: Cursor): [string, string] {
  let key = cursor.peek().kind === 'string' ? parseText(cursor) : cursor.name();
  while (cursor.accept('.')) key += `.${cursor.name()}`;
  cursor.accept('=');
  if (!['string', 'number'].includes(cursor.peek().kind) && !cursor.sees('TRUE') && !cursor.sees('FALSE'))
    throw cursor.unexpected(`a value for ${key}`);
  return [key.toLowerCase(), cursor.next().text];
}
