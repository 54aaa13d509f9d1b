/** What each statement does. Only SET is left to the session. */
import { SqlError } from '../../spark/sql/sql-error.js';
import { prepare } from '../adaptive/prepare.js';
import { analyze } from '../analyzer/analyze.js';
import { batchOf } from '../columns/builder.js';
import { STRING, typeName } from '../data-type.js';
import { snapshot } from '../physical/explain/explain.js';
import { inMemory, type QueryResult, queryResult } from '../query-result.js';
import type { Statement, StatementOf } from '../sql/statement.js';
import { unsupported } from '../unsupported.js';
import { analyzeTable } from './analyze-table.js';
import { cache } from './cache.js';
import type { StatementContext } from './context.js';
import { createFileView, createTable, createView, drop } from './define.js';
import { insert, save } from './insert.js';
import { selectFrom } from './select-from.js';
import { planWrite, runWrite, type Write } from './write.js';

/** Only a query, EXPLAIN and DESCRIBE have a result. */
export async function runStatement(
  statement: Exclude<Statement, { kind: 'set' }>,
  context: StatementContext,
): Promise<QueryResult | undefined> {
  const { catalog, settings } = context;
  switch (statement.kind) {
    case 'query': {
      const { plan, fields } = analyze(statement.query, catalog, settings);
      const query = prepare(plan, settings);
      const rows = await context.select(query);
      return queryResult(
        fields.map(({ name }) => name),
        rows,
        snapshot(query).text,
      );
    }
    case 'explain': {
      const plan = explain(statement.statement, context);
      return textResult(['plan'], [[`== Physical Plan ==\n${plan}`]], plan);
    }
    case 'describe': {
      const rows = selectFrom(statement.name, '*', catalog, settings).fields.map(({ name, attribute }) => [
        name,
        typeName(attribute.type),
        null,
      ]);
      return textResult(['col_name', 'data_type', 'comment'], rows, '');
    }
    default:
      await runCommand(statement, context);
      return undefined;
  }
}

function textResult(columns: string[], rows: (string | null)[][], plan: string): QueryResult {
  const types = columns.map(() => STRING);
  return queryResult(columns, inMemory(types, [batchOf(types, rows)]), plan);
}

async function runCommand(
  statement: Exclude<Statement, { kind: 'set' | 'query' | 'explain' | 'describe' }>,
  context: StatementContext,
): Promise<void> {
  const { catalog } = context;
  switch (statement.kind) {
    case 'createView':
      createView(statement.view, statement.ifExists, context);
      break;
    case 'createFileView':
      createFileView(statement.name, statement.files, statement.ifExists, catalog);
      break;
    case 'drop':
      drop(statement, catalog);
      break;
    case 'cache':
      return cache(statement, context);
    case 'uncache':
      if (statement.name !== undefined && !statement.mayBeAbsent) requireName(statement.name, context);
      catalog.uncache(statement.name);
      break;
    case 'refresh':
      requireName(statement.name, context);
      catalog.changed(statement.name);
      break;
    case 'analyze':
      return analyzeTable(statement, context);
    default: {
      const write = writeFor(statement, context);
      if (write) await runWrite(write, context);
    }
  }
}

function requireName(name: string, { catalog }: StatementContext): void {
  if (!catalog.hasView(name) && !catalog.table(name)) throw new SqlError(`There is no table or view ${name}`);
}

function writeFor(
  statement: StatementOf<'createTable' | 'insert' | 'save'>,
  context: StatementContext,
): Write | undefined {
  if (statement.kind === 'createTable') return createTable(statement, context);
  return statement.kind === 'insert' ? insert(statement, context) : save(statement, context);
}

/** The plan before anything has run. */
export function explain(statement: Statement, context: StatementContext): string {
  const { catalog, settings } = context;
  if (statement.kind === 'query')
    return snapshot(prepare(analyze(statement.query, catalog, settings).plan, settings)).text;
  const writes =
    statement.kind === 'insert' ||
    statement.kind === 'save' ||
    (statement.kind === 'createTable' && statement.query);
  const write = writes ? writeFor(statement, context) : undefined;
  if (!write) throw unsupported('EXPLAIN of a statement that runs no query', statement.position);
  return snapshot(planWrite(write, write.location, settings)).text;
}
