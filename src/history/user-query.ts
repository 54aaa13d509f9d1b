import { messageOf, UserError } from '../model/user-error.js';
import type { Store } from './store.js';

export type Cell = string | number | null;

export interface Table {
  readonly columns: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
}

/** Runs a user's SQL. The store must be read-only; the check here only gives a better message. */
export function runUserQuery({ database }: Store, sql: string): Table {
  try {
    const statement = database.prepare<[], unknown[]>(sql);
    if (!statement.reader || !statement.readonly)
      throw new Error('the history is read-only, so only SELECT works');
    return {
      columns: distinctNames(statement.columns().map((column) => column.name)),
      rows: statement
        .raw()
        .safeIntegers()
        .all()
        .map((row) => row.map(toCell)),
    };
  } catch (error) {
    const views = database
      .prepare<[], string>("SELECT name FROM sqlite_schema WHERE type = 'view'")
      .pluck()
      .all();
    const hint = messageOf(error).startsWith('no such table') ? ` The views are: ${views.join(', ')}.` : '';
    throw new UserError(`The query failed: ${messageOf(error)}.${hint}`, { cause: error });
  }
}

/** A join repeats names such as `run_id`, and a row's JSON object would keep only the last of them. */
function distinctNames(names: readonly string[]): string[] {
  const taken = new Set<string>();
  return names.map((name) => {
    let distinct = name;
    for (let n = 2; taken.has(distinct); n++) distinct = `${name}:${n}`;
    taken.add(distinct);
    return distinct;
  });
}

function toCell(value: unknown): Cell {
  if (typeof value === 'bigint') return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  return Buffer.isBuffer(value) ? value.toString('hex') : (value as Cell);
}
