import type { QueryFacts } from '../../model/facts/query-facts.js';
import { stageLabelOf } from '../../model/facts/stage-label.js';
import type { StoredRun } from '../scope.js';

/** Kept with each stage when its query is judged, so that a list of stages need not read any plan. */
export function storeStageWork({ store, run }: StoredRun, { stages }: QueryFacts): void {
  for (const stage of stages) {
    store.run(
      `UPDATE sw_stages SET (work, file_bytes) = (@work, @fileBytes)
       WHERE run = @run AND stage_id = @id AND (work, file_bytes) IS NOT (@work, @fileBytes)`,
      { run, id: stage.id, work: stageLabelOf(stage), fileBytes: stage.fileBytes },
    );
  }
}
