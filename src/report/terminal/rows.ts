/** The rows of a query as CSV or JSON, a piece at a time, so that a large result needs little memory. */
import Papa from 'papaparse';
import type { Cell, Table } from '../../views/sql.js';
import { jsonArrayOf, piecesOf } from './pieces.js';

/** Text that a spreadsheet would run as a formula. A negative integer too large for a double is text too, but harmless. */
const FORMULA = /^(?!-\d+$)(\s*[=+\-@＝＋－＠]|[\t\r])/;

export function csvOf({ columns, rows }: Table): Generator<string> {
  // A lone empty field would be a blank line, which readers skip.
  const lineOf = (row: readonly Cell[]): string =>
    `${Papa.unparse([row], { escapeFormulae: FORMULA }) || '""'}\n`;
  function* lines(): Generator<string> {
    yield lineOf(columns);
    for (const row of rows) yield lineOf(row);
  }
  return piecesOf(lines());
}

/** An array of row objects, one a line. */
export function jsonOf({ columns, rows }: Table): Generator<string> {
  function* objects(): Generator<string> {
    for (const row of rows)
      yield JSON.stringify(Object.fromEntries(columns.map((name, i) => [name, row[i]])));
  }
  return jsonArrayOf(objects(), { open: '[', separator: ',\n', close: ']\n' });
}
