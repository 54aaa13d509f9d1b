/** What ended a run. The rule makes findings of it, and the pages show it whether the rule is on or not. */
import { plural } from '../../../base/format.js';
import type { ApplicationFacts } from '../../../model/facts/application-facts.js';
import type { QueryFacts } from '../../../model/facts/query-facts.js';
import type { DeadStream, EndingKind, Setback } from '../../../model/facts/setbacks.js';
import { deathOf, EXIT_CODES, isSymptom } from '../../../spark/events/failures.js';
import { placeOf, WHOLE_APPLICATION } from '../../findings/place.js';
import { isMicroBatch } from '../../query/aqe-state.js';
import { deathReasonsOf, deepestOf, failureOf, originOf, troublesOf } from '../../query/failure.js';
import type { Diagnosis } from '../../rule.js';
import { diedExecutorsOf } from '../tasks/losses.js';
import { CAUSE_OF, type Cause } from './causes.js';
import { againstDeath, DEATHS } from './deaths.js';
import { diagnoseError, diagnoseErrorOf } from './errors.js';
import { evidenceOfDeaths } from './evidence.js';
import { diagnoseTunable } from './tunable.js';

export interface Ending {
  readonly kind: EndingKind;
  readonly diagnosis: Omit<Diagnosis<Cause>, 'impact'>;
  /** The query, or the job outside SQL, in which the run ended. */
  readonly query?: QueryFacts;
  /** The text of the first cause: an error, or the cluster's reason for losing an executor. It can quote the job's data. */
  readonly error?: string;
  /** A finding about the query already says this. */
  readonly isQuerysOwn?: boolean;
}

const DRIVERS_LOG = "Look at the end of the driver's log.";

/** One for each stream that died, or else at most one. It reads only the queries in which the run ended. */
export function endingsOf(run: ApplicationFacts): Ending[] {
  // A stream that has died is a failure even while its application lives on.
  const streams = run.setbacks.deadStreams();
  if (streams.length > 0) return streams.map(deadStream);
  const outcome = run.outcome();
  if (outcome === 'failed') return [failedRun(run)];
  return outcome === 'unknown' ? unfinishedRun(run) : [];
}

function failedRun(run: ApplicationFacts): Ending {
  const setbacks = run.setbacks.last().filter(({ kind }) => kind !== 'unfinished');
  const setback = setbacks.find(hasFatalFinding) ?? setbacks[0];
  if (!setback) return badExit(run);
  const query = setback.facts();
  if (setback.kind === 'failed' || hasFatalFinding(setback)) return errorIn(setback, subjectOf(query));
  // A stream has no other way to end than to be stopped.
  return setback.kind === 'shut-down' && !isMicroBatch(query) ? shutDown(query) : cancelled(query);
}

const hasFatalFinding = ({ facts }: Setback): boolean =>
  !facts().survived && failureOf(facts()) !== undefined;

export const subjectOf = ({ id }: QueryFacts): string => (id === null ? 'A Spark job' : 'The query');

/** The query may have a finding of its own, which is no longer critical. Both then have one fingerprint. */
function errorIn(setback: Setback, subject: string): Ending {
  const query = originOf(setback.facts());
  const failure = failureOf(query);
  if (!failure) {
    const diagnosis = diagnoseErrorOf(setback, subject);
    return { kind: 'error', diagnosis, query: setback.facts(), error: setback.error ?? undefined };
  }
  const diagnosis = { ...diagnoseTunable(query, failure), query: query.id ?? undefined };
  return { kind: 'error', diagnosis, query, error: failure.message, isQuerysOwn: hasFatalFinding(setback) };
}

function deadStream({ error, batch }: DeadStream): Ending {
  const ending = batch ? errorIn(batch, 'A stream') : { diagnosis: diagnoseError(error, 'A stream'), error };
  return { ...ending, kind: 'dead-stream' };
}

/** No stage is at fault, and what other rules found in one may be why someone stopped the application. */
function stopped(query: QueryFacts): Pick<Diagnosis, 'query' | 'stage' | 'place' | 'evidence'> {
  const place = placeOf(query, query.stages.at(-1), undefined);
  return { query: query.id ?? undefined, stage: null, place, evidence: {} };
}

function cancelled(query: QueryFacts): Ending {
  return {
    kind: 'cancelled',
    query,
    diagnosis: {
      ...stopped(query),
      cause: 'cancelled',
      summary: 'The last work of the run was cancelled, by a person, a time limit or the program itself.',
      remedy: {
        text: "If nobody meant to cancel it, look for a time limit in the job's scheduler or its code.",
      },
    },
  };
}

