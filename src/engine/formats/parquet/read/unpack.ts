/** Parquet packs values in groups of eight. A loop for one width has all its shifts as constants. */

/** One word holds a value of up to this many bits, wherever it starts. */
export const MAX_WORD_WIDTH = 25;

/** Reads up to three bytes past the last group. Returns a negative number if a value is above `highest`. */
type Unpacker = (
  view: DataView,
  at: number,
  groups: number,
  highest: number,
  output: Int32Array,
  to: number,
) => number;

const unpackers: Unpacker[] = [];

export const unpackerFor = (width: number): Unpacker => (unpackers[width] ??= compile(width));

function compile(width: number): Unpacker {
  let [reads, wordStart] = ['', -Infinity];
  for (let value = 0; value < 8; value++) {
    const bit = value * width;
    if (bit + width > wordStart + 32) {
      wordStart = bit & ~7;
      reads += `word = view.getInt32(at + ${wordStart / 8}, true);`;
    }
    reads += `const v${value} = (word >> ${bit - wordStart}) & ${2 ** width - 1};`;
  }
  const values = [0, 1, 2, 3, 4, 5, 6, 7];
  const source = `
    let word = 0, overflow = 0;
    for (let group = 0; group < groups; group++, at += ${width}, to += 8) {
      ${reads}
      ${values.map((n) => `output[to + ${n}] = v${n};`).join('')}
      overflow |= ${values.map((n) => `(highest - v${n})`).join('|')};
    }
    return overflow;`;
  // eslint-disable-next-line @typescript-eslint/no-implied-eval -- the source holds only fixed text and numbers
  return new Function('view', 'at', 'groups', 'highest', 'output', 'to', source) as Unpacker;
}
