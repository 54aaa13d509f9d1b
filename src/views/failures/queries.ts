/** Groups the queries and Spark jobs that failed or were cancelled. */
import { plural } from '../../base/format.js';
import { groupBy } from '../../base/statistics.js';
import { nameOfScope, type StoredRun } from '../../history/scope.js';
import type { Setback } from '../../model/facts/setbacks.js';
import type { RunOutcome } from '../../model/facts/status.js';
import { callSiteOf } from '../../model/findings/origin.js';
import type { QueryGroup } from '../schemas/failures.js';
import { nameOfError, quote, quoteBriefly } from './errors.js';

/** These two limits keep a report small even if every query fails in a way of its own. */
const GROUPS_QUOTED_WHOLE = 50;
const MOST_GROUPS = 500;

const FATES: readonly QueryGroup['fate'][] = ['last', 'survived', 'cancelled'];

interface FailedScope {
  readonly scope: number;
  readonly ended: number;
}

interface Row {
  readonly scope: number;
  readonly kind: Setback['kind'];
  readonly error: string;
  readonly survived: number;
  readonly description: string | null;
  readonly userFrame: string | null;
  readonly jobSite: string | null;
  readonly jobFrame: string | null;
}

type Named = Pick<Row, 'scope' | 'error'> & Pick<QueryGroup, 'fate' | 'title' | 'callSite'>;

/** The latest first. It reads none of their errors. */
export function listFailedScopes({ store, run }: StoredRun): FailedScope[] {
  return store.many<FailedScope>(
    `SELECT scope, max(ended) AS ended FROM sw_setbacks WHERE run = ? AND error NOT NULL
     GROUP BY scope ORDER BY 2 DESC, 1 DESC`,
    run,
  );
}

/** @param scopes A part of `listFailedScopes`, in its order. */
export function groupQueries(
  stored: StoredRun,
  scopes: readonly FailedScope[],
  outcome: RunOutcome,
): QueryGroup[] {
  const named = readRows(stored, scopes).map((row) => nameOf(row, outcome));
  const groups = [
    ...groupBy(named, ({ fate, title, callSite }) => `${fate} ${title} ${callSite}`).values(),
  ].sort((a, b) => FATES.indexOf(a[0].fate) - FATES.indexOf(b[0].fate) || b.length - a.length);
  const listed = groups.slice(0, MOST_GROUPS).map((members, rank): QueryGroup => {
    const [{ fate, title, callSite, error }] = members;
    return {
      fate,
      title,
      callSite,
      error: rank < GROUPS_QUOTED_WHOLE ? quote(error) : quoteBriefly(error),
      queries: idsOf(members),
    };
  });
  const rest = [...groupBy(groups.slice(MOST_GROUPS), ([{ fate }]) => fate)].map(
    ([fate, rare]): QueryGroup => {
      const title = plural(rare.length, 'rarer error or call site', 'rarer errors or call sites');
      return { fate, title, callSite: null, error: null, queries: idsOf(rare.flat()) };
    },
  );
  return [...listed, ...rest];
}

function readRows({ store, run }: StoredRun, scopes: readonly FailedScope[]): Row[] {
  const [latest, earliest] = [scopes[0], scopes.at(-1)];
  if (!latest || !earliest) return [];
  const ofJob = (column: string): string =>
    `(SELECT ${column} FROM sw_jobs INDEXED BY sw_jobs_by_scope WHERE run = s.run AND scope = s.scope)`;
  // A query without an end has a row for each failed job. A failure among them outranks a cancellation.
  const rows = store.many<Row>(
    `SELECT scope, kind, s.error, survived, substr(q.description, 1, 1300) AS description, q.user_frame AS userFrame,
       ${ofJob('call_site')} AS jobSite, ${ofJob('user_frame')} AS jobFrame
     FROM sw_setbacks s LEFT JOIN sw_queries q ON q.run = s.run AND q.query_id = s.scope
     WHERE s.run = ? AND s.error NOT NULL AND ended BETWEEN ? AND ?`,
    ...[run, earliest.ended, latest.ended],
  );
  const byScope = groupBy(rows, ({ scope }) => scope);
  return scopes.flatMap(({ scope }) => {
    const own = byScope.get(scope);
    return own?.find(({ kind }) => kind === 'failed') ?? own?.[0] ?? [];
  });
}

function nameOf(row: Row, outcome: RunOutcome): Named {
  const { scope, kind, error } = row;
  const startedAt =
    callSiteOf({
      query: { description: row.description, userFrame: row.userFrame ?? undefined },
      jobs: [{ callSite: row.jobSite ?? undefined, userFrame: row.jobFrame ?? undefined }],
    }) ?? null;
  if (kind !== 'failed') {
    const title = kind === 'shut-down' ? 'Cancelled by the shut-down' : 'Cancelled';
    return { scope, error, fate: 'cancelled', title, callSite: startedAt };
  }
  const { title, callSite } = nameOfError(error);
  // A stream that was started again may run nothing more, and its run still succeeds.
  const fate = row.survived || outcome === 'succeeded' ? 'survived' : 'last';
  return { scope, error, fate, title, callSite: callSite ?? startedAt };
}

/** Queries before Spark jobs, whose scopes count down from -1. */
const idsOf = (members: readonly Named[]): string[] =>
  members
    .map(({ scope }) => scope)
    .sort((a, b) => Number(a < 0) - Number(b < 0) || Math.abs(a) - Math.abs(b))
    .map(nameOfScope);
