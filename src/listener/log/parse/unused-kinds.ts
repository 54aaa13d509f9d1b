import { checkEvent } from '../../../spark/events/events.js';

const PREFIX = '{"Event":"';
const QUOTE = 0x22;
const CLOSING_BRACE = 0x7d;

/** `checkEvent` is slow to refuse an empty event of a kind that it reads, so each is asked about once. */
const readKinds = new Set<string>();

export function isUnreadKind(name: string): boolean {
  if (readKinds.has(name)) return false;
  if (checkEvent({ Event: name }).kind === 'other') return true;
  readKinds.add(name);
  return false;
}

/** Tells from a line's two ends, without parsing it, that its kind is unread. In doubt, it says no. */
export function looksUnread(line: Buffer): boolean {
  if (line.at(-1) !== CLOSING_BRACE || line.toString('latin1', 0, PREFIX.length) !== PREFIX) return false;
  const name = line.toString('latin1', PREFIX.length, line.indexOf(QUOTE, PREFIX.length));
  return /^[\w.$]+$/.test(name) && isUnreadKind(name);
}
