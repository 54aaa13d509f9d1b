/** The columns that the tables of a run share. */
import { formatBytes, formatMs } from '../../../base/format.js';
import { sum } from '../../../base/statistics.js';
import { LINES, type Holding, type Line } from '../../../model/account/ledger.js';
import { LINE_NAMES } from '../../../model/account/opening.js';
import { formatMoney, moneyOf, type Rate } from '../../../model/money.js';
import { html, type Content } from '../html.js';
import { ledgerBar } from '../ledger-bar.js';
import { DASH } from '../parts.js';
import type { Column } from '../table.js';

type Figure<Row> = (row: Row) => number | null | undefined;

/** A dash stands for nothing, and for a figure that is unknown. */
export function numberColumn<Row>(
  title: string,
  sort: string | undefined,
  format: (value: number) => string,
  figureOf: Figure<Row>,
): Column<Row> {
  const cell = (row: Row): string => {
    const figure = figureOf(row);
    return figure ? format(figure) : DASH;
  };
  return { title, sort, kind: 'number', cell, value: (row) => figureOf(row) ?? null };
}

export const timeColumn = <Row>(
  title: string,
  sort: string | undefined,
  figureOf: Figure<Row>,
): Column<Row> => numberColumn(title, sort, formatMs, figureOf);

export const bytesColumn = <Row>(
  title: string,
  sort: string | undefined,
  figureOf: Figure<Row>,
): Column<Row> => numberColumn(title, sort, formatBytes, figureOf);

export function costText(coreMs: number, price: Rate | null): Content {
  const money = moneyOf(coreMs, price);
  return html`<b>${formatMs(coreMs)}</b>${money && ` · ${formatMoney(money)}`}`;
}

/** The core time that each row held, over a bar in the ledger's colours. */
export function costColumn<Row extends { readonly holding: Holding | null }>(
  rows: readonly Row[],
  price: Rate | null,
): Column<Row> {
  const most = Math.max(...rows.map(({ holding }) => holding?.heldCoreMs ?? 0));
  return {
    title: 'Core time held',
    sort: 'cost',
    kind: 'number',
    value: ({ holding }) => holding?.heldCoreMs ?? null,
    cell: ({ holding }) =>
      holding?.heldCoreMs ? [costText(holding.heldCoreMs, price), ledgerBar(holding.core, most)] : DASH,
  };
}

export const lineOf = (sort: string): Line | undefined => LINES.find((line) => line === sort);

/** Where the rows are in the order of a line of the ledger, they show their part of it. */
export function lineColumns<Row>(
  sort: string,
  holdingsOf: (row: Row) => readonly (Holding | null)[],
): Column<Row>[] {
  const line = lineOf(sort);
  if (!line) return [];
  const title = LINE_NAMES[line].replace(/^./, (letter) => letter.toUpperCase());
  const amountIn = (holding: Holding | null): number =>
    holding ? { ...holding.core, ...holding.wall }[line] : 0;
  return [timeColumn(title, line, (row) => sum(holdingsOf(row).map(amountIn)))];
}

/** Leaves out the columns in which no row has anything, but for the one that the rows are sorted by. */
export const withoutEmpty = <Row>(
  columns: readonly Column<Row>[],
  rows: readonly Row[],
  sortedBy?: string,
): Column<Row>[] =>
  columns.filter(
    ({ cell, sort }) => (sort !== undefined && sort === sortedBy) || rows.some((row) => cell(row) !== DASH),
  );
