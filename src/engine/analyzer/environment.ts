import type { Settings } from '../../spark/settings.js';
import type { NamedQuery, Query } from '../sql/ast.js';
import type { Relation } from './scope.js';

/** Temporary views by their names in lower case. */
export type Views = ReadonlyMap<string, NamedQuery>;

/** What names mean at one place in a statement. */
export interface Environment {
  readonly settings: Settings;
  readonly views: Views;
  /** Each CTE in reach, with the environment in which it was written. */
  readonly ctes: ReadonlyMap<string, { readonly definition: NamedQuery; readonly environment: Environment }>;
  /** The views being expanded around this place. */
  readonly expanding: readonly string[];
  readonly depth: number;
  /** Passed in, so that sources and queries need not import each other. */
  readonly resolveQuery: (query: Query, environment: Environment) => Relation;
}
