/** The queries that statements such as CACHE and ANALYZE run for themselves. */
import type { Settings } from '../../spark/settings/settings.js';
import { SqlError } from '../../spark/sql/sql-error.js';
import { analyze } from '../analyzer/analyze.js';
import type { Catalog } from '../analyzer/names/environment.js';
import type { Relation } from '../analyzer/names/scope.js';
import { cursorOver } from '../sql/grammar.js';

export const quoted = (name: string): string => `\`${name.replaceAll('`', '``')}\``;

/** Analyzes `SELECT items FROM name`. */
export function selectFrom(name: string, items: string, catalog: Catalog, settings: Settings): Relation {
  if (!catalog.find(name)) throw new SqlError(`There is no table or view ${name}`);
  return analyze(cursorOver(`SELECT ${items} FROM ${quoted(name)}`).query(), catalog, settings);
}
