/** What a run would take on other numbers of cores, or why the replay cannot say. */
import { formatMs, formatShare, plural } from '../../base/format.js';
import { groupBy, maxBy, ratio } from '../../base/statistics.js';
import { lengthOf } from '../../base/steps.js';
import { UserError } from '../../base/user-error.js';
import type { Schedule } from '../../model/account/schedule.js';
import { NEARLY_FASTEST, type Simulation, type SizedRun } from '../../model/account/simulation.js';
import { NO_TASKS } from '../../model/account/task-times.js';
import type { ApplicationFacts } from '../../model/facts/application-facts.js';
import { DEFAULT_PARALLELISM } from '../../spark/settings/conf.js';
import { missingTasksOf } from '../ledger/missing-tasks.js';
import { scheduleOf } from '../ledger/schedule.js';
import { Replay } from './replay.js';
import { fewestCores, onCores, sizeOf, widestTaskOf } from './sizes.js';

export const MOST_CORES = 100_000;
/** The unchanged replay must be this close to the run, and this share of the run's tasks may be missing. */
const TOLERANCE = 0.05;
/** The search for the shortest time ends when twice the cores save less than this share. */
const LEAST_GAIN = 0.005;
const DEFAULT_FACTORS = [1 / 4, 1 / 2, 1, 2, 4];

/** @param sizes By default, some around the run's own, and the one that is enough. */
export function simulate(
  application: ApplicationFacts,
  sizes?: readonly number[],
  schedule = scheduleOf(application),
): Simulation {
  const runOn = replaysOf(schedule);
  const cores = sizeOf(schedule);
  const measured = { cores, wallMs: lengthOf(schedule), heldCoreMs: schedule.cores.area(schedule) };
  const replayed = runOn(cores);
  const cannotModel = lackOf(application, schedule) ?? misfitOf(measured, replayed);
  if (cannotModel) return { measured, replayed, cannotModel, runs: [], enough: null, notes: [] };

  const least = widestTaskOf(schedule);
  if (sizes?.some((size) => size < least))
    throw new UserError(`A task of this run takes ${least} cores, so it cannot run on fewer.`);
  const step = Math.max(least, executorCoresOf(application) ?? 1);
  const enough = enoughCores(cores, step, (size) => runOn(size).wallMs);
  const around = DEFAULT_FACTORS.map((factor) =>
    factor === 1 ? cores : Math.min(MOST_CORES, step * Math.ceil((cores * factor) / step)),
  );
  const shown = new Set(sizes ?? [...around, enough].sort((a, b) => a - b));
  return {
    measured,
    replayed,
    cannotModel: null,
    runs: [...shown].map(runOn),
    enough: runOn(enough),
    notes: notesOn(application, schedule),
  };
}

/** Replays each size once. */
function replaysOf(schedule: Schedule): (cores: number) => SizedRun {
  const replay = new Replay(schedule);
  const known = new Map<number, SizedRun>();
  return (cores) => {
    let run = known.get(cores);
    if (!run) {
      const { wallMs, heldCoreMs } = replay.run(onCores(schedule, cores));
      known.set(cores, (run = { cores, wallMs: Math.round(wallMs), heldCoreMs: Math.round(heldCoreMs) }));
    }
    return run;
  };
}

function enoughCores(own: number, step: number, wallMsOn: (cores: number) => number): number {
  const twice = (cores: number): number => Math.min(MOST_CORES, 2 * cores);
  let most = step * Math.ceil(own / step);
  while (wallMsOn(twice(most)) < (1 - LEAST_GAIN) * wallMsOn(most)) most = twice(most);
  return fewestCores(most, step, (cores) => wallMsOn(cores) <= (1 + NEARLY_FASTEST) * wallMsOn(most));
}

/** A cluster grows by whole executors. In local mode, the one executor can have any size. */
function executorCoresOf({ executors = [] }: ApplicationFacts): number | undefined {
  const remote = executors.filter(({ id }) => id !== 'driver');
  return maxBy([...groupBy(remote, ({ cores }) => cores)], ([, equal]) => equal.length)?.[0];
}

function lackOf({ closedUntil }: ApplicationFacts, schedule: Schedule): string | undefined {
  if (closedUntil !== undefined) return 'It has run for so long that only its latest stages are replayed.';
  const { missing, planned } = missingTasksOf(schedule);
  if (missing > TOLERANCE * planned)
    return `The history lacks the times of ${plural(missing, 'task')}, out of ${plural(planned, 'task')} that it ran.`;
  if (schedule.stages.every(({ tasks }) => tasks === NO_TASKS)) return 'It ran no task.';
  return sizeOf(schedule) === 0 ? 'It held no cores.' : undefined;
}

function misfitOf(measured: SizedRun, replayed: SizedRun): string | undefined {
  const error = (ratio(replayed.wallMs, measured.wallMs) ?? 1) - 1;
  if (Math.abs(error) <= TOLERANCE) return undefined;
  const cause =
    error < 0
      ? 'Its tasks waited while cores were free, as they do for data locality or a busy driver.'
      : 'Its tasks ran in an order that the replay does not find, or on executors that the log lacks.';
  return (
    `Replayed unchanged it takes ${formatMs(replayed.wallMs)}, which is ${formatShare(Math.abs(error))} off ` +
    `the ${formatMs(measured.wallMs)} that it took. ${cause}`
  );
}

function notesOn({ ended, settings }: ApplicationFacts, schedule: Schedule): string[] {
  const { missing } = missingTasksOf(schedule);
  return [
    !ended && `The log has no end, so this covers only the run's first ${formatMs(lengthOf(schedule))}.`,
    missing > 0 && `The replay leaves out ${plural(missing, 'task')} that the log lacks.`,
    schedule.coresAreEstimated &&
      "The log names no executor, so the run's size is taken to be the most cores that its tasks used at once.",
    schedule.isDynamic &&
      'The run used dynamic allocation, so a size is its upper limit, and it holds only the cores that it asks for.',
    settings.get(DEFAULT_PARALLELISM) !== undefined &&
      `${DEFAULT_PARALLELISM.key} is set, so every stage keeps its tasks at every size.`,
    schedule.stages.some(({ partitioning }) => partitioning && partitioning.kind !== 'range') &&
      'Where AQE or a scan cut a stage by the number of cores, the replay cuts it anew for each size.',
  ].filter((note) => note !== false);
}
