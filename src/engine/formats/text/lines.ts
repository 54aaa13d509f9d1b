/** The lines of a text file, whatever mix of LF, CRLF and CR ends them. */
import { gunzipSync } from 'node:zlib';
import type { OpenFile } from '../open-file.js';
import type { Options } from '../table.js';

export interface Line {
  readonly text: string;
  readonly ending: string;
  /** Counted from the start of the range. */
  readonly number: number;
}

const CHUNK_BYTES = 2 ** 18;
const LINE_FEED = 10;
export const MAX_LINE_LENGTH = 2 ** 27;

const isGzip = (path: string): boolean => path.toLowerCase().endsWith('.gz');
const encodingOf = (options: Options): string => options.encoding ?? options.charset ?? 'UTF-8';

/** Whether lines can be found from the middle of the file. */
export function isSplittableText(path: string, options: Options): boolean {
  return (
    !isGzip(path) &&
    !/16|ucs|unicode|2022/i.test(encodingOf(options)) &&
    options.multiline?.toLowerCase() !== 'true'
  );
}

export const excerpt = (text: string): string => (text.length > 60 ? `${text.slice(0, 60)}...` : text);

/** The lines that start within a range of bytes. */
export class TextLines implements Iterable<Line> {
  readonly start: number;
  private readonly end: number;

  constructor(
    private readonly file: OpenFile,
    private readonly options: Options,
    { start, end } = { start: 0, end: file.size },
  ) {
    this.start = this.lineStart(start);
    this.end = this.lineStart(end);
  }

  *[Symbol.iterator](): Generator<Line> {
    const encoding = encodingOf(this.options);
    const decoder = new TextDecoder(encoding, { fatal: true, ignoreBOM: this.start > 0 });
    const endings = /\r\n?|\n/g;
    let [rest, heldReturn, number] = ['', '', 0];
    const decode = (chunk?: Buffer): string => {
      try {
        return decoder.decode(chunk, { stream: chunk !== undefined });
      } catch {
        // The chunk may start inside a character, so a replacement character at its very start is not the error.
        const lenient = new TextDecoder(encoding).decode(chunk);
        const before = lenient
          .slice(0, Math.max(0, lenient.search(/(?<=[^\uFFFD])\uFFFD/)))
          .split('\n').length;
        throw this.fault(
          number + before,
          `the text is not ${encoding}; set the option encoding, such as windows-1252 or UTF-16`,
        );
      }
    };

    for (const chunk of this.chunks()) {
      // A CR at the end of a chunk may be half of a CRLF.
      const whole = heldReturn + decode(chunk);
      heldReturn = whole.endsWith('\r') ? '\r' : '';
      const text = heldReturn ? whole.slice(0, -1) : whole;
      let at = 0;
      for (let found = endings.exec(text); found; found = endings.exec(text)) {
        yield { text: rest + text.slice(at, found.index), ending: found[0], number: ++number };
        rest = '';
        at = endings.lastIndex;
      }
      rest += text.slice(at);
      if (rest.length > MAX_LINE_LENGTH)
        throw this.fault(number + 1, `it is over ${MAX_LINE_LENGTH} characters long`);
    }
    rest += decode();
    if (rest !== '') yield { text: rest, ending: heldReturn, number: number + 1 };
  }

  /** An error that names a line by its number in the whole file. */
  fault(number: number, reason: string): Error {
    let before = 0;
    if (this.start > 0)
      for (const line of new TextLines(this.file, { encoding: 'latin1' }, { start: 0, end: this.start }))
        before = line.number;
    return new Error(`line ${before + number}: ${reason}`);
  }

  private *chunks(): Generator<Buffer> {
    const { file, start, end } = this;
    if (isGzip(file.path)) {
      const bytes =
        start === 0 ? gunzipSync(file.read(0, file.size), { maxOutputLength: 2 ** 31 }) : Buffer.alloc(0);
      for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield bytes.subarray(at, at + CHUNK_BYTES);
    } else
      for (let at = start; at < end; at += CHUNK_BYTES) yield file.read(at, Math.min(CHUNK_BYTES, end - at));
  }

  private lineStart(position: number): number {
    const { file } = this;
    if (position === 0 || position >= file.size) return Math.min(position, file.size);
    for (let at = position - 1; at < file.size; at += 4096) {
      const found = file.read(at, Math.min(4096, file.size - at)).indexOf(LINE_FEED);
      if (found >= 0) return at + found + 1;
    }
    return file.size;
  }
}
