/** Brings a job's results from disk into memory, for the callers that need all their rows at once. */
import { UserError } from '../base/user-error.js';
import { RowBudget } from '../engine/index.js';
import type { JobOutcome, JobResult, KeptRows, Row } from './engine.js';

/** `verify` holds the results of several runs, and copies them to compare them. */
const SHARE_OF_HEAP = 1 / 16;

export function budgetOfJob(): RowBudget {
  return new RowBudget(
    SHARE_OF_HEAP,
    (budget) =>
      new UserError(
        `The job's results are too large to hold: the limit is ${budget}, a sixteenth of Node's heap. ` +
          'Have the job write its rows with INSERT OVERWRITE DIRECTORY, or raise --max-old-space-size in NODE_OPTIONS.',
      ),
  );
}

/** The results' files are removed, whether or not they fit. */
export async function holdResults(outcome: JobOutcome<KeptRows>, budget: RowBudget): Promise<JobOutcome> {
  const kept = outcome.results.filter((result) => 'pieces' in result);
  try {
    budget.expect(kept.reduce((rows, { rowCount }) => rows + rowCount, 0));
    const results: JobResult[] = [];
    for (const result of outcome.results)
      results.push('error' in result ? result : await hold(result, budget));
    return { ...outcome, results };
  } finally {
    for (const result of kept) result.release();
  }
}

async function hold({ columns, types, plan, pieces }: KeptRows, budget: RowBudget): Promise<JobResult> {
  const rows: Row[] = [];
  for await (const piece of pieces()) {
    budget.spend(piece);
    for (const row of piece) rows.push(row);
  }
  return { columns, types, rows, plan };
}
