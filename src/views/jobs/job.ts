/** What a job's page shows: one page of its runs, the problems that they had, and the job's fixes. */
import { groupBy } from '../../base/statistics.js';
import { UserError } from '../../base/user-error.js';
import { readLedger } from '../../history/ledger/ledgers.js';
import { storedPriceList } from '../../history/money/rates.js';
import type { StoredRun } from '../../history/scope.js';
import type { Store } from '../../history/store.js';
import { totalWaste } from '../../model/findings/cost.js';
import { totalAmount } from '../../model/money.js';
import { isoTime } from '../iso-time.js';
import { RUNS_PER_PAGE, shortList } from '../paging.js';
import { readRunLine } from '../runs/line.js';
import { readPreviousRun } from '../runs/previous-run.js';
import { readFixesOfJob } from '../savings/savings.js';
import type { JobPage, JobProblem, JobRun } from '../schemas/pages/jobs.js';
import type { RunLine } from '../schemas/run.js';
import type { FixLine } from '../schemas/savings.js';

const MAX_PROBLEMS = 20;
const MAX_FIXES = 20;

export function readJobPage(store: Store, job: string, page: number): JobPage {
  const newest = store.get<{ runId: string; startedAt: number | null; owner: string | null; count: number }>(
    `SELECT run_id AS runId, started_at AS startedAt, owner, (SELECT count(*) FROM sw_runs WHERE job = @job) AS count
     FROM sw_runs WHERE job = @job ORDER BY started_at DESC, run DESC LIMIT 1`,
    { job },
  );
  if (!newest) throw new UserError(`The history has no job ${job}.`);
  const runs = store
    .all<{ run: number }>(
      'SELECT run FROM sw_runs WHERE job = ? ORDER BY started_at DESC, run DESC LIMIT ? OFFSET ?',
      job,
      RUNS_PER_PAGE,
      (page - 1) * RUNS_PER_PAGE,
    )
    .map(({ run }) => readJobRun({ store, run }));
  if (runs.length === 0) throw new UserError(`The job ${job} has too few runs for a page ${page}.`);
  const currency = storedPriceList(store)?.currency ?? null;
  return {
    job,
    owner: newest.owner,
    page,
    runs: { count: newest.count, shown: runs },
    latest: { runId: newest.runId, startedAt: isoTime(newest.startedAt) },
    problems: shortList(problemsAcross(runs, currency), MAX_PROBLEMS),
    currency,
    fixes: readFixes(store, job, runs),
  };
}

function readJobRun(stored: StoredRun): JobRun {
  return {
    ...readRunLine(stored),
    ledger: readLedger(stored).ledger,
    previousRunId: readPreviousRun(stored),
  };
}

/** The fixes that the trend marks come first, so that the limit leaves out those of other pages. */
function readFixes(store: Store, job: string, runs: readonly JobRun[]): JobPage['fixes'] {
  const starts = new Set(runs.map(({ startedAt }) => startedAt));
  const isMarked = ({ fixedAt, problems }: FixLine): boolean =>
    [fixedAt, ...problems.map(({ cameBackAt }) => cameBackAt)].some((at) => at !== null && starts.has(at));
  const isStored = (runId: string): boolean =>
    store.get('SELECT 1 FROM sw_runs WHERE run_id = ?', runId) !== undefined;
  const fixes = readFixesOfJob(store, job)
    .toSorted((a, b) => Number(isMarked(b)) - Number(isMarked(a)))
    .map((fix) => ({ ...fix, hasBothRuns: [fix.beforeRunId, fix.fixedRunId].every(isStored) }));
  return shortList(fixes, MAX_FIXES);
}

/** While the currency changes, some runs still have a price in the old one. They count as having none. */
function problemsAcross(newestFirst: readonly RunLine[], currency: string | null): JobProblem[] {
  const occurrences = newestFirst.flatMap(({ findings, runId, startedAt, price }) =>
    findings.map((finding) => ({
      ...finding,
      wastedMoney: price?.currency === currency ? finding.wastedMoney : null,
      latestRunId: runId,
      latestStartedAt: startedAt,
    })),
  );
  return [...groupBy(occurrences, ({ fingerprint }) => fingerprint).values()]
    .map((repeats) => ({
      ...repeats[0],
      ...totalWaste(repeats),
      wastedMoney: totalAmount(repeats.map(({ wastedMoney }) => wastedMoney)),
      runs: repeats.length,
    }))
    .sort((a, b) => b.wastedCoreMs - a.wastedCoreMs || b.wastedWallMs - a.wastedWallMs);
}
