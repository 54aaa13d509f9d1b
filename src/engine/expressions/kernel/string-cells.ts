/**
 * Reads strings from columns and writes them to columns. A call into Node's native code costs more than handling a
 * short string, so these functions make few such calls.
 */
import { isAscii } from 'node:buffer';
import type { ColumnBuilder } from '../../columns/builder.js';
import type { Column } from '../../columns/column.js';

const MAX_DECODED_AT_ONCE = 1 << 20;
const scratch = new Uint8Array(48);

/** In ASCII a byte is a character, so the whole column is decoded once and cut at its offsets. */
export function stringReader({ values, offsets, length }: Column): (row: number) => string {
  const [bytes, first, last] = [values as Buffer, offsets![0]!, offsets![length]!];
  if (last - first > MAX_DECODED_AT_ONCE || !isAscii(bytes.subarray(first, last)))
    return (row) => bytes.toString('utf8', offsets![row], offsets![row + 1]);
  const text = bytes.toString('latin1', first, last);
  return (row) => text.slice(offsets![row]! - first, offsets![row + 1]! - first);
}

export function pushString(builder: ColumnBuilder, text: string | null): void {
  if (text !== null && copiesAsAscii(text)) builder.pushBytes(scratch, 0, text.length);
  else builder.push(text);
}

function copiesAsAscii(text: string): boolean {
  if (text.length > scratch.length) return false;
  let seen = 0;
  for (let i = 0; i < text.length; i++) seen |= scratch[i] = text.charCodeAt(i);
  return seen < 0x80;
}
