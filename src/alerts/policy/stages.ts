/** The reasons not to tell a channel of a problem. Each stage is a pure function, and the first to object decides. */
import type { RunFacts } from '../store/alert-facts.js';
import type { HoldReason, Incident } from '../store/decisions.js';
import { reaches } from '../../model/finding.js';
import { MINUTE_MS } from '../../base/time-spans.js';
import type { AlertOptions } from '../config.js';
import type { RoutedCase } from './cases.js';

export interface Situation extends RoutedCase {
  readonly run: RunFacts;
  readonly options: AlertOptions;
  /** This run's report already tells of it. */
  readonly isTold: boolean;
  /** This run already has a report in the channel, or on its way there. */
  readonly hasReport: boolean;
  /** What was decided for this run the last time. */
  readonly heldBefore: HoldReason | null | undefined;
  readonly isBackfill: boolean;
  readonly isSilenced: boolean;
  /** Another run's report told of it. */
  readonly reported: Pick<Incident, 'severity'> | undefined;
  readonly dailyCoreMs: () => number;
  readonly reportsInLastHour: () => number;
}

type Stage = (situation: Situation) => HoldReason | 'tell' | false;

const severity: Stage = ({ problem, route }) =>
  !reaches(problem.severity, route.match.severity ?? 'warning') && 'below-severity';

/** What people have read stays in the message for as long as it is true. */
const alreadyTold: Stage = ({ isTold }) => isTold && 'tell';

/** A flood ebbs and a silence expires, but that makes no news of a finished run when it is read again. */
const alreadyHeld: Stage = ({ run, hasReport, heldBefore }) =>
  run.complete && !hasReport && (heldBefore === 'flood' || heldBefore === 'silenced') && heldBefore;

const backfill: Stage = ({ isBackfill }) => isBackfill && 'backfill';

const silence: Stage = ({ isSilenced }) => isSilenced && 'silenced';

/** A problem that has grown more severe is news again. */
const repeat: Stage = ({ problem, reported }) =>
  reported !== undefined && reaches(reported.severity, problem.severity) && 'repeat';

/** Failures are critical. Whoever runs a job locally is trying it out on little data, and wants to hear. */
const costFloor: Stage = ({ problem, coreMsAtStake, run, route, options, dailyCoreMs }) => {
  if (run.local || problem.severity === 'critical') return false;
  const floor = (route.floorCoreMinutes ?? options.floorCoreMinutes) * MINUTE_MS;
  return coreMsAtStake < floor && dailyCoreMs() < floor && 'below-cost-floor';
};

const flood: Stage = ({ hasReport, reportsInLastHour, options }) =>
  !hasReport && reportsInLastHour() >= options.maxReportsPerHour && 'flood';

const STAGES = [severity, alreadyTold, alreadyHeld, backfill, silence, repeat, costFloor, flood];

/** Null if the channel is to be told. */
export function reasonToHold(situation: Situation): HoldReason | null {
  for (const stage of STAGES) {
    const ruling = stage(situation);
    if (ruling) return ruling === 'tell' ? null : ruling;
  }
  return null;
}
