import type { Usage } from '../../model/comparison.js';
import type { StoredRun } from '../scope.js';

export type RunInput = Pick<Usage, 'inputBytes' | 'inputRecords'>;

/**
 * The sum of what `usageOf` gives for each of the run's queries, without reading their plans. As there, a stage
 * counts once, with the attempt that ran most tasks.
 */
export function readRunInput({ store, run }: StoredRun): RunInput {
  const input = store.get<RunInput>(
    `SELECT iif(max(lacksRecords OR lacksBytes) = 0, total(bytes), NULL) AS inputBytes,
       iif(max(lacksRecords) = 0, total(records), NULL) AS inputRecords
     FROM (
       SELECT max(profile ->> 'tasks'), coalesce(file_bytes, profile ->> '$.flows.input.bytes') AS bytes,
         profile ->> '$.flows.input.records' AS records,
         instr(profile ->> 'unmeasured', 'inputBytes') IS TRUE AS lacksBytes,
         instr(profile ->> 'unmeasured', 'inputRecords') IS TRUE AS lacksRecords
       FROM sw_stages WHERE run = ? AND scope NOT NULL AND profile ->> 'tasks' > 0 GROUP BY stage_id)`,
    run,
  );
  if (!input) throw new Error('An aggregate always has a row');
  return input;
}
