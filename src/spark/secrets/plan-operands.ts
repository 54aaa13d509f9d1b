/**
 * Finds where a plan's literal ends. A plan prints a literal without quotes, and it can hold any character. So it is
 * taken to reach the next stop: a token that is certainly plan syntax. All other text before the stop counts as
 * a literal, unless it is only punctuation and keywords:
 *
 *     (token#1 = a, b) c)) AND (name#2 = d)        if ((token#1 = a)) b else name#2
 *                ^^^^^^^                                          ^   ^
 */
import type { Literal } from './literal.js';
import { MASK } from './names.js';
import { COMPARISON, HEADING, ID, isColumnAt, NAME } from './plan-syntax.js';

const SOURCE_FILTER = String.raw`\*?(?:Collated)?(?:Is(?:Not)?Null|Equal(?:To|NullSafe)|(?:Greater|Less)Than(?:OrEqual)?|String[A-Z]\w{1,9}|In|Not|And|Or)\(`;
const KEYWORD = 'AND|OR|AS|THEN|WHEN|ELSE|END|ASC|DESC';
const STOPS = [
  `(?<column>(?<!${NAME})${NAME}*${ID})`,
  HEADING,
  String.raw`(?<=[)\]])(?: (?:${KEYWORD}|FILTER|windowspecdefinition)[ (]|, ?${SOURCE_FILTER}|, \w{1,16}=\[|" due to )`,
  // The end of a partitioning
  String.raw`, \d+\), (?:[A-Z_]{8}|\[|true|false)`,
];
const STOP_IN_BRACKETS = new RegExp(STOPS.join('|'), 'g');
/** LIKE and INSET have no bracket to end their operand, so a keyword ends it, if an expression follows that keyword. */
const STOP = new RegExp(
  [
    ...STOPS,
    String.raw` (?:AND|OR) (?=NOT |\(|'?${NAME}{1,256}(?:[#(]| LIKE | IN ))| AS (?=\(|${NAME}{1,256}(?:[#(]| LIKE ))| THEN | (?:ASC|DESC) NULLS `,
  ].join('|'),
  'g',
);

