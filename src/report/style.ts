import { styleText } from 'node:util';

type Format = Parameters<typeof styleText>[0];

/** Colours text only on a terminal, and not under NO_COLOR. */
export function styled(format: Format, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(format, text) : text;
}

/** Names and errors come from other people's jobs, and must not reach the terminal as escape sequences. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]|\p{Bidi_Control}/gu, (char) => (char === '\t' ? ' ' : '�'));
}

export const oneLine = (text: string): string => printable(text.replace(/\s*\n\s*/g, ' '));
