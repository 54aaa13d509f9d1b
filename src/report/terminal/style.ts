import { styleText } from 'node:util';

type Format = Parameters<typeof styleText>[0];

/** Colours text only on a terminal, and not under NO_COLOR. */
export function styled(format: Format, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(format, text) : text;
}

const CONTROL = /[^\P{Cc}\n]|\p{Bidi_Control}/gu;

/** Names and errors come from other people's jobs, and must not reach the terminal as escape sequences. */
export function printable(text: string): string {
  return text.replace(CONTROL, (char) => (char === '\t' ? ' ' : '�'));
}

/** As `printable`, but escapes the characters, so that the JSON keeps its value. */
export function printableJson(json: string): string {
  return json.replace(CONTROL, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export const oneLine = (text: string): string => printable(text.replace(/\s*\n\s*/g, ' '));
