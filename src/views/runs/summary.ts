import { readLedger } from '../../history/ledger/ledgers.js';
import { readBill } from '../../history/money/bill.js';
import { openFindings } from '../../history/runs/findings.js';
import type { StoredRun } from '../../history/scope.js';
import type { RunSummary } from '../schemas/run.js';
import { readRunCounts, readRunHeading, readWarnings } from './heading.js';
import { readCostliestOperatorsOfRun } from './operators.js';
import { withMoney } from './priced.js';

export function readRunSummary(stored: StoredRun): RunSummary {
  // eslint-disable-next-line @typescript-eslint/no-unused-vars -- a summary has no owner
  const { runId, appId, owner, ...heading } = readRunHeading(stored);
  const bill = readBill(stored);
  return {
    runId,
    id: appId,
    ...heading,
    ...readRunCounts(stored),
    ...readLedger(stored),
    ...bill,
    costliestOperator: readCostliestOperatorsOfRun(stored, 1)[0] ?? null,
    warnings: readWarnings(stored),
    findings: withMoney(openFindings(stored), bill),
  };
}
