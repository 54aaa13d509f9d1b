/** Five times the largest plan events known. */
export const MAX_LINE_BYTES = 128 * 1024 * 1024;

/** A line's bytes, or `too-long` if the line exceeds the limit. */
export type Line = Buffer | 'too-long';

const NEWLINE = 0x0a;

/** Splits bytes rather than text, so a character that spans two chunks stays whole. */
export class LineSplitter {
  #pieces: Buffer[] = [];
  #bytes = 0;

  /** The lines that end in this chunk. */
  push(chunk: Buffer): Line[] {
    const lines: Line[] = [];
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      this.#keep(chunk.subarray(start, end));
      lines.push(this.rest());
      start = end + 1;
    }
    if (start < chunk.length) this.#keep(chunk.subarray(start));
    return lines;
  }

  /** Removes and returns the bytes since the last line break. */
  rest(): Line {
    const [pieces, bytes] = [this.#pieces, this.#bytes];
    this.#pieces = [];
    this.#bytes = 0;
    if (bytes > MAX_LINE_BYTES) return 'too-long';
    return pieces.length === 1 && pieces[0] ? pieces[0] : Buffer.concat(pieces, bytes);
  }

  #keep(piece: Buffer): void {
    this.#bytes += piece.length;
    if (this.#bytes <= MAX_LINE_BYTES) this.#pieces.push(piece);
    else this.#pieces = [];
  }
}
