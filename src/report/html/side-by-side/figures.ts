/** The two ledgers and the input. */
import { formatBytes, formatCount, formatMs } from '../../../base/format.js';
import { CORE_LINES } from '../../../model/account/ledger.js';
import { formatMoney, inCurrency } from '../../../model/money.js';
import type { ComparedRun, SideBySide } from '../../../views/schemas/pages/side-by-side.js';
import {
  canSplitCoreTime,
  changeWithShare,
  coreRows,
  moneyChange,
  wallRows,
  type TimeRow,
} from '../../ledger-changes.js';
import { html, type Content, type Html } from '../html.js';
import { ledgerBar, STACKED_LINES, swatch } from '../ledger-bar.js';
import { DASH, meter, spanRect } from '../parts.js';

/** The bars of changes are scaled to at least this share of the total, so that noise stays small. */
const LEAST_SCALE = 0.2;

export function ledgers(runs: SideBySide): Html {
  const [core, wall] = [coreRows(runs), wallRows(runs)];
  const [total] = core;
  if (!total)
    return html`<h2 id="ledger">Ledger</h2>
      <p class="muted">A run has no ledger. It gets one when its log is analyzed again.</p>`;
  const isSplit = canSplitCoreTime(runs);
  const wholeMs = Math.max(...total.ms);
  const isPriced = moneyChange(runs, total.ms) !== undefined;
  const inBarOrder = [total, ...STACKED_LINES.flatMap((line) => core.filter((row) => row.line === line))];
  return html`<h2 id="ledger">Ledger</h2>
    <div class="card">
      <div class="two-bars">
        ${bar('Before', runs.before, wholeMs, isSplit)}${bar('After', runs.after, wholeMs, isSplit)}
      </div>
      ${!isSplit && html`<p class="caption">A run lacks some events. Its missing tasks would look like idle cores, so the core time is not split into lines.</p>`}
      <table class="deltas" aria-label="The change in each line of the ledger">
        <thead>
          <tr>
            ${titles('Line')} ${isPriced && html`<th scope="col">In money</th>`}
            <td class="shift"></td>
          </tr>
        </thead>
        <tbody>
          ${timeRows(inBarOrder, ({ ms }) => isPriced && html`<td>${moneyChange(runs, ms)}</td>`)}
        </tbody>
        <tbody>
          ${timeRows(wall, () => isPriced && html`<td></td>`)}
        </tbody>
      </table>
    </div>`;
}

function bar(name: string, { ledger, cost, price }: ComparedRun, wholeMs: number, isSplit: boolean): Content {
  const money = inCurrency(cost, price?.currency);
  return (
    ledger &&
    html`<b>${name}</b>
      ${isSplit ? ledgerBar(ledger.core, wholeMs) : meter(ledger.heldCoreMs / wholeMs, 'faint')}
      <span
        >${formatMs(ledger.heldCoreMs)}${ledger.estimated && ' (estimated)'}${money && ` · ${formatMoney(money)}`}</span
      >`
  );
}

const titles = (first: string): Html =>
  html`<th scope="col"><span class="unseen">${first}</span></th>
    <th scope="col">Before</th>
    <th scope="col">After</th>
    <th scope="col">Change</th>`;

/** Each change is also a bar from the middle: to the right for more time, and to the left for less. */
function timeRows(rows: readonly TimeRow[], moneyCell: (row: TimeRow) => Content): Html[] {
  const widestMs = Math.max(...rows.flatMap(({ ms: [was, is] }) => [Math.abs(is - was), LEAST_SCALE * was]));
  return rows.map((row) => {
    const shiftMs = row.ms[1] - row.ms[0];
    const span = { startMs: widestMs + Math.min(0, shiftMs), ms: Math.abs(shiftMs) };
    return html`<tr class="${row.isTotal && 'total'}">
      <th scope="row">
        ${CORE_LINES.some((line) => line === row.line) && swatch(row.line ?? '')}${row.name}
      </th>
      ${row.figures.map((figure) => html`<td>${figure}</td>`)}${moneyCell(row)}
      <td class="shift">
        <svg aria-hidden="true">
          ${shiftMs !== 0 && spanRect(span, 2 * widestMs, shiftMs > 0 ? 'flagged' : 'succeeded')}
          <rect class="faint" x="50%" y="-60%" width="1" height="220%" />
        </svg>
      </td>
    </tr>`;
  });
}

export function input({ before, after }: SideBySide): Html {
  const row = (
    name: string,
    key: 'inputBytes' | 'inputRecords' | 'queries',
    format: (amount: number) => string,
  ): Html => {
    const [was, is] = [before[key], after[key]];
    return html`<tr>
      <th scope="row">${name}</th>
      ${[was, is].map((amount) => html`<td>${amount === null ? 'unknown' : format(amount)}</td>`)}
      <td>${was === null || is === null ? DASH : changeWithShare(was, is, format)}</td>
    </tr>`;
  };
  // Sources such as JDBC count rows and no bytes.
  const hasBytes = before.inputBytes !== 0 || after.inputBytes !== 0;
  return html`<h2 id="input">Input</h2>
    <table class="deltas" aria-label="The input of each run">
      <thead>
        <tr>
          ${titles('Measure')}
        </tr>
      </thead>
      <tbody>
        ${row('Rows read', 'inputRecords', formatCount)}${hasBytes && row('Bytes read', 'inputBytes', formatBytes)}
        ${row('Queries', 'queries', formatCount)}
      </tbody>
    </table>`;
}
