/** SVG cannot wrap or cut a text, and the server does not know the reader's font. These widths, in em, suit a wide one. */
const WIDTHS: readonly (readonly [RegExp, number])[] = [
  [/[ijlI.,:;'|! ]/, 0.31],
  [/[frt()[\]-]/, 0.41],
  [/[mwMW%@=<>]/, 0.95],
  [/[A-Z]/, 0.7],
  [/[\u0020-\u052f]/, 0.61],
];
const FULL_WIDTH = 1.1;

const lookUp = (char: string): number => WIDTHS.find(([chars]) => chars.test(char))?.[1] ?? FULL_WIDTH;
const ASCII_WIDTHS = Array.from({ length: 128 }, (_, code) => lookUp(String.fromCharCode(code)));
const widthOf = (char: string): number => ASCII_WIDTHS[char.charCodeAt(0)] ?? lookUp(char);

/** The text, or as much of its start as fits in that many em. */
export function fitText(text: string, ems: number): string {
  let [used, start] = [0, ''];
  for (const char of text) {
    used += widthOf(char);
    if (used > ems) return `${start}…`;
    if (used <= ems - FULL_WIDTH) start += char;
  }
  return text;
}
