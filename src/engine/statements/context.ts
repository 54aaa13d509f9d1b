import type { Settings } from '../../spark/settings/settings.js';
import type { Batch } from '../columns/column.js';
import type { Measurements } from '../metrics.js';
import type { QueryPlan } from '../physical/plan.js';
import type { ResultRows } from '../query-result.js';
import type { SessionCatalog } from '../tables/session-catalog.js';

/** What a statement may use of its session. */
export interface StatementContext {
  readonly settings: Settings;
  readonly catalog: SessionCatalog;
  /** Runs a plan as one SQL execution. `commit` ends a write, and returns its metrics. */
  readonly execute: (plan: QueryPlan, commit?: () => Measurements) => Promise<Batch>;
  /** Runs a plan whose rows are the statement's result, and keeps them as the session's caller asked. */
  readonly select: (plan: QueryPlan) => Promise<ResultRows>;
  /** An empty folder that lasts until the session stops. */
  readonly newFolder: () => string;
}
