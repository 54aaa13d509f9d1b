import { SqlError, unsupported } from '../sql-error.js';
import type { Command, Statement } from './ast.js';
import { Cursor } from './cursor.js';
import { parseAlias, parseQuery } from './parse-query.js';

const OTHER_STATEMENTS =
  'ALTER ANALYZE CACHE DECLARE DELETE DESCRIBE DROP EXPLAIN INSERT MERGE REFRESH RESET SHOW TRUNCATE UNCACHE UPDATE USE';

/** Parses statements separated by semicolons. */
export function parseScript(source: string): Statement[] {
  const cursor = new Cursor(source);
  const statements: Statement[] = [];
  while (cursor.peek().kind !== 'end') {
    if (cursor.accept(';')) continue;
    const first = cursor.peek();
    const command = parseCommand(cursor);
    if (!seesStatementEnd(cursor)) throw cursor.unexpected('the end of the statement');
    statements.push({ ...command, text: cursor.textSince(first), position: first.position });
  }
  return statements;
}

function seesStatementEnd(cursor: Cursor): boolean {
  return cursor.sees(';') || cursor.peek().kind === 'end';
}

function parseCommand(cursor: Cursor): Command {
  if (OTHER_STATEMENTS.split(' ').includes(cursor.keyword))
    throw unsupported(`${cursor.keyword} statements`, cursor.position);
  if (cursor.sees('SET')) return parseSet(cursor);
  if (cursor.sees('CREATE')) return parseCreateView(cursor);
  return { kind: 'query', query: parseQuery(cursor) };
}

/** As in Spark, the value is raw text: `64MB` needs no quotes, and quotes would be part of it. */
function parseSet(cursor: Cursor): Command {
  const first = cursor.next();
  while (!seesStatementEnd(cursor)) cursor.next();
  const [, key, value] = /^set\s*([^\s=]+)\s*=([^]*)$/i.exec(cursor.textSince(first)) ?? [];
  if (key === undefined || value === undefined)
    throw new SqlError('Syntax error: expected SET key=value', first.position);
  return { kind: 'set', key: key.replaceAll('`', ''), value: value.trim() };
}

function parseCreateView(cursor: Cursor): Command {
  const { position } = cursor.next();
  const replace = cursor.accept('OR REPLACE');
  if (!cursor.accept('TEMP VIEW') && !cursor.accept('TEMPORARY VIEW'))
    throw unsupported(`CREATE ${cursor.keyword}, only CREATE TEMP VIEW`, position);
  const alias = parseAlias(cursor);
  if (cursor.sees('USING')) throw unsupported('views over files (USING)', cursor.position);
  cursor.expect('AS');
  return { kind: 'createView', view: { alias, query: parseQuery(cursor) }, replace };
}
