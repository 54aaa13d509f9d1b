/**
 * Every review draws up a run's ledger anew. A stream never ends, so its books are closed from time to time: the
 * ledger and the savings up to some moment become final, and later reviews read only what comes after.
 */
import { Account } from '../analyzers/ledger/account.js';
import { coreTimelineOf } from '../analyzers/ledger/timeline/core-timeline.js';
import { readApplicationFacts } from '../history/facts/application.js';
import { closeTimeline, readTimelineContext } from '../history/ledger/core-charts.js';
import { closeLedger, storeLedger } from '../history/ledger/ledgers.js';
import { dropClosedClaims, readClaims } from '../history/runs/claims.js';
import { storeFinding } from '../history/runs/findings.js';
import type { StoredRun } from '../history/scope.js';
import type { ApplicationFacts } from '../model/facts/application-facts.js';
import { chartIfLarge } from './core-charts.js';

/** A review of this many stages takes a few seconds. Beyond it, the older half is closed. */
export const MOST_OPEN_STAGES = 20_000;

export function closeBooksIfLong(stored: StoredRun, { stageAttempts, ended }: ApplicationFacts): void {
  if (ended || stageAttempts.length <= MOST_OPEN_STAGES) return;
  const until = stageAttempts.at(-MOST_OPEN_STAGES / 2)?.startedAt;
  if (until !== undefined) closeBooks(stored, until);
}

export function closeBooks(stored: StoredRun, until: number): void {
  const closing = readApplicationFacts(stored, { until });
  if (until <= (closing.closedUntil ?? -Infinity)) return;
  const closed = accountOf(stored, closing);
  closeLedger(stored, closed.books(), until);
  closeTimeline(
    stored,
    coreTimelineOf(closing, closed.schedule, { ...readTimelineContext(stored), isClosing: true }),
  );
  settleClosedClaims(stored);

  const rest = readApplicationFacts(stored);
  const open = accountOf(stored, rest);
  storeLedger(stored, open.books());
  chartIfLarge(stored, rest, open.schedule, true);
}

/** Returns whether that stored a finding. A query that is first judged after its part was closed gets no saving. */
export function settleClosedClaims(stored: StoredRun): boolean {
  const unpriced = dropClosedClaims(stored);
  for (const { scope, finding } of unpriced) storeFinding(stored, scope, finding);
  return unpriced.length > 0;
}

function accountOf(stored: StoredRun, application: ApplicationFacts): Account {
  const account = new Account(application);
  account.price(readClaims(stored, 'queries'));
  account.price(readClaims(stored, 'application'));
  return account;
}
