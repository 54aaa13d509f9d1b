import { checkEvent } from '../../spark/events.js';

const PREFIX = '{"Event":"';
const QUOTE = 0x22;
const CLOSING_BRACE = 0x7d;

/** `checkEvent` is slow to refuse an empty event of a kind that it reads, so each is asked about once. */
const readKinds = new Set<string>();

/** Tells from a line's two ends that it is an event of a kind we do not read. In doubt, it says no. */
export function isUnreadKind(line: Buffer): boolean {
  if (line.at(-1) !== CLOSING_BRACE || line.toString('latin1', 0, PREFIX.length) !== PREFIX) return false;
  const name = line.toString('latin1', PREFIX.length, line.indexOf(QUOTE, PREFIX.length));
  if (readKinds.has(name) || !/^[\w.$]+$/.test(name)) return false;
  if (checkEvent({ Event: name }).kind === 'other') return true;
  readKinds.add(name);
  return false;
}
