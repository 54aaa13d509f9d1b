import { SqlError } from '../../spark/sql/sql-error.js';

const ANY_RUN = Symbol('%');
const ANY_CHARACTER = Symbol('_');

export type LikePattern = readonly (string | symbol)[];

export function parseLike(pattern: string, escape = '\\'): LikePattern {
  const pieces: (string | symbol)[] = [];
  const characters = Array.from(pattern);
  for (let i = 0; i < characters.length; i++) {
    const character = characters[i]!;
    if (character !== escape)
      pieces.push(character === '%' ? ANY_RUN : character === '_' ? ANY_CHARACTER : character);
    else if (['%', '_', escape].includes(characters[++i] ?? '')) pieces.push(characters[i]!);
    else throw new SqlError(`In the LIKE pattern '${pattern}', ${escape} must come before %, _ or ${escape}`);
  }
  return pieces;
}

/** The texts before, between and after each `%`, unless the pattern has a `_`. */
export function fixedParts(pattern: LikePattern): string[] | undefined {
  if (pattern.includes(ANY_CHARACTER)) return undefined;
  const parts = [''];
  for (const piece of pattern) parts.push(typeof piece === 'string' ? parts.pop()! + piece : '');
  return parts;
}

/** Backtracks only to the last `%`. A regular expression could take exponential time. */
export function likeMatcher(pattern: LikePattern): (text: string) => boolean {
  return (text) => {
    const characters = Array.from(text);
    let [at, piece, runPiece, runEnd] = [0, 0, -1, 0];
    while (at < characters.length) {
      if (pattern[piece] === ANY_RUN) {
        runPiece = ++piece;
        runEnd = at;
      } else if (pattern[piece] === ANY_CHARACTER || pattern[piece] === characters[at]) {
        at++;
        piece++;
      } else if (runPiece < 0) return false;
      else {
        at = ++runEnd;
        piece = runPiece;
      }
    }
    while (pattern[piece] === ANY_RUN) piece++;
    return piece === pattern.length;
  };
}