const shutDown = (query: QueryFacts): Ending => ({ kind: 'shut-down', query, ...causeOfShutDown(query) });

function causeOfShutDown(query: QueryFacts): Pick<Ending, 'diagnosis' | 'error'> {
  const lead = 'The query was cancelled because the SparkContext was shut down';
  const common = stopped(query);
  const root = deepestOf(troublesOf(query));
  if (root && !isSymptom(root.kind)) {
    const diagnosis = diagnoseTunable(query, { ...root, inBroadcast: false });
    const summary = `${diagnosis.summary} Then the SparkContext was shut down.`;
    return { diagnosis: { ...diagnosis, query: common.query, summary }, error: root.message };
  }
  const deaths = deathReasonsOf(query);
  if (deaths.length === 0) {
    const summary = `${lead}. The event log does not say why.`;
    const text = `${DRIVERS_LOG} Usually someone or a time limit killed the application, the driver ran out of memory, or the program called spark.stop() while another thread was still working.`;
    return { diagnosis: { ...common, cause: 'unknown', summary, remedy: { text } } };
  }
  return {
    error: deaths.at(-1),
    diagnosis: {
      ...common,
      cause: 'executor-lost',
      summary: `${lead}, after ${plural(deaths.length, 'executor')} had been lost.`,
      evidence: evidenceOfDeaths(deaths.length, deaths.at(-1)),
      remedy: {
        text: "Look at the end of the driver's log and of the lost executors' logs. Either the cluster was stopped under the application, or so many executors died that it gave up.",
      },
    },
  };
}

/** The driver failed outside any query. All that shows it is an exit code, or the application's next attempt. */
const badExit = (run: ApplicationFacts): Ending => ({ kind: 'exit', ...causeOfExit(run) });

function causeOfExit(run: ApplicationFacts): Pick<Ending, 'diagnosis' | 'error'> {
  const lead = run.exitCode
    ? `The application exited with code ${run.exitCode}`
    : 'The cluster started the application again';
  const common = { stage: null, place: WHOLE_APPLICATION, identity: ['exit'], evidence: {} };
  if (run.exitCode === EXIT_CODES.outOfMemory) {
    const summary = `${lead}, which means that the driver ran out of memory.`;
    const text = 'Collect less data to the driver. Raise spark.driver.memory only after that.';
    return { diagnosis: { ...common, cause: 'out-of-memory', summary, remedy: { text } } };
  }
  const reasons = diedExecutorsOf(run).map(({ removedReason = '' }) => removedReason);
  if (run.exitCode === EXIT_CODES.tooManyExecutorFailures && reasons.length > 0) {
    const death = deathOf(reasons.at(-1) ?? '');
    return {
      error: reasons.at(-1),
      diagnosis: {
        ...common,
        cause: CAUSE_OF[death],
        summary: `${lead} after too many executors had failed: ${DEATHS[death]}.`,
        evidence: evidenceOfDeaths(reasons.length, reasons.at(-1)),
        remedy: againstDeath(run.settings, death),
      },
    };
  }
  // Many programs catch an error, record it in a table, and only then exit.
  const earlier = run.setbacks.survived();
  const hint = earlier && diagnoseErrorOf(earlier, 'Earlier, a query that it went on from');
  return {
    diagnosis: {
      ...common,
      cause: 'unknown',
      summary: `${lead}, so its driver failed outside any query or was lost. ${hint?.summary ?? 'The event log does not say why.'}`,
      evidence: hint?.evidence ?? {},
      remedy: { text: DRIVERS_LOG },
    },
  };
}

/** A log that was copied too early looks the same as a driver that died, so it must have ended or gone silent. */
function unfinishedRun(run: ApplicationFacts): Ending[] {
  const [setback] = run.ended || run.setbacks.wentSilent() ? run.setbacks.last() : [];
  if (!setback) return [];
  const query = setback.facts();
  const diagnosis: Ending['diagnosis'] = {
    ...stopped(query),
    cause: 'unknown',
    identity: ['unfinished'],
    summary: `The application ${run.ended ? 'ended' : 'went silent'} in the middle of ${query.id === null ? 'a job' : 'a query'}. Either its driver was killed, or its last events were lost.`,
    remedy: { text: `${DRIVERS_LOG} If it just stops, ask the cluster why the driver's container ended.` },
  };
  return [{ kind: 'unfinished', query, diagnosis }];
}
