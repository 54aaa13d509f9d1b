import { formatMs } from '../../../base/format.js';
import type { Holding } from '../../../model/account/ledger.js';
import { LINE_NAMES, shareText } from '../../../model/account/opening.js';
import { amountOf } from '../../../model/money.js';
import type { RunContext } from '../../../views/schemas/pages/run-lists.js';
import { html, type Content } from '../html.js';
import { ledgerBar, STACKED_LINES, swatch } from '../ledger-bar.js';
import { knownFigures, moneyOrDash } from '../parts.js';

export type Whole = Pick<RunContext, 'heldCoreMs' | 'price'>;

/** What a query, stage or executor held, as entries for `figures`. */
export function heldFigures(
  coreMs: number | null | undefined,
  { heldCoreMs, price }: Whole,
): [string, string][] {
  return knownFigures([
    ['Core time held', coreMs, formatMs],
    ['Share of the run', heldCoreMs && coreMs, (ms) => shareText(ms, heldCoreMs ?? 0)],
    ['Cost', price && coreMs, (ms) => moneyOrDash(price && amountOf(ms, price), price?.currency)],
  ]);
}

/** A query's or a stage's part of the ledger. */
export function holdingBar(holding: Holding | null): Content {
  if (!holding?.heldCoreMs) return null;
  const { core, heldCoreMs } = holding;
  const lines = STACKED_LINES.filter((line) => core[line] > 0).map(
    (line) => html`<li>${swatch(line)}${shareText(core[line], heldCoreMs)} ${LINE_NAMES[line]}</li>`,
  );
  return html`<div class="holding">
    ${ledgerBar(core, heldCoreMs)}
    <ul class="legend">
      ${lines}
    </ul>
  </div>`;
}
