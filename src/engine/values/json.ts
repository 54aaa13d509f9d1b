/**
 * JSON as Spark's functions read it. Unlike JSON.parse, they take single quotes and raw line ends in strings,
 * keep long integers and repeated keys, and ignore whatever follows the first value.
 */
import { DOUBLE } from '../data-type.js';
import { toText } from './to-text.js';

export type Json =
  | { readonly kind: 'string' | 'number' | 'word'; readonly text: string }
  | { readonly kind: 'array'; readonly items: readonly Json[] }
  | { readonly kind: 'object'; readonly entries: readonly Entry[] };

type Entry = readonly [key: string, value: Json];

/** Spark's parser gives up at the same depth. */
const MAX_DEPTH = 1000;
const STRING = /"[^"\\]*(?:\\[^][^"\\]*)*"|'[^'\\]*(?:\\[^][^'\\]*)*'/y;
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const WORD = /(?:true|false|null)\b/y;
const ESCAPE = /\\(?:u([\da-fA-F]{4})|([^]))/g;
const ESCAPED: Readonly<Partial<Record<string, string>>> = {
  ...{ b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' },
  ...{ '"': '"', "'": "'", '/': '/', '\\': '\\' },
};

/** Returns undefined for a text that does not start with a whole value. */
export function parseJson(text: string): Json | undefined {
  const reader = new JsonReader(text);
  const root = reader.value(0);
  return root?.kind === 'number' && !reader.seesBreak() ? undefined : root;
}

export const isJsonNull = (json: Json): boolean => json.kind === 'word' && json.text === 'null';

export function jsonString(text: string): string {
  return JSON.stringify(text).replace(ESCAPE, (escape, code?: string) =>
    code === undefined ? escape : `\\u${code.toUpperCase()}`,
  );
}

export function jsonText(json: Json): string {
  switch (json.kind) {
    case 'array':
      return `[${json.items.map(jsonText).join()}]`;
    case 'object':
      return `{${json.entries.map(([key, value]) => `${jsonString(key)}:${jsonText(value)}`).join()}}`;
    case 'string':
      return jsonString(json.text);
    case 'word':
      return json.text;
    case 'number': {
      if (!/[.e]/i.test(json.text)) return json.text === '-0' ? '0' : json.text;
      const value = Number(json.text);
      return Number.isFinite(value) ? toText(value, DOUBLE) : `"${value}"`;
    }
  }
}

/** Each method returns undefined where the text is malformed. */
class JsonReader {
  private at = 0;

  constructor(private readonly text: string) {}

  value(depth: number): Json | undefined {
    if (this.accept('[')) {
      const items = depth < MAX_DEPTH ? this.listUntil(']', () => this.value(depth + 1)) : undefined;
      return items && { kind: 'array', items };
    }
    if (this.accept('{')) {
      const entries = depth < MAX_DEPTH ? this.listUntil('}', () => this.entry(depth + 1)) : undefined;
      return entries && { kind: 'object', entries };
    }
    const string = this.string();
    if (string !== undefined) return { kind: 'string', text: string };
    const number = this.match(NUMBER);
    if (number !== undefined) return { kind: 'number', text: number };
    const word = this.match(WORD);
    return word === undefined ? undefined : { kind: 'word', text: word };
  }

  /** Whether white space or the end comes next. */
  seesBreak(): boolean {
    return ' \t\r\n'.includes(this.text.charAt(this.at));
  }

  private entry(depth: number): Entry | undefined {
    const key = this.string();
    const value = key !== undefined && this.accept(':') ? this.value(depth) : undefined;
    return value && [key!, value];
  }

  private listUntil<T>(closing: string, read: () => T | undefined): T[] | undefined {
    const list: T[] = [];
    if (this.accept(closing)) return list;
    do {
      const item = read();
      if (item === undefined) return undefined;
      list.push(item);
    } while (this.accept(','));
    return this.accept(closing) ? list : undefined;
  }

  private string(): string | undefined {
    const start = this.at;
    const body = this.match(STRING)?.slice(1, -1);
    if (!body?.includes('\\')) return body;
    let text = '';
    let copied = 0;
    for (const { 0: escape, 1: code, 2: letter, index } of body.matchAll(ESCAPE)) {
      const character = code ? String.fromCharCode(parseInt(code, 16)) : ESCAPED[letter!];
      if (character === undefined) {
        this.at = start;
        return undefined;
      }
      text += body.slice(copied, index) + character;
      copied = index + escape.length;
    }
    return text + body.slice(copied);
  }

  private accept(symbol: string): boolean {
    this.skipBlanks();
    const isNext = this.text[this.at] === symbol;
    if (isNext) this.at++;
    return isNext;
  }

  private match(pattern: RegExp): string | undefined {
    this.skipBlanks();
    pattern.lastIndex = this.at;
    return pattern.test(this.text) ? this.text.slice(this.at, (this.at = pattern.lastIndex)) : undefined;
  }

  private skipBlanks(): void {
    while (this.at < this.text.length && this.seesBreak()) this.at++;
  }
}
