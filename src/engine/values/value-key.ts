import type { Value } from '../data-type.js';

/** A primitive for a Set or a Map, which two values of one type share exactly if they are equal. */
export function keyOf(value: Value): Value {
  return typeof value === 'object' && value !== null ? spelled(value) : value;
}

function spelled(value: Value): string {
  if (typeof value === 'object' && value !== null) return `[${value.map(spelled).join()}]`;
  return typeof value === 'string' ? JSON.stringify(value) : String(value);
}
