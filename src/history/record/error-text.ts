import { shorten } from '../../base/format.js';

/** Room for the message and the top of its stack trace. */
const MAX_LENGTH = 2000;

/** Spark reports success as an empty message. */
export function errorText(message: string | null | undefined): string | null {
  return message ? shorten(message, MAX_LENGTH) : null;
}
