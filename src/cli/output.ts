/** Results go to standard output, and everything else to standard error. */
import { setImmediate } from 'node:timers/promises';
import { printable, printableJson } from '../report/terminal/style.js';

export const EXIT = { done: 0, failed: 1, badInput: 2 } as const;

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(jsonText(value));
}

/** Indented for a person, and compact for a program. */
export function jsonText(value: unknown): string {
  return JSON.stringify(value, undefined, process.stdout.isTTY ? 2 : undefined);
}

/**
 * Asks for each piece only when the reader has taken the one before, and stops if the reader closes the pipe.
 * After `signal` it stops waiting for the reader, so `pieces` must then end by itself.
 */
export async function printPieces(
  pieces: Iterable<string> | AsyncIterable<string>,
  format: 'json' | 'text',
  signal?: AbortSignal,
): Promise<void> {
  const forTerminal = format === 'json' ? printableJson : printable;
  for await (const piece of pieces) {
    if (!(await write(process.stdout.isTTY ? forTerminal(piece) : piece, signal))) return;
    // A write to a file never waits, and a signal is delivered only between turns of the event loop.
    await setImmediate();
  }
}

/** Resolves to false if the reader has closed the pipe. */
function write(text: string, signal?: AbortSignal): Promise<boolean> {
  return new Promise((resolve) => {
    const settle = (isOpen: boolean): void => {
      signal?.removeEventListener('abort', goOn);
      resolve(isOpen);
    };
    const goOn = (): void => {
      settle(true);
    };
    process.stdout.write(text, (error) => {
      settle(!error);
    });
    if (signal?.aborted) goOn();
    else signal?.addEventListener('abort', goOn);
  });
}

export function isClosedPipe(error: unknown): boolean {
  return error instanceof Error && 'code' in error && error.code === 'EPIPE';
}

export const showsProgress = (): boolean => process.stderr.isTTY && process.env.TERM !== 'dumb';

export function log(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

/** Reports an error and lets the command go on. The highest status becomes the exit status. */
export function fail(message: string, status: number = EXIT.badInput): void {
  log(`shufflewatch: ${message}`);
  process.exitCode = Math.max(status, Number(process.exitCode ?? EXIT.done));
}
