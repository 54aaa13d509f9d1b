import { getSystemErrorMap } from 'node:util';
import { messageOf } from './user-error.js';

export function isFileError(error: unknown): error is NodeJS.ErrnoException {
  return error instanceof Error && 'syscall' in error;
}

/** "permission denied", without the code, call and path that Node puts around it. */
export function causeOf(error: unknown): string {
  const known = isFileError(error) ? getSystemErrorMap().get(error.errno ?? 0) : undefined;
  return known?.[1] ?? messageOf(error);
}

/** Whether a system error or a SQLite error has one of these codes. */
export const hasCode = (error: unknown, ...codes: string[]): boolean =>
  error instanceof Error && 'code' in error && codes.includes(String(error.code));
