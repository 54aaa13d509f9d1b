/** A ledger's core time as one bar. Every page gives a line the same colour, through the class that has its name. */
import { CORE_LINES, type CoreLine, type Lines } from '../../model/account/ledger.js';
import { LINE_NAMES } from '../../model/account/opening.js';
import { html, type Html } from './html.js';
import { percent } from './parts.js';

/** Work, then the other busy lines, then the idle ones. */
export const STACKED_LINES = CORE_LINES.toReversed();

/** @param wholeMs What the full width stands for. */
export function ledgerBar(core: Lines<CoreLine>, wholeMs: number): Html {
  let beforeMs = 0;
  const parts = STACKED_LINES.filter((line) => core[line] > 0).map((line) => {
    const x = percent(beforeMs / wholeMs);
    beforeMs += core[line];
    return html`<rect class="${line}" x="${x}" width="${percent(core[line] / wholeMs)}" height="100%"
      ><title>${LINE_NAMES[line]}</title></rect
    >`;
  });
  return html`<svg class="stack" aria-hidden="true">${parts}</svg>`;
}

/** @param tone A class that theme.css gives a colour. */
export const swatch = (tone: string): Html => html`<span class="swatch ${tone}"></span>`;
