/** What a job's page shows: a stretch of its runs, and the problems that they had. */
import { groupBy } from '../../base/statistics.js';
import { UserError } from '../../base/user-error.js';
import type { Store } from '../../history/store.js';
import { readRunLine, totalWaste, type Headline, type RunLine } from '../runs/line.js';

/** With the severity of its latest run, and the waste of all. */
export interface JobProblem extends Headline {
  readonly runs: number;
  readonly latestRunId: string;
  readonly latestStartedAt: string | null;
}

export interface JobPage {
  readonly job: string;
  readonly owner: string | null;
  /** From 1. */
  readonly page: number;
  /** Newest first. */
  readonly runs: { readonly count: number; readonly shown: readonly RunLine[] };
  /** Of the runs shown, costliest first. */
  readonly problems: { readonly count: number; readonly shown: readonly JobProblem[] };
}

export const RUNS_PER_PAGE = 60;
const MOST_PROBLEMS = 20;

export function readJobPage(store: Store, job: string, page: number): JobPage {
  const heading = store.get<{ owner: string | null; count: number }>(
    `SELECT owner, (SELECT count(*) FROM sw_runs WHERE job = r.job) AS count
     FROM sw_runs r WHERE job = ? ORDER BY started_at DESC LIMIT 1`,
    job,
  );
  if (!heading) throw new UserError(`The history has no job ${job}.`);
  const runs = store
    .all<{ run: number }>(
      'SELECT run FROM sw_runs WHERE job = ? ORDER BY started_at DESC, run DESC LIMIT ? OFFSET ?',
      job,
      RUNS_PER_PAGE,
      (page - 1) * RUNS_PER_PAGE,
    )
    .map(({ run }) => readRunLine({ store, run }));
  if (runs.length === 0) throw new UserError(`The runs of ${job} end before page ${page}.`);
  const problems = problemsAcross(runs);
  return {
    job,
    owner: heading.owner,
    page,
    runs: { count: heading.count, shown: runs },
    problems: { count: problems.length, shown: problems.slice(0, MOST_PROBLEMS) },
  };
}

function problemsAcross(newestFirst: readonly RunLine[]): JobProblem[] {
  const sightings = newestFirst.flatMap(({ findings, runId, startedAt }) =>
    findings.map((finding) => ({ ...finding, latestRunId: runId, latestStartedAt: startedAt })),
  );
  return [...groupBy(sightings, (sighting) => sighting.fingerprint).values()]
    .map((alike) => ({ ...alike[0], ...totalWaste(alike), runs: alike.length }))
    .sort((a, b) => b.wastedCoreMs - a.wastedCoreMs || b.wastedWallMs - a.wastedWallMs);
}
