/** Tells a rewrite that cannot change a row, from its text alone. */
import { KNOWN_SETTINGS, PARTITION_OVERWRITE_MODE, TIME_ZONE, WAREHOUSE } from '../../../spark/settings/conf.js';
import { statementsOf, type Statement } from '../../statements.js';
import { effectOf } from './actions.js';
import { phraseOf, sqlOf, HINT, type Phrase } from './token-tree.js';

const NOT_TUNING = [PARTITION_OVERWRITE_MODE.key, TIME_ZONE.key, WAREHOUSE.key];

/** Whether the two differ only in hints, in settings that tune the plan, and in what they cache or analyze. */
export function onlyTunes(sql: string, rewrite: string): boolean {
  const essence = (text: string): string =>
    statementsOf(text)
      .filter((statement) => !tunes(statement))
      .map((statement) => sqlOf(withoutHints(phraseOf(statement))))
      .join(';');
  return essence(sql) === essence(rewrite);
}

function tunes(statement: Statement): boolean {
  const effect = effectOf(statement);
  if (effect.kind !== 'set')
    return effect.kind !== 'createTemporary' && /^(ANALYZE|CACHE|UNCACHE)$/.test(statement.words[0] ?? '');
  const isKnown =
    effect.key.startsWith('spark.sql.adaptive.') || KNOWN_SETTINGS.some(({ key }) => key === effect.key);
  return isKnown && !NOT_TUNING.includes(effect.key);
}

function withoutHints(phrase: Phrase): Phrase {
  return phrase
    .filter(({ word }) => word !== HINT)
    .map((term) => ({
      ...term,
      typed: ` ${term.typed.trim()}`,
      inside: term.inside && withoutHints(term.inside),
    }));
}
