/** How a file uses quotes and spaces. */
import type { TextLines } from '../../text/lines.js';
import type { Dialect } from '../dialect.js';
import { recordsOf } from '../records.js';

/** Whether a space follows each separator of the first record. */
export function isSpacedOut(lines: TextLines, dialect: Dialect): boolean {
  const [top] = recordsOf(lines, dialect);
  return (
    top !== undefined && top.cells.length > 1 && top.cells.slice(1).every((cell) => cell.startsWith(' '))
  );
}

/**
 * Decided by the first record that has a backslash before a quote: that record is malformed if the file escapes
 * quotes by doubling them.
 */
export function usesBackslash(lines: TextLines, dialect: Dialect): boolean {
  for (const { text, problem } of recordsOf(lines, dialect))
    if (text.includes(`\\${dialect.quote}`)) return problem !== undefined;
  return false;
}

/** Whether a record may span lines, in which case a task cannot start in the middle of the file. */
export function hasOpenQuote(lines: TextLines, { quote, escape }: Dialect): boolean {
  if (quote === '') return false;
  for (const { text } of lines) {
    let isOpen = false;
    for (let at = text.indexOf(quote); at >= 0; at = text.indexOf(quote, at + 1)) {
      let escapes = 0;
      if (escape !== quote) while (text[at - 1 - escapes] === escape) escapes++;
      if (escapes % 2 === 0) isOpen = !isOpen;
    }
    if (isOpen) return true;
  }
  return false;
}
