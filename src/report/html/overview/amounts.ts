/** The overview's amounts: money where there is a price, and always core time. */
import { formatShare } from '../../../base/format.js';
import { formatHours, formatMoney, inCurrency } from '../../../model/money.js';
import type { PeriodTotals } from '../../../views/schemas/pages/overview.js';

export interface Amount {
  readonly coreMs: number | null;
  readonly money: number | null;
}

export const heldOf = (line: Pick<PeriodTotals, 'heldCoreMs' | 'heldMoney'>): Amount => ({
  coreMs: line.heldCoreMs,
  money: line.heldMoney,
});
export const wastedOf = (line: Pick<PeriodTotals, 'wastedCoreMs' | 'wastedMoney'>): Amount => ({
  coreMs: line.wastedCoreMs,
  money: line.wastedMoney,
});
export const savedOf = (line: Pick<PeriodTotals, 'savedCoreMs' | 'savedMoney'>): Amount => ({
  coreMs: line.savedCoreMs,
  money: line.savedMoney,
});

/** The figure to read first, and then the core time if that figure is money. Empty for nothing. */
export function wordsFor({ coreMs, money }: Amount, currency: string | null): string[] {
  if (!coreMs && !money) return [];
  const priced = inCurrency(money, currency);
  return [...(priced ? [formatMoney(priced)] : []), `${formatHours(coreMs ?? 0)} core-hours`];
}

/** In core time. A run without a ledger has waste but no held time, so it is left out of both. */
export const wastedShareOf = ({ wastedOfHeldCoreMs, heldCoreMs }: PeriodTotals): string | undefined =>
  heldCoreMs && wastedOfHeldCoreMs ? formatShare(wastedOfHeldCoreMs / heldCoreMs) : undefined;
