import { dailyCoreMs, type RunFacts } from '../store/alert-facts.js';
import type { Decision, DigestKind, HoldReason, Incident } from '../store/decisions.js';
import { Silences } from '../store/silences.js';
import { reaches } from '../../model/finding.js';
import { HOUR_MS } from '../../base/time-spans.js';
import type { RoutedCase } from './cases.js';
import { composeReport } from './compose.js';
import { reportKey, type Desk } from './desk.js';
import { countRepeat } from './repeats.js';
import type { Review } from './review.js';
import { reasonToHold } from './stages.js';

interface Ruling extends RoutedCase {
  readonly reason: HoldReason | null;
  /** Still open, from another run. */
  readonly incident: Incident | undefined;
  readonly repeatOf: number | undefined;
}

const DIGESTS: Partial<Record<HoldReason, DigestKind>> = { 'below-cost-floor': 'weekly', flood: 'flood' };

/** Brings the run's report in one channel in line with its findings. */
export function decideReport(desk: Desk, review: Review, leadsHere: (routed: RoutedCase) => boolean): void {
  const { rows, run, options, now } = review;
  const earlier = desk.outbox.entry(reportKey(run.runId));
  if (!earlier && !review.cases.some(leadsHere)) return;
  const hasReport = earlier !== undefined && earlier.state !== 'held';
  if (review.backfill && !hasReport && wasNews(desk, run)) return;

  const rulings = ruleOn(desk, review, leadsHere, hasReport);
  desk.decisions.record(run.run, rulings.map(decisionOf), now);
  for (const { reason, incident, ...routed } of rulings) {
    if (incident && reason === 'repeat') countRepeat(desk, incident, routed, review);
    if (incident && reason === null) desk.decisions.mark(incident, 'closed', now);
  }

  const told = rulings.filter(({ reason }) => reason === null);
  // A message that people have seen is kept true, even when nothing is left of it.
  const isHeld = told.length === 0 && earlier?.state !== 'out';
  desk.put(
    {
      run: run.run,
      content: composeReport(rows, run, told, options.links, earlier?.content),
      heldBecause: isHeld ? (rulings[0]?.reason ?? 'withdrawn') : undefined,
    },
    now,
  );
}

/** Reading a run again as a backfill does not take back what was decided when it was news. */
function wasNews({ decisions }: Desk, { run }: RunFacts): boolean {
  return [...decisions.reasonsOf(run).values()].some(
    (reason) => reason !== 'backfill' && reason !== 'below-severity',
  );
}

function ruleOn(
  { store, outbox, decisions }: Desk,
  { rows, run, cases, backfill, options, now }: Review,
  leadsHere: (routed: RoutedCase) => boolean,
  hasReport: boolean,
): Ruling[] {
  const before = decisions.reasonsOf(run.run);
  const isTold = ({ problem }: RoutedCase): boolean => hasReport && before.get(problem.fingerprint) === null;
  const isSilenced = new Silences(store).at(now);

  return cases
    .filter((routed) => leadsHere(routed) || isTold(routed))
    .map((routed) => {
      const { rule, fingerprint } = routed.problem;
      // An old run that is read again must not reopen what a later one has resolved.
      const closed = decisions.countedOnClosed(run.run, fingerprint);
      const settled = closed && reaches(closed.severity, routed.problem.severity) ? closed : undefined;
      const incident = settled || isTold(routed) ? undefined : decisions.incident(fingerprint);
      const reported = settled ?? incident;
      // Another channel's route has no say in who is mentioned here, or in what is quoted.
      const route = leadsHere(routed) ? routed.route : { ...routed.route, mention: [], includeData: false };
      const reason = reasonToHold({
        ...routed,
        run,
        options,
        reported,
        hasReport,
        isTold: isTold(routed),
        heldBefore: before.get(fingerprint),
        isBackfill: backfill && !hasReport,
        isSilenced: isSilenced({ job: run.job, rule, fingerprint }),
        dailyCoreMs: () => dailyCoreMs(rows, run, fingerprint),
        reportsInLastHour: () => outbox.queuedSince('report', now - HOUR_MS),
      });
      return {
        ...routed,
        route,
        reason,
        incident,
        repeatOf: reason === 'repeat' ? reported?.run : undefined,
      };
    });
}

function decisionOf({ problem, coreMs, reason, repeatOf }: Ruling): Decision {
  const { fingerprint, rule, severity, summary } = problem;
  return {
    fingerprint,
    reason,
    rule,
    severity,
    summary,
    coreMs,
    repeatOf,
    awaits: reason === null ? undefined : DIGESTS[reason],
  };
}
