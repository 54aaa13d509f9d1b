/** The shape of a condition, read from text such as `((a#1 = b#2) OR (c#3 < d#4))`. */
import { closingOf } from './dialects/arguments.js';
import { columnsIn, type Expression } from './expressions.js';
import { childOn, otherSide, SIDES, type Side } from './joins.js';
import type { Condition, Join } from './operator.js';
import { nodesOf } from './tree.js';

export type Predicate =
  | { readonly kind: 'and' | 'or'; readonly parts: readonly Predicate[] }
  | Comparison
  /** What NOT IN makes of each of its columns: the two are equal, or one of them is NULL. */
  | { readonly kind: 'equal-or-null'; readonly equality: Predicate }
  | { readonly kind: 'other'; readonly expression: Expression };

/** `left` comes from the join's left side, and `right` from its right side. */
export interface Comparison extends Readonly<Record<Side, Expression>> {
  readonly kind: 'comparison';
  readonly operator: Comparator;
}

const MIRRORS = { '=': '=', '<=>': '<=>', '<': '>', '<=': '>=', '>': '<', '>=': '<=' } as const;
export type Comparator = keyof typeof MIRRORS;
const isComparator = (word: string): word is Comparator => Object.hasOwn(MIRRORS, word);

/** Spark 2 prints the symbols. */
const CONNECTIVES = new Map<string, 'and' | 'or'>([
  ['AND', 'and'],
  ['&&', 'and'],
  ['OR', 'or'],
  ['||', 'or'],
]);

/** Each level reads its text again, so a condition that a program generated is read only this deep. */
const MAX_DEPTH = 32;

export function predicateOf(join: Join, condition: Expression): Predicate {
  const sideOf = sidesOfColumns(join);
  const read = (expression: Expression, depth: number): Predicate => {
    const [first = '', word = '', second = ''] = depth < MAX_DEPTH ? operandsOf(expression) : [];
    const kind = CONNECTIVES.get(word);
    if (kind === 'or' && second === `isnull(${first})`)
      return { kind: 'equal-or-null', equality: read(first, depth + 1) };
    if (kind) return { kind, parts: [first, second].flatMap((part) => partsOf(read(part, depth + 1), kind)) };
    const side = isComparator(word) && sideOfFirst(first, second, sideOf);
    if (!side) return { kind: 'other', expression };
    return side === 'left'
      ? { kind: 'comparison', operator: word, left: first, right: second }
      : { kind: 'comparison', operator: MIRRORS[word], left: second, right: first };
  };
  return read(condition, 0);
}

/** The operands of an AND or an OR. Any other predicate is its own only part. */
export function partsOf(predicate: Predicate, kind: 'and' | 'or'): readonly Predicate[] {
  return 'parts' in predicate && predicate.kind === kind ? predicate.parts : [predicate];
}

/** The operands of a filter's ANDs, without the tests for NULL and the Bloom filters that the planner adds for join keys. */
export function testsOf({ expression, notNull }: Condition): Expression[] {
  const split = (part: Expression, depth: number): Expression[] => {
    if (depth >= MAX_DEPTH) return [part];
    // A dialect can list its tests without brackets around them.
    const readings = [operandsOf(part), operandsOf(`(${part})`)];
    const [first, , second] = readings.find(([, word]) => CONNECTIVES.get(word ?? '') === 'and') ?? [];
    return first && second ? [first, second].flatMap((each) => split(each, depth + 1)) : [part];
  };
  const nullTests = new Set(notNull.map((column) => `isnotnull(${column})`));
  return split(expression, 0).filter((test) => !nullTests.has(test) && !test.startsWith('might_contain('));
}

/** Spark puts brackets around every binary operator, so one pair holds exactly one. */
function operandsOf(expression: Expression): [] | [first: Expression, word: string, second: Expression] {
  if (!expression.startsWith('(') || closingOf(expression, 1) !== expression.length - 1) return [];
  const tokens = /[([]| (AND|OR|&&|\|\||<=>|[<>]=?|=) /g;
  tokens.lastIndex = 1;
  for (let token = tokens.exec(expression); token; token = tokens.exec(expression)) {
    const [, word] = token;
    if (word) return [expression.slice(1, token.index), word, expression.slice(tokens.lastIndex, -1)];
    tokens.lastIndex = closingOf(expression, tokens.lastIndex);
  }
  return [];
}

/** Undefined unless the two operands come from different sides. */
function sideOfFirst(first: Expression, second: Expression, sideOf: SideOfColumn): Side | undefined {
  const [ofFirst = [], ofSecond = []] = [first, second].map((operand) => columnsIn(operand).map(sideOf));
  if (ofFirst.length === 0 || ofSecond.length === 0) return undefined;
  const votes = new Set([...ofFirst, ...ofSecond.map((side) => side && otherSide(side))].filter(Boolean));
  return votes.size === 1 ? [...votes][0] : undefined;
}

type SideOfColumn = (column: Expression) => Side | undefined;

/** Undefined for a column that the plan does not print below the join, such as the result of an aggregate. */
export function sidesOfColumns(join: Join): SideOfColumn {
  const [left, right] = SIDES.map((side) => {
    const child = childOn(join, side);
    // A reused subtree is printed with the columns of its original.
    const nodes = child ? nodesOf(child, ({ reused }) => !reused).filter(({ reused }) => !reused) : [];
    return new Set(nodes.flatMap(({ line }) => columnsIn(line)));
  });
  return (column) =>
    left?.has(column) === right?.has(column) ? undefined : left?.has(column) ? 'left' : 'right';
}
