import type { Finding } from '../../model/findings/finding.js';
import { amountOf, type Bill } from '../../model/money.js';

/** A finding is stored without money, since its run can get a price later. */
export function withMoney<T extends Finding>(
  findings: readonly T[],
  { price }: Pick<Bill, 'price'>,
): (T & { wastedMoney?: number })[] {
  return findings.map((finding) =>
    price && finding.cost ? { ...finding, wastedMoney: amountOf(finding.cost.coreMs, price) } : finding,
  );
}
