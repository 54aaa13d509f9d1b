/** Recognizes the kinds of event that shufflewatch does not use, so that they can be skipped without parsing. */
import { checkEvent } from '../../../spark/events/events.js';

const PREFIX = '{"Event":"';
const QUOTE = 0x22;
const CLOSING_BRACE = 0x7d;

/** `checkEvent` is slow to refuse an empty event of a kind that we use, so those kinds are remembered. */
const usedKinds = new Set<string>();

export function isUnusedKind(name: string): boolean {
  if (usedKinds.has(name)) return false;
  if (checkEvent({ Event: name }).kind === 'other') return true;
  usedKinds.add(name);
  return false;
}

/** Tells from the start and end of a line, without parsing it, that its kind is unused. In doubt it says no. */
export function looksUnused(line: Buffer): boolean {
  if (line.at(-1) !== CLOSING_BRACE || line.toString('latin1', 0, PREFIX.length) !== PREFIX) return false;
  const name = line.toString('latin1', PREFIX.length, line.indexOf(QUOTE, PREFIX.length));
  return /^[\w.$]+$/.test(name) && isUnusedKind(name);
}
