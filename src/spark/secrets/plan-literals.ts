/**
 * Finds the literals that a plan compares or gives as keys, in any of its spellings:
 *
 *     (lower(token#1) = x)    token#1 INSET x, y    EqualTo(token,x)    aes_encrypt(name, x, GCM)#2
 *
 * Brackets show what is compared with what. A bracket inside a literal can mislead, but only about that comparison.
 */
import { kindOfFunction, type FunctionKind, type Literal } from './literal.js';
import { isSecretColumn } from './names.js';
import { isBracketed, Operands } from './plan-operands.js';
import { COMPARISON, HEADING, ID, isColumnAt, NAME } from './plan-syntax.js';

const TOKEN = new RegExp(
  [
    `(?<heading>${HEADING})`,
    String.raw`(?<keyword> (?:AND|OR|THEN|WHEN|ELSE)(?= )|, (?:Inner|Cross|(?:Left|Right|Full|Build)[A-Z][a-z]+)(?=,)|(?<=keys|functions|output)=(?=\[))`,
    ` (?<operator>${COMPARISON}|LIKE|INSET|IN|AS) `,
    String.raw`(?<column>${NAME}*${ID})(?<member>(?:\.\w+|\[[\w-]+\]){0,8})`,
    String.raw`(?<word>${NAME}+)(?<call>\()?`,
    String.raw`[()[\],]`,
  ].join('|'),
  'g',
);
/** How Spark 3 names the method in a `staticinvoke`. */
const KEY_METHOD = /^aes(?:En|De)crypt$/;
/** An operand of SQL that a plan or an error quotes. It has quotes, so the SQL reader finds it more exactly. */
const SQL_OPERAND = /^(?: |IN \()\s*(?:[rx]?(?:'(?:[^'\\]|\\[^])*'|"[^"]*")(?=[\s,)])|select\s)/i;
const AFTER_COMPARISON = /[<=>] (?:'?\w+\()*'?$/;
/** No operand is followed by more closing brackets than this. */
const MAX_AWAITED = 64;

class Brackets {
  /** A secret column was seen in these brackets. `termHasSecret` counts only since the last comma or keyword. */
  hasSecret = false;
  termHasSecret = false;
  isCompared = false;
  /** The brackets hold a column with an id, so they belong to the plan and not to SQL that the plan quotes. */
  hasIds = false;
  /** The reader is in the operand that a secret column is compared with. */
  isInOperand = false;

  constructor(
    readonly kind: FunctionKind,
    /** The closing characters of these brackets and of those around them, innermost first. */
    readonly awaited: string,
    /** Every argument is secret. */
    public holdsSecrets: boolean,
  ) {}
}

interface Operator {
  readonly index: number;
  readonly text: string;
  readonly depth: number;
}

export function planLiterals(text: string, columns: ReadonlySet<string>): Literal[] {
  return new PlanReader(text, columns).read();
}

class PlanReader {
  readonly #found: Literal[] = [];
  readonly #operands: Operands;
  #outer: Brackets[] = [];
  #brackets = new Brackets('other', '', false);
  #at = 0;
  /** How far each kind of operand has been read. No operand is read twice, which keeps the time linear. */
  readonly #readTo = { secret: 0, plain: 0, leading: 0, left: 0 };
  /** The text since the last token that was certainly plan syntax. The left operand of `operator` may lie in it. */
  #gap: { readonly start: number; readonly isInList: boolean; operator?: Operator } = {
    start: 0,
    isInList: true,
  };
  /** Literals that come before their column. They become secret if it is secret and their brackets are still open. */
  #undecided: { readonly literals: Literal[]; readonly depth: number; readonly from: number } | undefined;

  constructor(
    private readonly text: string,
    private readonly columns: ReadonlySet<string>,
  ) {
    this.#operands = new Operands(text, columns);
  }

  read(): Literal[] {
    for (let token = this.#next(); token; token = this.#next()) {
      const { heading, keyword, operator, column, member = '', word, call } = token.groups ?? {};
      if (heading) this.#readHeading();
      else if (keyword) this.#readKeyword(token.index, keyword);
      else if (operator) this.#readOperator(token.index, operator);
      else if (column) this.#readColumn(token.index, column, member);
      else if (word && call) this.#readCall(word);
      else if (word) this.#readWord(token.index, word);
      else if (token[0] === ',') this.#readComma();
      else if (token[0] === '(') this.#open('other', ')');
      else if (token[0] === '[') this.#open('measures', ']');
      else this.#close(token[0]);
    }
    return this.#found;
  }

  #next(): RegExpExecArray | null {
    TOKEN.lastIndex = this.#at;
    const token = TOKEN.exec(this.text);
    this.#at = TOKEN.lastIndex;
    return token;
  }

  #readHeading(): void {
    this.#outer = [];
    this.#brackets = new Brackets('other', '', false);
    this.#undecided = undefined;
    this.#startGap();
  }

  #readKeyword(index: number, keyword: string): void {
    this.#endTerm();
    // A passphrase can contain the word AND.
    const isSure = !keyword.startsWith(' ') || index === this.#gap.start || this.text[index - 1] === ')';
    if (isSure) this.#startGap();
  }

  #readOperator(index: number, operator: string): void {
    const brackets = this.#brackets;
    const hasBrackets = isBracketed(operator);
    if (operator !== 'AS' || this.#gap.isInList)
      this.#gap.operator = { index, text: operator, depth: this.#outer.length };
    if (operator === 'AS') return;
    const isSecret = brackets.termHasSecret || (hasBrackets && brackets.hasSecret && this.#isInParentheses());
    brackets.isCompared = true;
    brackets.isInOperand = isSecret;
    const opensList = operator === 'IN' && this.text[this.#at] === '(';
    if (opensList) {
      this.#at++;
      this.#open('other', ')');
    }
    if (operator !== 'IN' || opensList) this.#readOperand(isSecret, hasBrackets || opensList);
  }

  #readColumn(index: number, column: string, member: string): void {
    const isSure = isColumnAt(this.text, index, column, this.columns);
    const isSecret = isSecretColumn(column.replace(/#.*/, '') + member);
    this.#brackets.hasIds = true;
    if (isSure || isSecret) this.#readLeftOperand();
    if (isSecret) this.#noteSecret();
    if (isSure) this.#startGap();
  }

  /** Pushed filters, generated names and unresolved plans name a column without its id. */
  #readWord(index: number, word: string): void {
    if (KEY_METHOD.test(word)) this.#brackets.holdsSecrets = true;
    const isUnresolved = this.text[index - 1] === "'" && this.text[this.#at] !== "'";
    const isInExpression =
      isUnresolved || this.#isInParentheses() || this.text.startsWith(' LIKE ', this.#at);
    if (!isInExpression || !isSecretColumn(word)) return;
    // Beside a column with its id, the word is itself a literal.
    const isRightOperand = AFTER_COMPARISON.test(this.text.slice(Math.max(index - 64, 0), index));
    if (isRightOperand && (isUnresolved || !this.#brackets.hasIds)) this.#readLeftOperand();
    this.#brackets.hasIds ||= isUnresolved;
    this.#noteSecret();
  }

  #readCall(name: string): void {
    const kind = kindOfFunction(name);
    this.#open(kind, ')');
    // The first argument can be a literal too, though not in AES, where it is the data.
    const mayLead = kind === 'compares' || (kind === 'takesKey' && !/aes/i.test(name));
    if (!mayLead || this.#at < this.#readTo.leading) return;
    const stop = this.#operands.stopAfter(this.#at, true);
    this.#readTo.leading = stop.index;
    const region = this.text.slice(this.#at, stop.index);
    if (kind === 'takesKey' && region.includes(', ')) this.#readOperand(true, true);
    else if (stop.isColumn && /, [\w(]*$/.test(region.slice(-64)))
      this.#leaveUndecided(this.#operands.after(this.#at, stop, this.#brackets.awaited), stop.index);
  }

  #readComma(): void {
    const { kind, holdsSecrets, hasSecret } = this.#brackets;
    this.#endTerm();
    if (kind !== 'compares' && !holdsSecrets) return;
    if (this.text[this.#at] === ' ') this.#at++;
    // The list of values in a pushed `In` filter.
    if (this.text.startsWith(' [', this.#at - 1) && !this.#brackets.hasIds) {
      this.#at++;
      this.#open('other', ']');
    }
    this.#readOperand(holdsSecrets || hasSecret, true);
  }

  #readOperand(isSecret: boolean, isInBrackets: boolean): void {
    if (this.#at < this.#readTo.secret || this.#skipsSql()) return;
    const kind = isSecret ? 'secret' : 'plain';
    const from = this.#at;
    if (from < this.#readTo[kind]) return;
    const stop = this.#operands.stopAfter(from, isInBrackets);
    this.#readTo[kind] = stop.index;
    for (const literal of this.#operands.after(from, stop, this.#brackets.awaited)) {
      literal.isSecret = isSecret;
      this.#found.push(literal);
      if (isSecret && literal.start === from) this.#at = literal.end;
    }
  }

  /** Skips an operand of quoted SQL, and returns whether there was one. */
  #skipsSql(): boolean {
    const brackets = this.#brackets;
    if (brackets.hasIds || brackets.kind === 'takesKey') return false;
    const start = this.#at - (this.text.startsWith('IN (', this.#at - 4) ? 4 : 1);
    const operand = SQL_OPERAND.exec(this.text.slice(start, this.#at + 256));
    if (!operand || this.#operands.stopAfter(this.#at, true).index < start + operand[0].length) return false;
    this.#at = start + operand[0].length;
    brackets.hasSecret = brackets.termHasSecret = brackets.isInOperand = false;
    return true;
  }

  #readLeftOperand(): void {
    const { start, operator } = this.#gap;
    const from = Math.max(start, this.#readTo.left);
    if (!operator || operator.index <= Math.max(from, this.#undecided?.from ?? 0)) return;
    this.#readTo.left = operator.index;
    this.#leaveUndecided(this.#operands.before(from, operator.index, operator.text), this.#at);
  }

  #leaveUndecided(literals: Literal[], from: number): void {
    for (const literal of literals) this.#found.push(literal);
    this.#undecided = { literals, depth: this.#outer.length, from };
  }

  #noteSecret(): void {
    this.#brackets.hasSecret = this.#brackets.termHasSecret = true;
    if (!this.#undecided || this.#at < this.#undecided.from) return;
    for (const literal of this.#undecided.literals) literal.isSecret = true;
    this.#undecided = undefined;
  }

  #open(kind: FunctionKind, closer: string): void {
    const outer = this.#brackets;
    const holdsSecrets = kind === 'takesKey' || outer.holdsSecrets || outer.isInOperand;
    this.#outer.push(outer);
    this.#brackets = new Brackets(kind, closer + outer.awaited.slice(0, MAX_AWAITED), holdsSecrets);
    this.#brackets.hasIds = outer.hasIds && outer.isInOperand;
  }

  #close(closer: string): void {
    const { kind, awaited, hasSecret, isCompared, hasIds } = this.#brackets;
    const outer = awaited.startsWith(closer) && this.#outer.pop();
    if (!outer) return;
    this.#brackets = outer;
    outer.hasIds ||= hasIds;
    if (hasSecret && !isCompared && kind !== 'measures') outer.hasSecret = outer.termHasSecret = true;
    this.#dropUndecided(this.#outer.length + 1);
    if ((this.#gap.operator?.depth ?? 0) > this.#outer.length) this.#gap.operator = undefined;
  }

  #endTerm(): void {
    this.#brackets.termHasSecret = this.#brackets.isInOperand = false;
    if (!this.#isInParentheses()) this.#dropUndecided(this.#outer.length);
  }

  #dropUndecided(depth: number): void {
    const undecided = this.#undecided;
    if (undecided && undecided.depth >= depth && this.#at > undecided.from) this.#undecided = undefined;
  }

  #startGap(): void {
    this.#gap = { start: this.#at, isInList: !this.#isInParentheses() };
  }

  #isInParentheses(): boolean {
    return this.#brackets.awaited.startsWith(')');
  }
}
