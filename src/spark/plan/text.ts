/** Reading the one-line descriptions of plan nodes. */

/** Splits at the commas outside all brackets. */
export function splitArguments(text: string): string[] {
  const parts: string[] = [];
  let depth = 0;
  let start = 0;
  for (let i = 0; i < text.length; i++) {
    const char = text.charAt(i);
    if ('(['.includes(char)) depth++;
    else if (')]'.includes(char)) depth--;
    else if (char === ',' && depth === 0) {
      parts.push(text.slice(start, i));
      start = i + 1;
    }
  }
  return [...parts, text.slice(start)].map((part) => part.trim()).filter(Boolean);
}

/** The items of the bracketed list that follows `opening`, which ends in the bracket: `keys=[`. */
export function listAfter(text: string, opening: string): string[] {
  const found = text.indexOf(opening);
  if (found < 0) return [];
  const start = found + opening.length;
  let end = start;
  for (let depth = 1; end < text.length; end++) {
    if ('(['.includes(text.charAt(end))) depth++;
    else if (')]'.includes(text.charAt(end)) && --depth === 0) break;
  }
  return splitArguments(text.slice(start, end));
}

/** `k#12L` becomes `k`. Expression ids last through re-planning, but differ from run to run. */
export function withoutIds(text: string): string {
  return text.replace(/#\d+L?/g, '');
}

/** The columns that an expression mentions, with their ids. */
export function columnsIn(text: string): string[] {
  return [...new Set(text.match(/(?<![\p{L}\p{N}_])[\p{L}_][\p{L}\p{N}_]*#\d+L?/gu))];
}

/** A bare column, and no expression over one. */
export function isColumn(text: string): boolean {
  return columnsIn(text)[0] === text;
}
