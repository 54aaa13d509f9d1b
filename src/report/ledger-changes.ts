/** Two runs' ledgers as the rows of a table, wherever it is shown. */
import { formatMs, formatShare } from '../base/format.js';
import {
  CORE_LINES,
  durationOf,
  WALL_LINES,
  type CoreLine,
  type Ledger,
  type WallLine,
} from '../model/account/ledger.js';
import { LINE_NAMES } from '../model/account/opening.js';
import { amountOf, formatMoney } from '../model/money.js';
import type { RunSummary } from '../views/schemas/run.js';

type Runs = Readonly<Record<'before' | 'after', Pick<RunSummary, 'ledger' | 'complete' | 'price' | 'cost'>>>;

export interface LedgerRow {
  readonly name: string;
  /** The rows after it, up to the next total, add up to it. */
  readonly isTotal: boolean;
  readonly figures: readonly [before: string, after: string, change: string];
}

export interface TimeRow extends LedgerRow {
  /** Null for the total. */
  readonly line: CoreLine | WallLine | null;
  readonly ms: readonly [before: number, after: number];
}

/** Leaves out the lines that are 0 in both runs. Empty if a run has no ledger. */
export const ledgerRows = (runs: Runs): LedgerRow[] => [
  ...coreRows(runs),
  ...wallRows(runs),
  ...costRow(runs),
];

/** A task that a log lacks looks like idle cores, so the split of an incomplete run would show changes that never were. */
export const canSplitCoreTime = ({ before, after }: Runs): boolean => before.complete && after.complete;

export function coreRows(runs: Runs): TimeRow[] {
  const lines = canSplitCoreTime(runs) ? CORE_LINES : [];
  return [
    ...timeRow(runs, 'Core time held', null, ({ heldCoreMs }) => heldCoreMs),
    ...lines.flatMap((line) => timeRow(runs, LINE_NAMES[line], line, ({ core }) => core[line])),
  ];
}

export function wallRows(runs: Runs): TimeRow[] {
  return [
    ...timeRow(runs, 'Wall-clock time', null, durationOf),
    ...WALL_LINES.flatMap((line) => timeRow(runs, LINE_NAMES[line], line, ({ wall }) => wall[line])),
  ];
}

function timeRow(
  { before, after }: Runs,
  name: string,
  line: TimeRow['line'],
  msOf: (ledger: Ledger) => number,
): TimeRow[] {
  if (!before.ledger || !after.ledger) return [];
  const [was, is, isTotal] = [msOf(before.ledger), msOf(after.ledger), line === null];
  if (was === 0 && is === 0 && !isTotal) return [];
  const change = isTotal ? changeWithShare(was, is, formatMs) : signed(is - was, formatMs);
  return [{ name, isTotal, line, ms: [was, is], figures: [formatMs(was), formatMs(is), change] }];
}

function costRow(runs: Runs): LedgerRow[] {
  const [was, is, format] = [runs.before.cost, runs.after.cost, moneyFormatOf(runs)];
  if (was === null || is === null || !format) return [];
  return [{ name: 'Cost', isTotal: true, figures: [format(was), format(is), signed(is - was, format)] }];
}

/** A change of core time in money, with each run at its own price. Undefined unless both have one, in one currency. */
export function moneyChange(runs: Runs, [was, is]: TimeRow['ms']): string | undefined {
  const [{ before, after }, format] = [runs, moneyFormatOf(runs)];
  if (!format || !before.price || !after.price) return undefined;
  return signed(amountOf(is, after.price) - amountOf(was, before.price), format);
}

function moneyFormatOf({ before, after }: Runs): ((amount: number) => string) | undefined {
  const currency = after.price?.currency;
  if (!currency || currency !== before.price?.currency) return undefined;
  return (amount) => formatMoney({ amount, currency });
}

/** Such as "+2 s (+40%)". */
export function changeWithShare(was: number, is: number, format: (amount: number) => string): string {
  const share = was > 0 && is !== was ? ` (${signed((is - was) / was, formatShare)})` : '';
  return signed(is - was, format) + share;
}

export function signed(amount: number, format: (amount: number) => string): string {
  return amount === 0 ? 'none' : `${amount > 0 ? '+' : '-'}${format(Math.abs(amount))}`;
}
