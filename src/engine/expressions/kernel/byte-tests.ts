/** Tests of a string column against constants, which run on its UTF-8 bytes and decode nothing. */
import { fixedParts, parseLike } from '../../values/like-pattern.js';
import type { Call } from '../expression.js';

type ByteTest = (bytes: Uint8Array, start: number, end: number) => boolean;

/** Past this, decoding the string and looking it up in a Set is quicker. */
const MAX_LISTED = 16;

/**
 * Returns a test of the call's first argument, if the other arguments are constant strings and the function has a
 * test on bytes.
 */
export function byteTest({ name, args: [subject, ...others] }: Call): ByteTest | undefined {
  const texts = others.flatMap((arg) =>
    arg.kind === 'literal' && typeof arg.value === 'string' ? [arg.value] : [],
  );
  const [text] = texts;
  if (subject?.type.kind !== 'string' || text === undefined || texts.length < others.length) return undefined;
  switch (name) {
    case '=':
    case 'in':
      return texts.length <= MAX_LISTED ? isOneOf(texts) : undefined;
    case 'startswith':
      return hasInOrder([text, '']);
    case 'endswith':
      return hasInOrder(['', text]);
    case 'contains':
      return hasInOrder(['', text, '']);
    case 'like': {
      const parts = fixedParts(parseLike(text, texts[1]));
      return parts && (parts.length === 1 ? isOneOf(parts) : hasInOrder(parts));
    }
    default:
      return undefined;
  }
}

function standsAt(part: Uint8Array, bytes: Uint8Array, at: number): boolean {
  for (let i = 0; i < part.length; i++) if (bytes[at + i] !== part[i]) return false;
  return true;
}

function isOneOf(texts: readonly string[]): ByteTest {
  const choices = texts.map((text) => Buffer.from(text));
  return (bytes, start, end) => {
    for (const choice of choices)
      if (choice.length === end - start && standsAt(choice, bytes, start)) return true;
    return false;
  };
}

/** The first part starts the string and the last ends it. */
function hasInOrder(texts: readonly string[]): ByteTest {
  const parts = texts.map((text) => Buffer.from(text));
  const [first, last, inner] = [parts[0]!, parts.at(-1)!, parts.slice(1, -1)];
  return (bytes, start, end) => {
    let at = start + first.length;
    const stop = end - last.length;
    if (at > stop || !standsAt(first, bytes, start) || !standsAt(last, bytes, stop)) return false;
    for (const part of inner) {
      while (at + part.length <= stop && !standsAt(part, bytes, at)) at++;
      at += part.length;
    }
    return at <= stop;
  };
}
