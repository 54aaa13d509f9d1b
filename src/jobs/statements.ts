/** Splits a job into statements by its tokens alone, so that it also works on SQL that only Spark can parse. */
import { spelling, type Token, tokenize } from '../spark/sql/lexer.js';

export interface Statement {
  readonly text: string;
  readonly tokens: readonly [Token, ...Token[]];
  /** Each token as a keyword or symbol in upper case, or empty if it is quoted. */
  readonly words: readonly string[];
}

/** @throws SqlError if a quote or a comment is never closed. */
export function statementsOf(sql: string): Statement[] {
  const statements: Statement[] = [];
  let pending: Token[] = [];
  for (const token of tokenize(sql)) {
    if (token.kind !== 'end' && spelling(token) !== ';') {
      pending.push(token);
      continue;
    }
    const [first, ...rest] = pending;
    if (first) {
      const text = sql.slice(first.start, (rest.at(-1) ?? first).end);
      statements.push({ text, tokens: [first, ...rest], words: pending.map(spelling) });
    }
    pending = [];
  }
  return statements;
}
