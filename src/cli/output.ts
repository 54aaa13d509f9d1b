/** Results go to standard output, and everything else to standard error. */
import { printable } from '../report/style.js';

export const EXIT = { done: 0, failed: 1, badInput: 2 } as const;

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, undefined, process.stdout.isTTY ? 2 : undefined));
}

export function isClosedPipe(error: unknown): boolean {
  return error instanceof Error && 'code' in error && error.code === 'EPIPE';
}

export function log(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}

/** Reports a fault and lets the command go on. Of several statuses, the highest stands. */
export function fail(message: string, status: number = EXIT.badInput): void {
  log(`shufflewatch: ${message}`);
  process.exitCode = Math.max(status, Number(process.exitCode ?? EXIT.done));
}
