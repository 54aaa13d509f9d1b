/**
 * A Spark error quotes the bad value, and the SQL around its position. That excerpt can begin or end anywhere,
 * so a literal in it may have lost the column that it is compared with, and even its opening quote:
 *
 *     == SQL (line 1, position 125) ==
 *     ...6789' and 1/n > 0
 */
import { withMasks } from './literal.js';
import { MASK, SECRET_NAME } from './names.js';
import { isStatement, sqlLiterals } from './sql-literals.js';

export const EXCERPT_HEAD = '== SQL';

const EXCERPT = new RegExp(
  String.raw`(${EXCERPT_HEAD}[^\n(]{0,256}\(line [^\n]{1,64}\n)([^]*?)(?=\n\n|\n\tat |$)`,
  'g',
);
/** Matches an excerpt that begins inside a string: its first quote looks like a closing one, not an opening one. */
const END_OF_STRING = /^\.\.\.[^'"\n]*(?:[^'"\s(,=]|(?=['"](?:[\s),]|$)))(['"])/;
const VALUE_AT_FAULT = /(The value ')(?:(?!The value ')[^]){1,1000}?(?=' of the type )/g;

export function maskExcerpts(text: string): string {
  if (!text.includes(EXCERPT_HEAD)) return text;
  const isAboutSecret = [...text.matchAll(EXCERPT)].some(([excerpt]) => SECRET_NAME.test(excerpt));
  const masked = text.replace(EXCERPT, (_, head: string, sql: string) => head + maskExcerpt(sql));
  return isAboutSecret ? masked.replace(VALUE_AT_FAULT, `$1${MASK}`) : masked;
}

function maskExcerpt(sql: string): string {
  if (isStatement(sql) && !sql.includes('...\n')) return sql;
  const [cut = '', quote] = END_OF_STRING.exec(sql) ?? [];
  const rest = sql.slice(cut.length);
  return (quote ? `...${MASK}${quote}` : '') + withMasks(rest, sqlLiterals(rest));
}
