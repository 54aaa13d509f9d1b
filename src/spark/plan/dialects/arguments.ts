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
  return splitArguments(text.slice(start, closingOf(text, start)));
}

/** Where the bracket that opened just before `start` closes, or the end of a text that was cut short. */
export function closingOf(text: string, start: number): number {
  let end = start;
  for (let depth = 1; end < text.length; end++) {
    if ('(['.includes(text.charAt(end))) depth++;
    else if (')]'.includes(text.charAt(end)) && --depth === 0) break;
  }
  return end;
}
