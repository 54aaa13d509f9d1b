/** What Spark and the cluster said. It can quote the job's data, so it goes into a finding only as evidence. */
import { shorten } from '../../../base/format.js';
import type { LossReason } from '../../../model/account/task-times.js';
import type { StageAttempt } from '../../../model/facts/application-facts.js';
import type { RootError } from '../../../spark/events/root-error.js';
import { measured, quoted } from '../../findings/figures.js';
import type { Diagnosis } from '../../rule.js';

type Evidence = Diagnosis['evidence'];

const MOST_QUOTED = 300;

/** The findings topic leaves it out by the key `error`. */
export const evidenceOfError = (label: string, { message }: RootError): Evidence => ({
  error: quoted(label, shorten(message, MOST_QUOTED)),
});

export const evidenceOfDeaths = (count: number, reason: string | undefined): Evidence => ({
  ...(count > 0 && { executors: measured('Executors that were lost', count, 'count') }),
  ...(reason && { reason: quoted('Reason that the cluster gave', shorten(reason.trim(), MOST_QUOTED)) }),
});

/** What the loss of executors, or of their shuffle files, did to the tasks of these stages. */
export function evidenceOfLosses(stages: readonly StageAttempt[]): Evidence {
  const lost = stages.flatMap(({ times }) => times?.lost ?? []);
  const countOf = (wanted: LossReason): number => lost.filter(({ reason }) => reason === wanted).length;
  const [fetches, tasks] = [countOf('fetch-failed'), countOf('executor-lost')];
  return {
    ...(fetches > 0 && { fetchFailures: measured('Fetch failures', fetches, 'count') }),
    ...(tasks > 0 && { lostTasks: measured('Tasks lost with an executor', tasks, 'count') }),
  };
}
