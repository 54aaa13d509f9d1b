import type { QueryFacts, SeriesEntry } from '../../model/facts.js';
import { hasStockName } from '../../model/job-identity.js';
import { isMicroBatch } from '../query/aqe-state.js';
import { timingOf } from './summary.js';
import { signatureOf } from './signature.js';

/** Undefined for a query that must neither be compared with earlier runs nor serve as a baseline for later ones. */
export function seriesEntryOf(query: QueryFacts): SeriesEntry | undefined {
  if (query.status !== 'succeeded' || query.stages.length === 0) return undefined;
  // Whatever is typed into a shell has the same name, and a stream's run is not one piece of work.
  if (hasStockName(query.job) || isMicroBatch(query)) return undefined;
  // Lost events would understate the input, and leave the query unrecognizable.
  const isWhole = query.stages.every(
    ({ profile, plannedTasks, error }) => error !== null || profile.tasks >= plannedTasks,
  );
  if (!isWhole || (query.id !== null && !query.plan)) return undefined;
  return { signature: signatureOf(query), ...timingOf(query) };
}
