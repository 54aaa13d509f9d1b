import type { Settings } from '../../../spark/settings/settings.js';
import type { CteUses } from '../../logical/plan.js';
import type { NamedQuery, Query } from '../../sql/ast.js';
import type { Stored } from '../../tables/stored.js';
import type { Correlation } from './correlation.js';
import type { Relation } from './scope.js';

export interface Catalog {
  /** A view or a table. Names are not case-sensitive. */
  find(name: string): NamedQuery | Stored | undefined;
  /** The table that a source such as parquet.`/data/sales` stands for, if `format` is a file format. */
  open(format: string, location: string): Stored | undefined;
}

export interface Cte {
  readonly definition: NamedQuery;
  /** The environment in which the CTE was defined. */
  readonly environment: Environment;
  /** Every use of a CTE must draw the same random numbers. */
  readonly seed: bigint;
  readonly uses: CteUses;
}

/** What names mean at one place in a statement. */
export interface Environment {
  readonly settings: Settings;
  readonly catalog: Catalog;
  readonly ctes: ReadonlyMap<string, Cte>;
  /** The views being expanded around this place. */
  readonly expanding: readonly string[];
  readonly depth: number;
  /** In a subquery, gives access to the row of the outer query. */
  readonly outer?: Correlation;
  /** Passed in, so that sources and queries need not import each other. */
  readonly resolveQuery: (query: Query, environment: Environment) => Relation;
}
