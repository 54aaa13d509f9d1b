/** An alert is resolved only on evidence: a later, complete run in which the same query succeeded and was checked. */
import { groupBy, maxBy } from '../../base/statistics.js';
import { queryOutlines, type QueryOutcome, type QueryOutline } from '../../history/runs/query-outlines.js';
import { pairQueries } from '../../model/same-query.js';
import type { Alert, SentAlert } from '../alert.js';
import { reportKey, type FollowUp, type QueryFigures } from '../notification.js';
import { addFollowUps, enqueue } from './enqueue.js';
import type { Context } from './stage.js';

/** A smaller difference between two runs is noise. */
const CLEARLY_FASTER = 1.2;

/** A query that had a problem, and the same query in the later run if it has one. */
interface QueryPair {
  readonly before: QueryOutline;
  readonly after: QueryOutline | null;
}

type Outcomes = Readonly<Record<'before' | 'after', QueryOutcome>>;

/** Closes the job's open alerts whose problems are gone in this run. `alerts` are all of this run's. */
export function resolveAlerts(
  alerts: readonly Alert[],
  context: Context,
  isChecked: (rule: string) => boolean,
): void {
  const { store, run, decisions, now } = context;
  const present = new Set(alerts.map(({ problem }) => problem.fingerprint));
  const pairsByRun = new Map<number, ReturnType<typeof pairsByFingerprint>>();
  const followUps: { alert: SentAlert; followUp: FollowUp }[] = [];
  let queries: QueryOutline[] | undefined;

  for (const alert of decisions.openAlertsOf(run.job)) {
    if (present.has(alert.fingerprint) || !isChecked(alert.rule)) continue;
    const { lastRun, lastStartedAt } = decisions.repeatsOf(alert);
    if (lastStartedAt >= run.startedAt) continue;
    queries ??= queryOutlines({ store, run: run.run });
    const pairs =
      pairsByRun.get(lastRun) ?? pairsByFingerprint(queryOutlines({ store, run: lastRun }), queries);
    pairsByRun.set(lastRun, pairs);
    const fixed = longestIfAllFixed(alert.rule, pairs.get(alert.fingerprint) ?? []);
    if (!fixed) continue;

    decisions.mark(alert, 'closed', now);
    // A regression also ends when the slow time has become normal for the job. Then nothing was fixed.
    const kind = alert.rule === 'regression' && !isFaster(fixed) ? 'new-normal' : 'resolved';
    followUps.push({ alert, followUp: { kind, runStartedAt: run.startedAt } });
    if (kind === 'resolved') queueResolution(alert, fixed, context);
  }
  addFollowUps(context, followUps, now);
}

function queueResolution({ runId, rule, fingerprint }: SentAlert, fixed: Outcomes, context: Context): void {
  const { run, now } = context;
  enqueue(
    context,
    {
      kind: 'resolved',
      key: `resolved-${run.runId}-${fingerprint}`,
      subject: { job: run.job, rule, fingerprint },
      run,
      before: figuresOf(fixed.before),
      after: figuresOf(fixed.after),
    },
    { now, run: run.run, replyTo: reportKey(runId) },
  );
}

function figuresOf({ ms, coreMs, tasks, largestTaskBytes, inputRecords }: QueryOutcome): QueryFigures {
  return { ms, coreMs, tasks, largestTaskBytes, inputRecords };
}

function isFaster({ before, after }: Outcomes): boolean {
  return after.ms * CLEARLY_FASTER < before.ms || after.coreMs * CLEARLY_FASTER < before.coreMs;
}

function pairsByFingerprint(
  earlier: readonly QueryOutline[],
  later: readonly QueryOutline[],
): Map<string, QueryPair[]> {
  const pairs = pairQueries(earlier, later).flatMap(({ before, after }) =>
    before ? before.fingerprints.map((fingerprint) => ({ fingerprint, before, after })) : [],
  );
  return groupBy(pairs, ({ fingerprint }) => fingerprint);
}

/** The longest of the queries that had the problem. Undefined unless each ran again, succeeded and was checked. */
function longestIfAllFixed(rule: string, pairs: readonly QueryPair[]): Outcomes | undefined {
  const fixed = pairs.flatMap(({ before, after }) =>
    after?.outcome().succeeded && !after.uncheckedRules.includes(rule)
      ? { before: before.outcome(), after: after.outcome() }
      : [],
  );
  return fixed.length === pairs.length ? maxBy(fixed, ({ before }) => before.ms) : undefined;
}
