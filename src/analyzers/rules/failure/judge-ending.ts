/** The findings on how a run ended, wherever a finding about one of its queries does not already say so. */
import type { StageAttempt } from '../../../model/facts/application-facts.js';
import type { QueryFacts } from '../../../model/facts/query-facts.js';
import { isBundled } from '../../../spark/settings/scheduler.js';
import { FAILURE, type Impact } from '../../findings/impact.js';
import type { RunFacts } from '../../ledger/account.js';
import { failureOf, originOf } from '../../query/failure.js';
import type { Diagnosis } from '../../rule.js';
import { isInteractive } from '../../run/pauses.js';
import type { Cause } from './causes.js';
import { endingsOf, subjectOf, type Ending } from './ending.js';
import { diagnoseErrorOf } from './errors.js';
import { evidenceOfLosses } from './evidence.js';

export function judgeEnding(run: RunFacts): Diagnosis<Cause>[] {
  const endings = endingsOf(run);
  if (endings.length === 0) return run.outcome() === 'running' ? [] : caughtError(run);
  return endings
    .filter(({ isQuerysOwn }) => !isQuerysOwn)
    .map((ending) => ({
      ...ending.diagnosis,
      impact: impactOf(run, ending),
      evidence: { ...ending.diagnosis.evidence, ...evidenceOfLosses(attemptsOf(run, ending.query)) },
    }));
}

function attemptsOf({ stageAttempts }: RunFacts, query: QueryFacts | undefined): StageAttempt[] {
  const jobs = new Set<number | undefined>(query?.jobs.map(({ id }) => id));
  return stageAttempts.filter(({ jobId }) => jobs.has(jobId));
}

function impactOf(run: RunFacts, { kind, diagnosis, query }: Ending): Impact {
  const notCritical: Impact = { kind: 'failure', severity: 'warning', touched: run.stageAttempts };
  switch (kind) {
    case 'error':
    case 'dead-stream':
      // Whoever typed a statement has seen its error.
      return !run.exitCode && !isBundled(run.settings) && isInteractive(run) ? notCritical : FAILURE;
    case 'cancelled':
      // Whatever cancelled it, a program with an exit code took that for a failure.
      return run.exitCode ? FAILURE : notCritical;
    case 'shut-down':
      return FAILURE;
    case 'exit':
      // The next attempt may well succeed.
      return diagnosis.cause === 'unknown' && run.setbacks.wasRestarted() ? notCritical : FAILURE;
    case 'unfinished':
      return { kind: 'rated', severity: 'info', touched: query?.stages ?? [] };
  }
}

/** Where Spark logs no exit code, a program that cleans up after an error and then fails also looks like this. */
function caughtError(run: RunFacts): Diagnosis<Cause>[] {
  const setback = run.setbacks.survived();
  if (!setback || isInteractive(run)) return [];
  const query = setback.facts();
  if (failureOf(originOf(query))) return [];
  const diagnosis = diagnoseErrorOf(setback, subjectOf(query));
  const summary = `${diagnosis.summary} The application went on after that.`;
  return [{ ...diagnosis, summary, impact: { kind: 'rated', severity: 'info', touched: query.stages } }];
}
