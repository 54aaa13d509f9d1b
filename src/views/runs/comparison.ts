/** Two runs side by side. It reads no task rows, so it stays whole after retention has removed them. */
import { gateVerdict, ledgerChange, stopsShort } from '../../analyzers/compare/gate.js';
import type { StoredRun } from '../../history/scope.js';
import type { Gate } from '../../model/comparison.js';
import { worstOfEachProblem } from '../../model/findings/finding.js';
import type { RunComparison } from '../schemas/comparison.js';
import { pairProblems, pairRuns } from '../side-by-side/pairs.js';
import { readRunSummary } from './summary.js';

export function readRunComparison(first: StoredRun, second: StoredRun, gate?: Gate): RunComparison {
  const [before, after] = [readRunSummary(first), readRunSummary(second)];
  const paired = pairRuns(first, second);
  const { pairs, settings } = paired;
  // Facts are read one pair at a time, so that a run of thousands of queries never has all its plans in memory.
  const queries = pairs.map(paired.compare);
  const last = queries[pairs.findIndex((pair) => pair.before === paired.before.at(-1))];
  return {
    verdict: gate ? gateVerdict({ before, after, stopsShort: stopsShort(queries, last) }, gate) : null,
    before,
    after,
    ledger: before.ledger && after.ledger && ledgerChange(before.ledger, after.ledger),
    settings,
    queries,
    findings: pairProblems(
      worstOfEachProblem(before.findings),
      worstOfEachProblem(after.findings),
      before.job === after.job,
    ),
  };
}
