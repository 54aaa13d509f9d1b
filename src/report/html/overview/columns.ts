/** The cells and columns that the overview's tables share. */
import { formatCount } from '../../../base/format.js';
import type { OverviewSort } from '../../../views/overview/choices.js';
import type {
  JobLine,
  Overview,
  OwnerLine,
  PeriodTotals,
  RuleLine,
} from '../../../views/schemas/pages/overview.js';
import { html, type Content, type Html } from '../html.js';
import { DASH, durationOrDash, meter } from '../parts.js';
import type { Column } from '../table.js';
import type { Address } from './address.js';
import { heldOf, savedOf, wastedOf, wastedShareOf, wordsFor, type Amount } from './amounts.js';
import { ownerName } from './controls.js';

export type Line = JobLine | OwnerLine | RuleLine;
type Sorted<Row> = Column<Row> & { readonly sort: OverviewSort };

export const stacked = (first: Content, ...details: Content[]): Html =>
  html`${first}${details.filter(Boolean).map((detail) => html` <small>${detail}</small>`)}`;

export function amountCell(amount: Amount, currency: string | null, ...details: Content[]): Content {
  const [first, ...rest] = wordsFor(amount, currency);
  return first === undefined ? DASH : stacked(first, ...rest, ...details);
}

export const ownerLink = (owner: string, to: Address): Html =>
  html`<a class="owner" href="${to({ owner })}"><span class="unseen">Owner: </span>${ownerName(owner)}</a>`;

export const named = <Row>(title: string, cell: (row: Row) => Content): Sorted<Row> => ({
  title,
  kind: 'wide',
  sort: 'name',
  cell,
});

export function figure<Row>(title: string, sort: OverviewSort, cell: (row: Row) => Content): Sorted<Row> {
  return { title, kind: 'number', sort, cell };
}

/** The bars measure what the list is ranked by. */
export function wasteColumns<Row extends Line>(
  lines: readonly Row[],
  { currency, sort, wastedMoney }: Overview,
  detailOf?: (line: Row) => Content,
): Column<Row>[] {
  const sizeOf = (line: Line): number =>
    wastedMoney && sort !== 'wasted-core' ? (line.wastedMoney ?? 0) : line.wastedCoreMs;
  const most = Math.max(...lines.map(sizeOf));
  return [
    figure('Wasted', 'wasted', (line) => {
      const [first, ...rest] = wordsFor(wastedOf(line), currency);
      if (first === undefined) return DASH;
      return stacked(
        html`<b>${first}</b>${meter(sizeOf(line) / most, 'flagged')}`,
        ...rest,
        wastedMoney !== null && line.wastedMoney === null && 'no price',
        detailOf?.(line),
      );
    }),
    figure('Wasted wall-clock', 'wasted-wall', (line) => durationOrDash(line.wastedWallMs)),
  ];
}

export const heldColumn = (currency: string | null): Column<PeriodTotals> =>
  figure('Held', 'held', (line) => {
    const share = wastedShareOf(line);
    return amountCell(heldOf(line), currency, share && `${share} of them wasted`);
  });

export const savedColumn = (currency: string | null): Column<Line> =>
  figure('Saved', 'saved', (line) => amountCell(savedOf(line), currency));

export const RUN_COLUMNS: readonly Column<PeriodTotals>[] = [
  figure('Runs', 'runs', ({ runs, runsWithFindings, pricedRuns }) =>
    stacked(
      formatCount(runs),
      runsWithFindings > 0 && `${formatCount(runsWithFindings)} with findings`,
      pricedRuns > 0 && pricedRuns < runs && `${formatCount(pricedRuns)} with a price`,
    ),
  ),
  figure('Failed', 'failed', ({ failedRuns }) =>
    failedRuns > 0 ? html`<span class="badge failed">${formatCount(failedRuns)}</span>` : DASH,
  ),
];
