import type { Usage } from '../../model/comparison.js';
import type { TaskMetric } from '../../model/facts/stage-profile.js';
import type { StoredRun } from '../scope.js';

export type RunInput = Pick<Usage, 'inputBytes' | 'inputRecords'>;

/** A retried stage counts once, with the attempt that ran most tasks. These are the others. */
const LESSER_ATTEMPTS = `SELECT id FROM (
  SELECT rowid AS id, row_number() OVER (PARTITION BY stage_id ORDER BY profile ->> 'tasks' DESC, attempt DESC) AS place
  FROM sw_stages WHERE run = @run AND stage_id IN (SELECT stage_id FROM sw_stages WHERE run = @run AND attempt > 0)
) WHERE place > 1`;

/** The sum of what `usageOf` gives for each of the run's queries, from an index alone. Null where no task reported it. */
export function readRunInput({ store, run }: StoredRun): RunInput {
  // Few runs retry a stage, and the others are spared a look-up for each of theirs.
  const isRetried = store.get('SELECT 1 FROM sw_stages WHERE run = ? AND attempt > 0', run) !== undefined;
  const sums = store.get<{ bytes: number; records: number; hasTasks: number; unmeasured: string | null }>(
    `SELECT total(coalesce(file_bytes, profile ->> '$.flows.input.bytes')) AS bytes,
       total(profile ->> '$.flows.input.records') AS records, total(profile ->> 'tasks') > 0 AS hasTasks,
       group_concat(DISTINCT profile ->> 'unmeasured') AS unmeasured
     FROM sw_stages INDEXED BY sw_stage_listing
     WHERE run = @run AND scope NOT NULL ${isRetried ? `AND rowid NOT IN (${LESSER_ATTEMPTS})` : ''}`,
    { run },
  );
  const lacks = (metric: TaskMetric): boolean => sums?.unmeasured?.includes(`"${metric}"`) ?? false;
  if (!sums?.hasTasks || lacks('inputRecords')) return { inputBytes: null, inputRecords: null };
  return { inputBytes: lacks('inputBytes') ? null : sums.bytes, inputRecords: sums.records };
}
