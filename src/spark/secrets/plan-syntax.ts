/** The parts of a plan's text that are certainly syntax, and not part of a literal. */

/** A character of a name, which may be qualified. */
export const NAME = String.raw`[\w.\u00c0-\ud7ff]`;
export const ID = String.raw`#\d+L?`;
export const COMPARISON = '<=>|<>|[<>!]?=|[<>]';

/** Opens a node, one of its fields, or the next part of an error. No expression goes on past it. */
export const HEADING = [
  String.raw`\n[ :|]*[+:]- (?:\*\(\d+\) |['!*])?\w*`,
  String.raw`\n[A-Z][A-Za-z ]{0,32}(?:\[\d+\])? ?: `,
  String.raw`(?:^|\n)(?:\*\(\d+\) |['!*])?[A-Z]\w* (?=[[(]|${NAME}{0,256}#)`,
  String.raw`\n{1,4}(?=\(\d+\) [A-Z]|={2,5} [A-Z]|\tat |$)`,
  String.raw`,? (?:\w{0,32}Filters|Pushed\w{1,32}|Format|Location|ReadSchema): `,
].join('|');

const COLUMN = new RegExp(`(?<!${NAME})${NAME}*${ID}`, 'g');
/** Where a plan declares a column: a list of columns, an alias, a null check, or a join of two columns of one name. */
const DECLARATION = new RegExp(
  [
    String.raw`\[(?<![(,[]\[|[<=>] \[|In\([^()]{1,128}, \[)(?<list>[^()[\]]*)\]`,
    String.raw`(?: AS |isnotnull\()[^()[\],#]{1,256}${ID}(?=[,)\]])`,
    String.raw`\((?<name>\w{1,128})${ID} \S{1,3} \k<name>${ID}\)`,
  ].join('|'),
  'g',
);
const LISTED_COLUMN = new RegExp(String.raw`^(?:[^#]*${ID}| ?\.\.\. \d+ more fields)$`);

/**
 * The password `Summer#2024` looks just like a column with its id. So only what a plan lists somewhere counts as
 * a column.
 */
export function declaredColumns(texts: Iterable<string>): Set<string> {
  const columns = new Set<string>();
  for (const text of texts) {
    if (!text.includes('#')) continue;
    DECLARATION.lastIndex = 0;
    for (let match = DECLARATION.exec(text); match; match = DECLARATION.exec(text)) {
      const items = match.groups?.list?.split(',') ?? [];
      if (items.every((item) => LISTED_COLUMN.test(item) && !item.includes(' AS ')))
        for (const [column] of match[0].matchAll(COLUMN)) columns.add(column);
      // A list of expressions can still hold aliases.
      else DECLARATION.lastIndex = match.index + 1;
    }
  }
  return columns;
}

/** Spark's own names, which no list declares. */
const GENERATED = /^(?:END|subquery|dynamicpruning)#/;

/** Whether the `name#id` at this position is a column. A bare id belongs to a generated name, as in `sum(x)#7`. */
export function isColumnAt(text: string, at: number, column: string, declared: ReadonlySet<string>): boolean {
  if (!/^(?:[\s,.[\])]|$)/.test(text.charAt(at + column.length))) return false;
  if (column.startsWith('#')) return text[at - 1] === ')' || text.startsWith('[id=', at - 4);
  return declared.has(column) || GENERATED.test(column) || text.startsWith('lambda ', at - 7);
}
