import { spelling, type Token, tokenize } from '../../spark/sql/lexer.js';
import { type Position, SqlError } from '../../spark/sql/sql-error.js';
import { unsupported } from '../unsupported.js';
import type { Query, Syntax } from './ast.js';

/** Every step after the parser recurses over the syntax tree, and this limit keeps that recursion within the stack. */
export const MAX_NESTING = 200;

/**
 * The two rules through which SQL nests. Every other rule reaches them through the cursor, so that the files of the
 * parser need not import each other in a circle.
 */
export interface Grammar {
  readonly expression: (cursor: Cursor, floor: number) => Syntax;
  readonly query: (cursor: Cursor) => Query;
}

/** A place in the tokens of a text. Keywords are given in upper case, several with spaces between. */
export class Cursor {
  private readonly tokens: Token[];
  private index = 0;
  private depth = 0;

  constructor(
    private readonly source: string,
    private readonly grammar: Grammar,
  ) {
    this.tokens = tokenize(source);
  }

  get position(): Position {
    return this.peek().position;
  }

  /** The next token as a keyword or symbol; empty if it can be neither. */
  get keyword(): string {
    return spelling(this.peek());
  }

  peek(ahead = 0): Token {
    return this.tokens[Math.min(this.index + ahead, this.tokens.length - 1)]!;
  }

  next(): Token {
    const token = this.peek();
    if (token.kind !== 'end') this.index++;
    return token;
  }

  sees(phrase: string, ahead = 0): boolean {
    return phrase.split(' ').every((word, i) => spelling(this.peek(ahead + i)) === word);
  }

  accept(phrase: string): boolean {
    const seen = this.sees(phrase);
    if (seen) this.index += phrase.split(' ').length;
    return seen;
  }

  expect(phrase: string): void {
    if (!this.accept(phrase)) throw this.unexpected(phrase);
  }

  /** Valid Spark SQL that we cannot run is refused by name, not reported as a syntax error. */
  refuse(...phrases: string[]): void {
    const phrase = phrases.find((candidate) => this.sees(candidate));
    if (phrase) throw unsupported(phrase, this.position);
  }

  seesName(ahead = 0): boolean {
    return ['word', 'quoted'].includes(this.peek(ahead).kind);
  }

  name(): string {
    if (!this.seesName()) throw this.unexpected('a name');
    return this.next().text;
  }

  /** Parses an expression, up to the first operator whose binding power is `floor` or less. */
  expression(floor = 0): Syntax {
    return this.grammar.expression(this, floor);
  }

  query(): Query {
    return this.grammar.query(this);
  }

  list<T>(item: () => T): T[] {
    const items = [item()];
    while (this.accept(',')) items.push(item());
    return items;
  }

  parenthesized<T>(inside: () => T): T {
    this.expect('(');
    const result = inside();
    this.expect(')');
    return result;
  }

  /** Parses one level down. Levels that `parse` adds with `deepen` end with it. */
  nested<T>(parse: () => T): T {
    const outer = this.depth;
    this.deepen();
    const result = parse();
    this.depth = outer;
    return result;
  }

  /** A chain of operators or joins is parsed by a loop, but its tree is as deep as it is long. */
  deepen(): void {
    if (++this.depth > MAX_NESTING)
      throw new SqlError(`The statement nests more than ${MAX_NESTING} levels deep`, this.position);
  }

  /** The source from the start of `first` to the end of the last token taken. */
  textSince(first: Token): string {
    return this.source.slice(first.start, this.tokens[this.index - 1]?.end ?? 0);
  }

  unexpected(expected: string): SqlError {
    const { kind, text, position } = this.peek();
    const found = kind === 'end' ? 'the end of the text' : `'${text.slice(0, 40)}'`;
    return new SqlError(`Syntax error: expected ${expected} but found ${found}`, position);
  }
}
