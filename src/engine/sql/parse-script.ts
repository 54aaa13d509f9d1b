import { tokenize } from '../../spark/sql/lexer.js';
import { SqlError } from '../../spark/sql/sql-error.js';
import { unsupported } from '../unsupported.js';
import type { Cursor } from './cursor.js';
import { cursorOver } from './grammar.js';
import { parseTableName } from './parse-names.js';
import { parseCreate, parseInsert, parseText } from './parse-tables.js';
import { parseCtes } from './queries/parse-query.js';
import type { Command, Statement } from './statement.js';

const OTHER_STATEMENTS =
  'ALTER CALL DECLARE DELETE GRANT LOAD MERGE MSCK REPLACE SHOW TRUNCATE UPDATE USE'.split(' ');

const STATEMENT_STARTS = 'ANALYZE CACHE CREATE DROP EXPLAIN INSERT SELECT SET WITH'.split(' ');

/** Parses statements separated by semicolons. */
export function parseScript(source: string): Statement[] {
  refuseVariables(source);
  const cursor = cursorOver(source);
  const statements: Statement[] = [];
  while (cursor.peek().kind !== 'end') {
    if (cursor.accept(';')) continue;
    statements.push(parseStatement(cursor));
    if (!seesStatementEnd(cursor)) throw cursor.unexpected('the end of the statement');
  }
  return statements;
}

export function parseOne(source: string): Statement {
  const [statement, extra] = parseScript(source);
  if (!statement || extra) throw new SqlError('Expected exactly one statement', extra?.position);
  return statement;
}

/** Spark replaces `${name}` before it parses, even within a string. */
function refuseVariables(source: string): void {
  if (!source.includes('${')) return;
  const token = tokenize(source).find(({ kind, start, end }) =>
    kind === 'string' ? /\$\{[^\s$]+\}/.test(source.slice(start, end)) : source.startsWith('${', start),
  );
  if (token)
    throw unsupported('variables such as ${name}; for that text itself, write $\\{name}', token.position);
}

function seesStatementEnd(cursor: Cursor): boolean {
  return cursor.sees(';') || cursor.peek().kind === 'end';
}

function parseStatement(cursor: Cursor): Statement {
  const first = cursor.peek();
  return { ...parseCommand(cursor), text: cursor.textSince(first), position: first.position };
}

function parseCommand(cursor: Cursor): Command {
  if (OTHER_STATEMENTS.includes(cursor.keyword))
    throw unsupported(`${cursor.keyword} statements`, cursor.position);
  if (cursor.accept('SET TIME ZONE'))
    return {
      kind: 'set',
      key: 'spark.sql.session.timeZone',
      value: cursor.accept('LOCAL') ? undefined : parseText(cursor),
    };
  if (cursor.sees('SET') || cursor.sees('RESET')) return parseSet(cursor);
  if (cursor.accept('CREATE')) return parseCreate(cursor);
  if (cursor.accept('DROP')) return parseDrop(cursor);
  if (cursor.accept('CACHE')) return parseCache(cursor);
  if (cursor.accept('UNCACHE TABLE'))
    return { kind: 'uncache', mayBeAbsent: cursor.accept('IF EXISTS'), name: parseTableName(cursor) };
  if (cursor.accept('CLEAR CACHE')) return { kind: 'uncache', mayBeAbsent: true };
  if (cursor.accept('REFRESH TABLE') || cursor.accept('REFRESH'))
    return { kind: 'refresh', name: parseTableName(cursor) };
  if (cursor.accept('ANALYZE')) return parseAnalyze(cursor);
  if (cursor.accept('DESCRIBE') || cursor.accept('DESC')) {
    cursor.accept('TABLE');
    refuseForms(cursor, 'DESCRIBE', ['EXTENDED', 'FORMATTED', 'QUERY', 'SELECT', 'FUNCTION']);
    return { kind: 'describe', name: parseTableName(cursor) };
  }
  if (cursor.accept('EXPLAIN')) {
    refuseForms(cursor, 'EXPLAIN', ['EXTENDED', 'FORMATTED', 'COST', 'CODEGEN', 'LOGICAL', 'EXPLAIN']);
    return { kind: 'explain', statement: parseStatement(cursor) };
  }
  return parseQueryOrInsert(cursor);
}

function refuseForms(cursor: Cursor, statement: string, words: readonly string[]): void {
  if (words.includes(cursor.keyword)) throw unsupported(`${statement} ${cursor.keyword}`, cursor.position);
}

/** A WITH clause may come before INSERT. */
function parseQueryOrInsert(cursor: Cursor): Command {
  const { position } = cursor;
  const ctes = parseCtes(cursor);
  const command = cursor.accept('INSERT')
    ? parseInsert(cursor)
    : ({ kind: 'query', query: cursor.query() } as const);
  return ctes.length === 0
    ? command
    : { ...command, query: { ...command.query, ctes: [...ctes, ...command.query.ctes], position } };
}

/** As in Spark, the value is raw text: `64MB` needs no quotes, and quotes would be part of it. */
function parseSet(cursor: Cursor): Command {
  const first = cursor.next();
  while (!seesStatementEnd(cursor)) {
    // Otherwise the next statement would become part of the value, and never run.
    if (cursor.position.line > first.position.line && STATEMENT_STARTS.includes(cursor.keyword))
      throw cursor.unexpected('a semicolon');
    cursor.next();
  }
  const text = cursor.textSince(first);
  const isReset = first.text.toUpperCase() === 'RESET';
  const match = (isReset ? /^reset\s*([^\s=]+)?$/i : /^set\s*([^\s=]+)\s*=([^]*)$/i).exec(text);
  if (!match)
    throw new SqlError(`Syntax error: expected ${isReset ? 'RESET key' : 'SET key=value'}`, first.position);
  return { kind: 'set', key: match[1]?.replaceAll('`', ''), value: match[2]?.trim() };
}

function parseDrop(cursor: Cursor): Command {
  if (!cursor.sees('TABLE') && !cursor.sees('VIEW'))
    throw unsupported(`DROP ${cursor.keyword}`, cursor.position);
  const what = cursor.next().text.toLowerCase() === 'table' ? 'table' : 'view';
  const [mayBeAbsent, name] = [cursor.accept('IF EXISTS'), parseTableName(cursor)];
  cursor.accept('PURGE');
  return { kind: 'drop', what, name, mayBeAbsent };
}

function parseCache(cursor: Cursor): Command {
  const isLazy = cursor.accept('LAZY');
  cursor.expect('TABLE');
  const { position } = cursor;
  const name = parseTableName(cursor);
  cursor.refuse('OPTIONS');
  if (seesStatementEnd(cursor)) return { kind: 'cache', name, isLazy };
  cursor.accept('AS');
  return { kind: 'cache', name, isLazy, view: { alias: { name, position }, query: cursor.query() } };
}

function parseAnalyze(cursor: Cursor): Command {
  cursor.refuse('TABLES');
  cursor.expect('TABLE');
  const name = parseTableName(cursor);
  cursor.refuse('PARTITION');
  cursor.expect('COMPUTE STATISTICS');
  if (cursor.accept('FOR COLUMNS')) return { kind: 'analyze', name, scope: cursor.list(() => cursor.name()) };
  return {
    kind: 'analyze',
    name,
    scope: cursor.accept('FOR ALL COLUMNS') ? 'allColumns' : cursor.accept('NOSCAN') ? 'size' : 'rows',
  };
}
