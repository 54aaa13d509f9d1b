/** Says "resolved" only on evidence: a later, complete run in which the same query succeeded and was checked. */
import type { Incident } from '../store/decisions.js';
import { queryOutlines, type QueryOutline } from '../../history/runs/query-outlines.js';
import { formatBytes, formatCount, formatMs } from '../../base/format.js';
import { groupBy, maxBy } from '../../base/statistics.js';
import { formatTime } from '../../base/time-spans.js';
import type { Review } from './review.js';
import type { Desk } from './desk.js';

const FIGURES = [
  ['Query time', 'ms', formatMs],
  ['Core time', 'coreMs', formatMs],
  ['Tasks', 'tasks', formatCount],
  ['Largest task', 'largestTaskBytes', formatBytes],
  ['Rows read', 'inputRecords', formatCount],
] as const;

/** Runs differ by less than this for no lasting reason. */
const NOTABLY_QUICKER = 1.2;

const isQuicker = (after: QueryOutline, before: QueryOutline): boolean =>
  after.ms * NOTABLY_QUICKER < before.ms || after.coreMs * NOTABLY_QUICKER < before.coreMs;

export function resolveIncidents(desk: Desk, review: Review, isChecked: (rule: string) => boolean): void {
  const { rows, run, cases, now } = review;
  const present = new Set(cases.map(({ problem }) => problem.fingerprint));
  const compared = new Map<number, Map<string, Struck[]>>();
  let queries: QueryOutline[] | undefined;

  for (const incident of desk.decisions.incidentsOf(run.job)) {
    if (present.has(incident.fingerprint) || !isChecked(incident.rule)) continue;
    const { lastRun, lastStartedAt } = desk.decisions.sightingsOf(incident);
    if (lastStartedAt >= run.startedAt) continue;
    queries ??= queryOutlines(rows);
    const struck = compared.get(lastRun) ?? struckBy(queryOutlines({ ...rows, run: lastRun }), queries);
    compared.set(lastRun, struck);
    const cure = cureOf(incident, struck.get(incident.fingerprint) ?? []);
    if (!cure) continue;

    desk.decisions.mark(incident, 'closed', now);
    const when = formatTime(run.startedAt);
    // A regression also ends when the slow time has become the job's norm, and nobody has cured anything.
    if (incident.rule === 'regression' && !isQuicker(cure.after, cure.before)) {
      const sequel = `No longer reported: the run of ${when} is about as slow, but that is now within the job's norm.`;
      desk.annotate(incident, sequel, now);
      continue;
    }
    desk.annotate(incident, `Resolved: the run of ${when} is clean.`, now);
    desk.reply(
      incident,
      run.run,
      {
        kind: 'resolved',
        key: `resolved-${run.runId}-${incident.fingerprint}`,
        mentions: [],
        subject: { job: run.job, rule: incident.rule, fingerprint: incident.fingerprint },
        title: `${incident.rule} is resolved in ${run.job}`,
        lines: [
          `The same query ran without it at ${when}, in run ${run.runId}. Before and after:`,
          ...FIGURES.map(
            ([label, key, format]) => `${label}: ${format(cure.before[key])} → ${format(cure.after[key])}`,
          ),
        ],
      },
      now,
    );
  }
}

/** A query that had a problem, and what has become of it. */
interface Struck {
  readonly before: QueryOutline;
  readonly after: QueryOutline | undefined;
}

/** By the problem's fingerprint. */
function struckBy(earlier: readonly QueryOutline[], later: readonly QueryOutline[]): Map<string, Struck[]> {
  const counterparts = counterpartsOf(earlier, later);
  const struck = earlier.flatMap((before) =>
    before.fingerprints.map((fingerprint) => ({ fingerprint, before, after: counterparts.get(before) })),
  );
  return groupBy(struck, ({ fingerprint }) => fingerprint);
}

/** The longest of the queries that had the problem, before and after. Undefined unless all of them are now clean. */
function cureOf(
  { rule }: Incident,
  struck: readonly Struck[],
): { before: QueryOutline; after: QueryOutline } | undefined {
  const cures = struck.flatMap(({ before, after }) =>
    after?.succeeded && !after.uncheckedRules.includes(rule) ? { before, after } : [],
  );
  return cures.length === struck.length ? maxBy(cures, ({ before }) => before.ms) : undefined;
}

/**
 * For each query, the later one on the same tables with the same label. A rewrite changes the label, so failing
 * that it is the one in the same position, provided that the run has as many queries on those tables as before.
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
      // One that the earlier run had as well is no rewrite of this one.
      const rewrite = successor && !labels.has(successor.label) ? successor : undefined;
      const counterpart = waiting.get(query.label)?.pop() ?? rewrite;
      if (counterpart) counterparts.set(query, counterpart);
    }
  }
  return counterparts;
}
