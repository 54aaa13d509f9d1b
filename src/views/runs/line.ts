import { talliesOf } from '../../history/runs/problems.js';
import type { StoredRun } from '../../history/scope.js';
import { worstFirst } from '../../model/finding.js';
import type { Waste } from '../schemas/common.js';
import type { Headline } from '../schemas/finding.js';
import type { RunLine } from '../schemas/run.js';
import { totalWaste } from '../waste.js';
import { readRunHeading } from './heading.js';

export function readRunLine(stored: StoredRun): RunLine {
  const { runId, appId, job, startedAt, durationMs, complete, unchecked } = readRunHeading(stored);
  const findings = readHeadlines(stored);
  return { runId, appId, job, startedAt, durationMs, complete, unchecked, ...wasteOfRun(findings), findings };
}

/** A regression mostly measures the same lost time as the run's other findings, so only the larger of the two counts. */
export function wasteOfRun(findings: readonly Headline[]): Waste {
  const slower = totalWaste(findings.filter(({ rule }) => rule === 'regression'));
  const others = totalWaste(findings.filter(({ rule }) => rule !== 'regression'));
  return {
    wastedCoreMs: Math.max(slower.wastedCoreMs, others.wastedCoreMs),
    wastedWallMs: Math.max(slower.wastedWallMs, others.wastedWallMs),
  };
}

export function readHeadlines(stored: StoredRun): Headline[] {
  return talliesOf(stored)
    .sort(worstFirst)
    .map(({ fingerprint, rule, cause, severity, cost }) => ({
      fingerprint,
      rule,
      cause,
      severity,
      wastedCoreMs: cost?.coreMs ?? 0,
      wastedWallMs: cost?.wallMs ?? 0,
    }));
}
