/** A run's stages, sorted and searched. */
import { callSitesByQuery, stagesByAmount } from '../../history/ledger/costs.js';
import type { StoredRun } from '../../history/scope.js';
import { readRunContext } from '../runs/context.js';
import { findQuery } from '../runs/queries.js';
import type { StageFilter, StageList } from '../schemas/pages/run-lists.js';
import { idIn, matcherOf, pageOf, ROWS_PER_PAGE } from './listing.js';
import { stageLineReader } from './stage-line.js';

/** Each expression is one of the index `sw_stage_listing`, so that no stage's row is read. */
const FIGURES = {
  duration: 'max(ended_at) - min(started_at)',
  taskTime: "sum(profile ->> 'coreMs')",
  input: "max(coalesce(file_bytes, profile ->> '$.flows.input.bytes'))",
  shuffleRead: "max(profile ->> '$.flows.shuffleRead.bytes')",
  shuffleWrite: "max(profile ->> '$.flows.shuffleWrite.bytes')",
  spill: "max(profile ->> '$.spill.diskBytes')",
};
const isFigure = (sort: string): sort is keyof typeof FIGURES => sort in FIGURES;

export function readStageList(stored: StoredRun, filter: StageFilter, size = ROWS_PER_PAGE): StageList {
  const { search, query, executor, sort, page } = filter;
  const scope = query === undefined ? undefined : findQuery(stored, query).scope;
  let ids = sortStages(stored, sort, scope);
  if (executor !== undefined) ids = ranOn(stored, ids, executor);
  if (search !== '') ids = matching(stored, ids, search);
  return {
    ...filter,
    run: readRunContext(stored),
    stages: pageOf(ids, { page, size }, stageLineReader(stored)),
  };
}

/** The ids of the run's stages, or of one query's. In a run without a ledger, the tasks' time stands for the cost. */
export function sortStages(stored: StoredRun, sort: StageFilter['sort'], scope?: number): number[] {
  const { store, run } = stored;
  const from = `FROM sw_stages INDEXED BY ${scope === undefined ? 'sw_stage_listing WHERE' : 'sw_stages_by_scope WHERE scope = @scope AND'} run = @run GROUP BY stage_id`;
  const by = (figure: keyof typeof FIGURES): number[] =>
    store.column(`SELECT stage_id ${from} ORDER BY ${FIGURES[figure]} DESC, stage_id`, { run, scope });
  if (isFigure(sort)) return by(sort);
  const ids = store.column<number>(`SELECT stage_id ${from} ORDER BY stage_id`, { run, scope });
  if (sort === 'start') return ids;
  const costed = stagesByAmount(stored, sort, scope);
  if (costed.length === 0) return by('taskTime');
  return costed.length < ids.length ? [...new Set([...costed, ...ids])] : costed;
}

function ranOn({ store, run }: StoredRun, ids: readonly number[], executor: string): number[] {
  const sql = 'SELECT DISTINCT stage_id FROM sw_tasks WHERE run = ? AND executor_id = ?';
  const ran = new Set(store.column<number>(sql, run, executor));
  return ids.filter((id) => ran.has(id));
}

/** By its id, its call site or its query's, or one of its tables and main operators. */
function matching(stored: StoredRun, ids: readonly number[], search: string): number[] {
  const { store, run } = stored;
  const [matches, wantedId] = [matcherOf(search), idIn(search, 'stage')];
  const scopes = [...callSitesByQuery(stored)].flatMap(([scope, callSite]) =>
    matches(callSite) ? scope : [],
  );
  // Loops repeat a few texts, and SQLite gathers their stages faster than it hands over each row.
  const groups = store.many<{ text: string; isOfMatch: number; stages: string }>(
    `SELECT concat_ws(char(10), name, work) AS text, scope IN (SELECT value FROM json_each(?)) AS isOfMatch,
       json_group_array(stage_id) AS stages
     FROM sw_stages INDEXED BY sw_stage_listing WHERE run = ? GROUP BY 1, 2`,
    ...[JSON.stringify(scopes), run],
  );
  const isFound = ({ text, isOfMatch }: (typeof groups)[number]): boolean => isOfMatch === 1 || matches(text);
  const found = new Set(groups.filter(isFound).flatMap(({ stages }) => JSON.parse(stages) as number[]));
  const wanted = /^\d+$/.test(wantedId) ? Number(wantedId) : undefined;
  return ids.filter((id) => id === wanted || found.has(id));
}
