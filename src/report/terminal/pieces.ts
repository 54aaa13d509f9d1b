/** Splits output of any length into pieces, so that printing it needs little memory. */

const PIECE_LENGTH = 64 * 1024;

/** Joins short texts into pieces, to save writes. If the source throws, only the unfinished piece is lost. */
export function* piecesOf(texts: Iterable<string>): Generator<string> {
  let piece = '';
  for (const text of texts) {
    if ((piece += text).length < PIECE_LENGTH) continue;
    yield piece;
    piece = '';
  }
  if (piece) yield piece;
}

export interface JsonLayout {
  readonly open: string;
  readonly separator: string;
  readonly close: string;
}

/** A JSON array of items that are JSON already. If the source throws after some output, the array is closed first. */
export function* jsonArrayOf(
  items: Iterable<string>,
  { open, separator, close }: JsonLayout,
): Generator<string> {
  function* separated(): Generator<string> {
    let before = '';
    for (const item of items) {
      yield before + item;
      before = separator;
    }
  }
  let opening = open;
  try {
    for (const piece of piecesOf(separated())) {
      yield opening + piece;
      opening = '';
    }
  } catch (error) {
    if (opening === '') yield close;
    throw error;
  }
  yield opening + close;
}
