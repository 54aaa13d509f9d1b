import { readLedger } from '../../history/ledger/ledgers.js';
import { readRate } from '../../history/money/rates.js';
import type { StoredRun } from '../../history/scope.js';
import type { RunContext } from '../schemas/pages/run-lists.js';
import { readRunHeading } from './heading.js';

export function readRunContext(stored: StoredRun): RunContext {
  const { runId, name, job, startedAt, outcome } = readRunHeading(stored);
  const heldCoreMs = readLedger(stored).ledger?.heldCoreMs ?? null;
  return { runId, name, job, startedAt, outcome, heldCoreMs, price: readRate(stored) };
}
