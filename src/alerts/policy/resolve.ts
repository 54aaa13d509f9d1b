/** An alert is resolved only on evidence: a later, complete run in which the same query succeeded and was checked. */
import { groupBy, maxBy } from '../../base/statistics.js';
import { queryOutlines, type QueryOutline } from '../../history/runs/query-outlines.js';
import type { Alert, SentAlert } from '../alert.js';
import { reportKey, type FollowUp, type QueryFigures } from '../notification.js';
import { addFollowUps, enqueue } from './enqueue.js';
import type { Context } from './stage.js';

/** A smaller difference between two runs is noise. */
const CLEARLY_FASTER = 1.2;

/** A query that had a problem, and the same query in the later run. */
interface QueryPair<After = QueryOutline> {
  readonly before: QueryOutline;
  readonly after: After;
}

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

function queueResolution({ runId, rule, fingerprint }: SentAlert, fixed: QueryPair, context: Context): void {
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

function figuresOf({ ms, coreMs, tasks, largestTaskBytes, inputRecords }: QueryOutline): QueryFigures {
  return { ms, coreMs, tasks, largestTaskBytes, inputRecords };
}

function isFaster({ before, after }: QueryPair): boolean {
  return after.ms * CLEARLY_FASTER < before.ms || after.coreMs * CLEARLY_FASTER < before.coreMs;
}

function pairsByFingerprint(
  earlier: readonly QueryOutline[],
  later: readonly QueryOutline[],
): Map<string, QueryPair<QueryOutline | undefined>[]> {
  const counterparts = counterpartsOf(earlier, later);
  const pairs = earlier.flatMap((before) =>
    before.fingerprints.map((fingerprint) => ({ fingerprint, before, after: counterparts.get(before) })),
  );
  return groupBy(pairs, ({ fingerprint }) => fingerprint);
}

/** The longest of the queries that had the problem. Undefined unless each ran again, succeeded and was checked. */
function longestIfAllFixed(
  rule: string,
  pairs: readonly QueryPair<QueryOutline | undefined>[],
): QueryPair | undefined {
  const fixed = pairs.flatMap(({ before, after }) =>
    after?.succeeded && !after.uncheckedRules.includes(rule) ? { before, after } : [],
  );
  return fixed.length === pairs.length ? maxBy(fixed, ({ before }) => before.ms) : undefined;
}

/**
 * Pairs each earlier query with the later query on the same tables that has the same label. A rewrite changes the
 * label, so the fallback is the query in the same position, if both runs have as many queries on those tables.
 */
function counterpartsOf(
  earlier: readonly QueryOutline[],
  later: readonly QueryOutline[],
): Map<QueryOutline, QueryOutline> {
  const counterparts = new Map<QueryOutline, QueryOutline>();
  const laterBySources = groupBy(later, ({ sources }) => sources);
  for (const [sources, peers] of groupBy(earlier, (query) => query.sources)) {
    const successors = laterBySources.get(sources) ?? [];
    const waiting = groupBy(successors.toReversed(), ({ label }) => label);
    const labels = new Set(peers.map(({ label }) => label));
    for (const [position, query] of peers.entries()) {
      const successor =
        sources !== '' && peers.length === successors.length ? successors[position] : undefined;
      // A query that the earlier run also had is not a rewrite of this one.
      const rewrite = successor && !labels.has(successor.label) ? successor : undefined;
      const counterpart = waiting.get(query.label)?.pop() ?? rewrite;
      if (counterpart) counterparts.set(query, counterpart);
    }
  }
  return counterparts;
}
