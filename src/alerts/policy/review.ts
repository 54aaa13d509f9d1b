import type { RunFacts } from '../store/alert-facts.js';
import type { StoredRun } from '../../history/scope.js';
import type { AlertOptions } from '../config.js';
import type { RoutedCase } from './cases.js';

/** A run whose findings have changed. */
export interface Review {
  readonly rows: StoredRun;
  readonly run: RunFacts;
  readonly cases: readonly RoutedCase[];
  readonly backfill: boolean;
  readonly options: AlertOptions;
  readonly now: number;
}
