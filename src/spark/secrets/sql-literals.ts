/**
 * Finds the literals of SQL, which may be cut short or stand inside other text, such as a traceback.
 *
 * The text is read as terms, which end at a comma or at a keyword such as AND. A term that has both a comparison and
 * a secret column makes all its literals secret, on either side. Any other term in brackets passes its columns and
 * literals to the term around it, so `'x' = lower(token)` and `token IN ('x', 'y')` each count as one term.
 */
import { kindOfFunction, type FunctionKind, type Literal } from './literal.js';
import { isSecretColumn } from './names.js';

const STATEMENT =
  /^[\s(]*(?:--|\/\*|(?:select|with|from|values|insert|update|delete|merge|create|replace|alter|cache|explain|declare|set)\s)/i;

const TOKEN =
  /(?<quote>(?<![\w\\'"])[rx]?['"])|(?<comment>--[^\n]*|\/\*)|(?<word>[\w#.]+|`[^`\n]{1,256}`)(?<call>\s{0,16}\()?|[-=]>|(?<comparison>[=<>]+)|[()[\],;]/gi;
const ENDS_TERM =
  /^(?:and|or|select|from|where|on|join|having|qualify|group|order|limit|union|set|then|else)$/;
const COMPARES = /^(?:[ir]?like|regexp|between)$/;
/** Shorter numbers are positions, lengths and flags. */
const LONG_NUMBER = /^\d{4}[\w.]*$/;
/** What follows a string that names a column, as in `headers['token'] = 'x'`. */
const BEFORE_COMPARED_STRING = /^[)\]]*\s*(?:[=<>!]+|(?:not\s+)?(?:like|in))[\s(]*['"]/i;
/** Strings and comments can hold SQL of their own. */
const MAX_NESTING = 3;

/** A pair of brackets, or a CASE and its END. */
class Scope {
  /** This and the next two describe the term being read. */
  hasSecret = false;
  isCompared = false;
  awaitsAnd = false;
  /** The rows of VALUES are one term with their list of columns. */
  isValues = false;
  /** An earlier term had a secret column and no comparison. */
  handsOnSecret = false;
  /** `CASE token WHEN` compares in every branch. Undefined before the first WHEN. */
  switchesOnSecret: boolean | undefined;
  termStart: number;

  constructor(
    readonly kind: FunctionKind | 'case',
    /** Like `termStart`, a position among the undecided literals. */
    readonly start: number,
  ) {
    this.termStart = start;
  }
}

export function isStatement(text: string): boolean {
  return STATEMENT.test(text);
}

export function sqlLiterals(text: string): Literal[] {
  const found: Literal[] = [];
  new SqlReader(text, 0, 0, found).read();
  return found;
}

class SqlReader {
  readonly #undecided: Literal[] = [];
  readonly #isStatement: boolean;
  readonly #mayBePlan: boolean;
  readonly #outer: Scope[] = [];
  #scope = new Scope('other', 0);
  #previousWord = '';
  #at = 0;

  constructor(
    private readonly text: string,
    private readonly offset: number,
    private readonly nesting: number,
    private readonly found: Literal[],
  ) {
    this.#isStatement = isStatement(text);
    this.#mayBePlan = nesting === 0 && !this.#isStatement;
  }

  read(): void {
    for (let token = this.#next(); token; token = this.#next()) {
      const { quote, comment, word, call, comparison } = token.groups ?? {};
      if (quote) this.#readString(quote);
      else if (comment) this.#readComment(token.index, comment);
      else if (comparison) this.#scope.isCompared = true;
      else if (!word) this.#readPunctuation(token[0]);
      else if (this.#isStatement && !call && LONG_NUMBER.test(word)) this.#add(token.index, this.#at);
      else this.#readWord(word, call !== undefined);
      this.#previousWord = word?.toLowerCase() ?? '';
    }
    while (this.#outer.length > 0) this.#close();
    this.#endTerm();
  }

  #next(): RegExpExecArray | null {
    TOKEN.lastIndex = this.#at;
    const token = TOKEN.exec(this.text);
    this.#at = TOKEN.lastIndex;
    return token;
  }

  #readString(opening: string): void {
    const { text } = this;
    const start = this.#at;
    const end = endOfString(text, start, opening);
    const content = text.slice(start, end);
    if (this.#mayBePlan && opening === "'" && isUnresolvedName(content, text.slice(end, end + 2))) return;
    this.#at = Math.min(end + 1, text.length);
    const isName = /^[\w$. -]+$/.test(content) && isSecretColumn(content);
    if (isName && BEFORE_COMPARED_STRING.test(text.slice(this.#at, this.#at + 32)))
      this.#scope.hasSecret = true;
    else if (content) this.#add(start, end);
    this.#readNested(start, end);
  }

  #readComment(start: number, opening: string): void {
    if (opening === '/*') {
      const end = this.text.indexOf('*/', this.#at);
      this.#at = end < 0 ? this.text.length : end;
    }
    this.#readNested(start + 2, this.#at);
  }

  #readNested(start: number, end: number): void {
    const inner = this.text.slice(start, end);
    if (this.nesting < MAX_NESTING && /['"]/.test(inner))
      new SqlReader(inner, this.offset + start, this.nesting + 1, this.found).read();
  }

  #readWord(word: string, isCall: boolean): void {
    const scope = this.#scope;
    const lower = word.toLowerCase();
    if (lower === 'case') this.#open('case');
    else if (lower === 'end' && scope.kind === 'case') this.#close();
    else if (lower === 'when') {
      scope.switchesOnSecret ??= scope.kind === 'case' && scope.hasSecret;
      this.#endTerm();
      scope.hasSecret = scope.isCompared = scope.switchesOnSecret;
    } else if (lower === 'and' && scope.awaitsAnd) scope.awaitsAnd = false;
    else if (lower === 'from' && this.#previousWord === 'distinct') scope.isCompared = true;
    else if (lower === 'values') scope.isValues = true;
    else if (ENDS_TERM.test(lower)) this.#endTerm();
    else if (COMPARES.test(lower) || (lower === 'in' && isCall)) {
      scope.isCompared = true;
      scope.awaitsAnd = lower === 'between';
    } else if (!isCall && !word.includes('#') && isSecretColumn(word.replaceAll('`', ''))) {
      scope.hasSecret = true;
      scope.isCompared ||= this.#previousWord === 'as';
    }
    if (isCall) this.#open(lower === 'in' ? 'other' : kindOfFunction(word));
  }

  #readPunctuation(mark: string): void {
    if (mark === '(' || mark === '[') this.#open('other');
    else if (mark === ')' || mark === ']') this.#close();
    else if (mark === ';' || (mark === ',' && !this.#scope.isValues)) this.#endTerm();
  }

  #add(start: number, end: number): void {
    const literal = { start: this.offset + start, end: this.offset + end, isSecret: false };
    this.found.push(literal);
    this.#undecided.push(literal);
  }

  #open(kind: Scope['kind']): void {
    this.#outer.push(this.#scope);
    this.#scope = new Scope(kind, this.#undecided.length);
  }

  #close(): void {
    this.#endTerm();
    const { kind, start, handsOnSecret } = this.#scope;
    const outer = this.#outer.pop();
    if (!outer) return;
    this.#scope = outer;
    if (kind === 'takesKey' || (kind === 'compares' && handsOnSecret)) this.#decide(start, true);
    outer.hasSecret ||= handsOnSecret && kind !== 'measures';
  }

  #endTerm(): void {
    const scope = this.#scope;
    if (scope.isCompared || (scope.isValues && scope.hasSecret))
      this.#decide(scope.termStart, scope.hasSecret);
    else scope.handsOnSecret ||= scope.hasSecret;
    scope.hasSecret = scope.isCompared = scope.awaitsAnd = scope.isValues = false;
    scope.termStart = this.#undecided.length;
  }

  #decide(start: number, isSecret: boolean): void {
    for (const literal of this.#undecided.splice(start)) literal.isSecret = isSecret;
  }
}

/** A plan marks what is unresolved with a single apostrophe, which opens no string: 'Project ['id] */
function isUnresolvedName(content: string, after: string): boolean {
  if (!/^[a-z_][\w.]*[ ,()\]]/i.test(content)) return false;
  return (
    after === '' ||
    /\n(?:\n?== |[ :]*[+:]- )/.test(content) ||
    /^[ ([]'[a-z_]/i.test(content.slice(-1) + after)
  );
}

/** The position of the closing quote, or the text's end. */
function endOfString(text: string, start: number, opening: string): number {
  const quote = opening.slice(-1);
  const hasEscapes = !/^r/i.test(opening);
  for (let at = start; at < text.length; at++) {
    if (text[at] === quote && text[at + 1] !== quote) return at;
    if (text[at] === quote || (hasEscapes && text[at] === '\\')) at++;
  }
  return text.length;
}