/** Any other word before a bracket may be the start of a secret. */
const KNOWN_CALLS =
  /^(?:(?:(?:try_|ansi_)?cast|concat(?:_ws)?|coalesce|lower|upper|trim|unhex|unbase64|md5|sha[12]?|array)\(){0,16}/;
const LEADING_SYNTAX = /^(?:[\s,()[\]]|[<=>]{1,3} |NOT |CASE WHEN |if ){0,64}/;
const START_OF_ITEM = /^(?:\], \[|\[|, )/;
/** An opening bracket that does not belong to a call, a list or a mask. */
const BARE_BRACKET = /(?<![\w(*]|IN )\(+/;
/** The syntax that can come just before a column. */
const BEFORE_COLUMN = new RegExp(
  String.raw`(?:^|, ?| (?:${COMPARISON}|LIKE|else) )(?:[([]|[\w.]+\(|NOT |CASE WHEN |if |lambda |(?:Reused)?Subquery |scalar-){0,32}$`,
);
const TRAILING_SYNTAX = /(?: as [a-z]+|, (?:true|false)| END)$/;
const CLOSERS = /[)\]]+/y;
const AFTER_BRACKETS = /^(?:,| as | [<=>]{1,3} )/;
const SEPARATORS = /[\s,()[\]]+/;
/** Flags, positions, types and cipher modes. */
const HARMLESS_WORD =
  /^(?:|-?\d{1,3}|true|false|null|NULL|None|as|else|END|id=|string|binary|(?:big)?int|decimal|[A-Z][a-z]+Type|GCM|ECB|CBC|DEFAULT|0x)$/;
/** How many characters at either end of a text are searched for syntax. */
const REACH = 256;

export interface Stop {
  readonly index: number;
  readonly isColumn: boolean;
}

export class Operands {
  /** The last answer of each search, since many operands can share one stop. */
  readonly #stops = new Map<RegExp, Stop>();

  constructor(
    private readonly text: string,
    private readonly columns: ReadonlySet<string>,
  ) {}

  /** `from` must not decrease from one call to the next. */
  stopAfter(from: number, isInBrackets: boolean): Stop {
    const pattern = isInBrackets ? STOP_IN_BRACKETS : STOP;
    let stop = this.#stops.get(pattern);
    if (!stop || stop.index < from) this.#stops.set(pattern, (stop = this.#search(pattern, from)));
    return stop;
  }

  #search(pattern: RegExp, from: number): Stop {
    pattern.lastIndex = from;
    for (let match = pattern.exec(this.text); match; match = pattern.exec(this.text)) {
      const column = match.groups?.column;
      if (!column || isColumnAt(this.text, match.index, column, this.columns))
        return { index: match.index, isColumn: column !== undefined && !column.startsWith('#') };
    }
    return { index: this.text.length, isColumn: false };
  }

  /**
   * The literals of an operand that starts at `from`.
   * @param awaited The brackets that would close those open at `from`, innermost first.
   */
  after(from: number, stop: Stop, awaited: string): Literal[] {
    const region = this.text.slice(from, stop.index);
    const endsLine = (this.text[stop.index] ?? '\n') === '\n';
    const literals: Literal[] = [];
    for (let at = 0; at < region.length;) {
      const isFirst = at === 0;
      if (!isFirst) at += lengthOf(LEADING_SYNTAX, region, at);
      const calls = region.slice(at, at + lengthOf(KNOWN_CALLS, region, at));
      at += calls.length;
      const closers = calls.replace(/\w+\(/g, ')') + awaited;
      const end = endOfLiteral(region, at, isFirst ? closers : undefined, endsLine);
      const literal = region.slice(at, end);
      const leadsToColumn = end === region.length && stop.isColumn;
      literals.push(...literalIn(leadsToColumn ? without(BEFORE_COLUMN, literal) : literal, from + at));
      at = end + 1;
    }
    return literals;
  }

  /** The literal that ends at an operator, if any. There is no stop between `from` and the operator. */
  before(from: number, end: number, operator: string): Literal[] {
    const region = this.text.slice(from, end);
    const opening = operator === 'AS' ? START_OF_ITEM : isBracketed(operator) ? BARE_BRACKET : LEADING_SYNTAX;
    const match = opening.exec(region);
    if (!match) return [];
    const at = match.index + match[0].length;
    return literalIn(region.slice(at), from + at);
  }
}

/** Spark prints `(a = b)`, but `a LIKE b`. */
export function isBracketed(operator: string): boolean {
  return !/^[A-Z]/.test(operator);
}

/**
 * A literal ends at closing brackets that it did not open itself, and that plan syntax follows.
 * If `awaited` says which closing brackets are due, any others are part of the literal.
 */
function endOfLiteral(region: string, start: number, awaited: string | undefined, endsLine: boolean): number {
  let depth = 0;
  for (let at = start; at < region.length; at++) {
    if (region.startsWith(MASK, at)) at += MASK.length;
    if (region[at] === '(' || region[at] === '[') depth++;
    if (region[at] !== ')' && region[at] !== ']') continue;
    CLOSERS.lastIndex = at;
    const closers = CLOSERS.exec(region)?.[0] ?? '';
    const end = at + closers.length;
    const isLast = end === region.length;
    if (isLast && endsLine && awaited && closers.endsWith(awaited)) return end - awaited.length;
    let spare = closers.length - depth;
    if (awaited !== undefined) {
      // The very last bracket belongs to the plan, even where the literal has left a bracket open.
      if (isLast) spare = Math.max(spare, 1);
      spare = Math.min(spare, awaited.length);
      while (spare > 0 && !awaited.startsWith(closers.slice(-spare))) spare--;
    }
    const isFollowed =
      isLast || AFTER_BRACKETS.test(region.slice(end, end + 5)) || (spare > 1 && region[end] === ' ');
    if (spare > 0 && isFollowed) return end - spare;
    depth = Math.max(depth - closers.length, 0);
    at = end - 1;
  }
  return region.length;
}

function literalIn(piece: string, start: number): Literal[] {
  const literal = without(TRAILING_SYNTAX, piece);
  const isSyntax = literal.split(SEPARATORS).every((word) => HARMLESS_WORD.test(word));
  return isSyntax ? [] : [{ start, end: start + literal.length, isSecret: false }];
}

function lengthOf(opening: RegExp, text: string, at: number): number {
  return opening.exec(text.slice(at, at + REACH))?.[0].length ?? 0;
}

function without(ending: RegExp, text: string): string {
  return text.slice(0, text.length - (ending.exec(text.slice(-REACH))?.[0].length ?? 0));
}
