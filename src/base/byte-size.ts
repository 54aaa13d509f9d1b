export const KIB = 1024;
export const MIB = 1024 * KIB;
export const GIB = 1024 * MIB;

const UNIT_LETTERS = ['', 'k', 'm', 'g', 't', 'p'];

/** Reads a size as Spark's settings write it: `1048576`, `64MB`, `3m`, `-1`. Units are binary. */
export function parseByteSize(text: string): number | undefined {
  const match = /^(-?\d+)([kmgtp]?)b?$/.exec(text.trim().toLowerCase());
  return match ? Number(match[1]) * KIB ** UNIT_LETTERS.indexOf(match[2] ?? '') : undefined;
}

/** Formats a size exactly, in the largest unit that divides it, for use as a setting's value. */
export function toByteSizeSetting(bytes: number): string {
  const power = UNIT_LETTERS.findLastIndex((_, i) => i === 0 || (bytes > 0 && bytes % KIB ** i === 0));
  return `${bytes / KIB ** power}${UNIT_LETTERS[power] ?? ''}`;
}
