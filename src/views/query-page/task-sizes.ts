import { maxBy } from '../../base/statistics.js';
import type { StoredRun } from '../../history/scope.js';
import type { StageFacts } from '../../model/facts/query-facts.js';
import { FLOWS, hasTasksWithoutBytes, type Flow, type FlowName } from '../../model/facts/stage-profile.js';
import type { TaskCluster, TaskSizes } from '../schemas/pages/charts.js';

const USUAL_CHARTS = 3;
const MAX_CHARTS = 6;
/** Tasks are grouped on a grid with this many cells a side, so the size of a chart does not grow with the tasks. */
const CELLS = 32;
/** Tasks within about 2% of each other always share a cell. */
const FINEST_CELL = 0.02;

const COLUMNS: Record<FlowName, string> = {
  input: 'input',
  shuffleRead: 'shuffle_read',
  shuffleWrite: 'shuffle_write',
  output: 'output',
};

/** For the stages with findings, and then for the stages that took most core time. */
export function readTaskSizes(
  stored: StoredRun,
  stages: readonly StageFacts[],
  stagesWithFindings: ReadonlySet<number | null>,
): TaskSizes[] {
  const hasFindings = ({ id }: StageFacts): number => Number(stagesWithFindings.has(id));
  return stages
    .toSorted((a, b) => hasFindings(b) - hasFindings(a) || b.profile.coreMs - a.profile.coreMs)
    .flatMap((stage) => leastEvenFlow(stage) ?? [])
    .filter(({ stage }, rank) => rank < (stagesWithFindings.has(stage) ? MAX_CHARTS : USUAL_CHARTS))
    .map(({ stage, name, tasks, typical, heaviest }) => ({
      stage,
      flow: name,
      tasks,
      median: { bytes: typical.bytes, records: typical.records },
      heaviest: { bytes: heaviest.bytes, records: heaviest.records },
      clusters: readClusters(stored, stage, name),
    }));
}

function leastEvenFlow({
  id,
  profile,
  fileBytes,
}: StageFacts): (Flow & { stage: number; name: FlowName }) | undefined {
  const flows = FLOWS.flatMap((name) => {
    const flow = profile.flows[name];
    // The chart draws what each task reported, which in these flows is not its bytes or not its rows.
    if ((name === 'input' && fileBytes !== undefined) || flow?.batches !== undefined) return [];
    // Where a cache hid the bytes of some tasks, the tasks that missed the cache would look like giant rows.
    return flow && flow.tasks > 1 && !hasTasksWithoutBytes(flow) ? [{ ...flow, stage: id, name }] : [];
  });
  return maxBy(flows, ({ heaviest, typical }) => heaviest.bytes - typical.bytes);
}

/** SQLite does the binning, on logarithmic scales, so that no task row becomes an object. */
function readClusters({ store, run }: StoredRun, stage: number, flow: FlowName): TaskCluster[] {
  const [bytes, records] = [`${COLUMNS[flow]}_bytes`, `${COLUMNS[flow]}_records`];
  // The attempt that the profile describes: the one that did most of the work.
  const tasks = `sw_tasks WHERE run = ? AND stage_id = ? AND stage_attempt = (
      SELECT attempt FROM sw_stages WHERE run = ? AND stage_id = ? ORDER BY profile ->> 'tasks' DESC, attempt DESC LIMIT 1)
    AND end_reason IS NULL AND ${bytes} > 0 AND ${records} > 0`;
  const key = [run, stage, run, stage];
  const spread = store.get<{ ratio: number | null }>(
    `SELECT max(1.0 * max(${bytes}) / min(${bytes}), 1.0 * max(${records}) / min(${records})) AS ratio FROM ${tasks}`,
    ...key,
  );
  const cell = Math.max(FINEST_CELL, Math.log(spread?.ratio ?? 1) / CELLS);
  return store.all<TaskCluster>(
    `SELECT round(avg(${bytes})) AS bytes, round(avg(${records})) AS records, count(*) AS tasks FROM ${tasks}
     GROUP BY floor(ln(${bytes}) / ?), floor(ln(${records}) / ?)`,
    ...key,
    cell,
    cell,
  );
}
