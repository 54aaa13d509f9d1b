/** What the page of two runs shows. Unlike `diff`, it reads plans, stages and findings only for what is on the page. */
import { ledgerChange } from '../../analyzers/compare/gate.js';
import { readLedger } from '../../history/ledger/ledgers.js';
import { readBill } from '../../history/money/bill.js';
import { readRunInput } from '../../history/runs/input.js';
import { talliesOf } from '../../history/runs/problems.js';
import type { StoredRun } from '../../history/scope.js';
import { matched } from '../../model/comparison.js';
import { shortList } from '../paging.js';
import { readRunHeading, readWarnings } from '../runs/heading.js';
import { withMoney } from '../runs/priced.js';
import type { ComparedRun, ProblemPair, QueryChoice, SideBySide } from '../schemas/pages/side-by-side.js';
import { pairProblems, pairRuns } from './pairs.js';
import { readQueryPairs } from './query-pairs.js';

const MAX_PROBLEMS = 10;
const MAX_WARNINGS = 20;

type Problem = NonNullable<ProblemPair['after']>;

export function readSideBySide(first: StoredRun, second: StoredRun, choice: QueryChoice): SideBySide {
  const paired = pairRuns(first, second);
  const [before, earlier] = readRun(first, paired.before.length);
  const [after, later] = readRun(second, paired.after.length);
  const problems = pairProblems(earlier, later, before.job === after.job);
  return {
    ...choice,
    before,
    after,
    ledger: before.ledger && after.ledger && ledgerChange(before.ledger, after.ledger),
    settings: paired.settings,
    problems: {
      new: shortList(
        problems.filter((pair) => !pair.before),
        MAX_PROBLEMS,
      ),
      gone: shortList(
        problems.filter((pair) => !pair.after),
        MAX_PROBLEMS,
      ),
      kept: shortList(matched(problems), MAX_PROBLEMS),
    },
    queries: readQueryPairs(first, second, paired, choice),
  };
}

function readRun(stored: StoredRun, queries: number): [ComparedRun, Problem[]] {
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- only alerts go by what is at stake
  const problems = talliesOf(stored).map(({ coreMsAtStake, ...tally }) => tally);
  const bill = readBill(stored);
  const run = {
    ...readRunHeading(stored),
    ledger: readLedger(stored).ledger,
    ...bill,
    ...readRunInput(stored),
    queries,
    warnings: readWarnings(stored).slice(0, MAX_WARNINGS),
  };
  return [run, withMoney(problems, bill)];
}
