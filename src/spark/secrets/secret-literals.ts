/**
 * Masks the literals that are compared with a secret column or given as a key, and every copy of one. A copy may
 * stand beside an ordinary column, since the optimizer carries a filter across joins, aliases and unions.
 */
import { KEY_FUNCTION, withMasks, type Literal } from './literal.js';
import { MASK, SECRET_WORD } from './names.js';
import { planLiterals } from './plan-literals.js';
import { declaredColumns } from './plan-syntax.js';
import { isStatement, sqlLiterals } from './sql-literals.js';

const MARKS_SECRET = new RegExp(`${SECRET_WORD}|${KEY_FUNCTION}`, 'i');

/** A scan cuts its lists at 100 characters, which can separate a literal from its column. Its metadata has the full lists. */
const CUT_FILTERS = /(?<=Filters: \[)(?:(?!Filters: )[^]){1,1000}?(?=\.\.\.(?:, [A-Z]\w+: |\n|$))/g;

export function mayHoldSecretLiteral(text: string): boolean {
  return MARKS_SECRET.test(text);
}

/**
 * @param texts All the texts of one event. A column or a secret that is found in one counts in all.
 * @param secrets Parts of the secret literals that are known already. Those found here are added.
 */
export function maskSecretLiterals(texts: readonly string[], secrets: Set<string>): readonly string[] {
  const marked = texts.filter(mayHoldSecretLiteral);
  if (marked.length === 0 && secrets.size === 0) return texts;

  const columns = declaredColumns(texts);
  const found = new Map(marked.map((text) => [text, literalsOf(text, columns)]));
  let hasSecrets = secrets.size > 0;
  for (const [text, { unquoted, quoted }] of found) {
    for (const literal of [...unquoted, ...quoted].filter(({ isSecret }) => isSecret)) {
      hasSecrets = true;
      for (const part of partsOf(text, literal)) secrets.add(part);
    }
  }
  if (!hasSecrets) return texts;

  const isKnown = (part: string): boolean => secrets.has(part);
  return texts.map((text) => {
    const { unquoted, quoted } = found.get(text) ?? literalsOf(text, columns);
    return withMasks(text, [
      // In a plan, one literal may be a whole list.
      ...unquoted.filter((literal) => literal.isSecret || partsOf(text, literal).some(isKnown)),
      ...quoted.filter((literal) => {
        const parts = partsOf(text, literal);
        return literal.isSecret || (parts.length > 0 && parts.every(isKnown));
      }),
    ]).replace(CUT_FILTERS, MASK);
  });
}

/** Masks the job's secrets in text that is not an event, such as the plan of a result. */
export function maskerOfJob(sql: string): (text: string) => string {
  const secrets = new Set<string>();
  maskSecretLiterals([sql], secrets);
  return (text) => maskSecretLiterals([text], secrets).join();
}

/** A plan can quote SQL, so it is read both ways. A quote inside a secret literal of the plan opens no string. */
function literalsOf(text: string, columns: ReadonlySet<string>): { unquoted: Literal[]; quoted: Literal[] } {
  const unquoted = isStatement(text) ? [] : planLiterals(text, columns);
  const secrets = unquoted.filter(({ isSecret }) => isSecret);
  return { unquoted, quoted: sqlLiterals(withMasks(text, secrets, (length) => '_'.repeat(length))) };
}

/** The parts of a literal that stay the same when a list is sorted, a pattern is cut up, or quotes and escapes are dropped. */
function partsOf(text: string, { start, end }: Literal): string[] {
  return text
    .slice(start, end)
    .replaceAll(MASK, '')
    .split(/[,%)\]]/)
    .map((part) => part.replace(/[^0-9A-Za-z\u0080-\uffff]+/g, '').toLowerCase())
    .filter(Boolean);
}
