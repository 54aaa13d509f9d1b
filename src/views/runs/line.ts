import { talliesOf } from '../../history/runs/problems.js';
import type { StoredRun } from '../../history/scope.js';
import { wasteOfProblem, wasteOfRun, type Tally } from '../../model/cost.js';
import type { Headline } from '../schemas/finding.js';
import type { RunLine } from '../schemas/run.js';
import { readRunHeading } from './heading.js';

export function readRunLine(stored: StoredRun): RunLine {
  const { runId, appId, job, startedAt, durationMs, complete, unchecked } = readRunHeading(stored);
  const tallies = talliesOf(stored);
  const findings = tallies.map(headlineOf);
  return { runId, appId, job, startedAt, durationMs, complete, unchecked, ...wasteOfRun(tallies), findings };
}

export function readHeadlines(stored: StoredRun): Headline[] {
  return talliesOf(stored).map(headlineOf);
}

function headlineOf(tally: Tally): Headline {
  const { fingerprint, rule, cause, severity } = tally;
  return { fingerprint, rule, cause, severity, ...wasteOfProblem(tally) };
}
