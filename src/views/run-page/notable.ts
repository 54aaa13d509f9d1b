import { maxBy } from '../../base/statistics.js';
import type { QueryBar } from '../schemas/run-page.js';

/** A query that takes less than this share of the longest query's time says little about the run. */
const MINOR_SHARE = 0.05;

/** The queries that went wrong or took a real part of the time, in the order given. */
export function notableOf<Bar extends QueryBar>(queries: readonly Bar[]): Bar[] {
  const longest = maxBy(queries, ({ ms }) => ms)?.ms ?? 0;
  return queries.filter(
    ({ hasFindings, status, ms }) => hasFindings || status !== 'succeeded' || ms >= MINOR_SHARE * longest,
  );
}
