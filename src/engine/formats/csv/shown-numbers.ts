/** Numbers as a spreadsheet shows them: `1,234.5`, `1.234,5 €`, `($20.25)`, `12%`. */

export const DECIMAL_MARKS = ['.', ','] as const;
export type DecimalMark = (typeof DECIMAL_MARKS)[number];

const SIGN = '[-+\\u2212]';

function numberPattern(mark: DecimalMark): RegExp {
  const gap = `[${mark === '.' ? ',' : '.'} \\u00a0\\u202f'\\u2019]`;
  const inThrees = `[1-9]\\d{0,2}(?<gap>${gap})\\d{3}(?:\\k<gap>\\d{3})*`;
  const inLakhs = mark === '.' ? '|[1-9]\\d?(?:,\\d\\d)+,\\d{3}' : '';
  const digits = `(?<whole>0|[1-9]\\d*|${inThrees}${inLakhs})(?:[${mark}](?<fraction>\\d+))?`;
  const before = `(?:${SIGN}?(?:\\p{Sc}\\s*)?|\\p{Sc}\\s*${SIGN})`;
  return new RegExp(`^${before}${digits}(?:[eE](?<exponent>[+-]?\\d{1,3}))?(?:\\s*[\\p{Sc}%])?$`, 'u');
}

const PATTERNS = { '.': numberPattern('.'), ',': numberPattern(',') };
const UNMARKED = /^(?:NaN|[+-]?Inf(?:inity)?|[+-]?\d+)$/;
const WITH_POINT = /^[+-]?(?:\d+\.\d*|\.\d+)(?:[eE][+-]?\d+)?$/;

/** The number as CAST reads it, or nothing if the text is no number with this decimal mark. */
export function plainNumber(text: string, mark: DecimalMark): string | undefined {
  if (UNMARKED.test(text) || (mark === '.' && WITH_POINT.test(text))) return text;
  // Accountants put a negative amount in parentheses.
  const signed = text.replace(/^(\p{Sc}?)\s*\((.*)\)$/u, '-$1$2');
  const parts: Partial<Record<string, string>> | undefined = PATTERNS[mark].exec(signed)?.groups;
  if (!parts) return undefined;
  const sign = /^\D*[-\u2212]/.test(signed) ? '-' : '';
  const fraction = parts.fraction === undefined ? '' : `.${parts.fraction}`;
  const exponent = Number(parts.exponent ?? 0) - (signed.endsWith('%') ? 2 : 0);
  return `${sign}${parts.whole!.replace(/\D/g, '')}${fraction}${exponent === 0 ? '' : `e${exponent}`}`;
}

export const currencyOf = (text: string): string | undefined => /\p{Sc}/u.exec(text)?.[0];
