import type { KeyPart } from '../../spark/events/engine-evidence.js';
import { MASK } from '../../spark/secrets/names.js';
import { type Column, valueAt } from '../columns/column.js';
import { toText } from '../expressions/functions/cast.js';
import type { KeyLabel } from './labels.js';

/** Long enough for a reader to recognize a key or a name. */
const MAX_LENGTH = 100;

export function cutShort(text: string): string {
  if (text.length <= MAX_LENGTH) return text;
  return `${text.slice(0, MAX_LENGTH - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function keyPart({ name, isSecret }: KeyLabel, column: Column, row: number): KeyPart {
  const value = valueAt(column, row);
  if (value === null) return { name: cutShort(name), value };
  return { name: cutShort(name), value: isSecret ? MASK : cutShort(toText(value, column.type)) };
}
