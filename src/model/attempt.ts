import type { Properties } from '../spark/settings/settings.js';
import type { EngineName } from './engine-name.js';

/** One try at curing one finding, as it is stored. */
export interface Attempt {
  readonly status: 'verified' | 'failed';
  readonly engine: EngineName;
  /** ISO 8601. */
  readonly at: string;
  /** The finding's own settings. Empty for a rewrite. */
  readonly settings: Properties;
  /** The name of the rewritten job's file. */
  readonly rewrite: string | null;
  /** What came of it, as a phrase that holds none of the job's data. */
  readonly outcome: string;
}
