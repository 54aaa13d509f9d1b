/** The marks in a job's trend where a fix landed, and where its problem came back. */
import { formatMs } from '../../../base/format.js';
import { formatMoney, inCurrency } from '../../../model/money.js';
import type { JobRun } from '../../../views/schemas/pages/jobs.js';
import { html, type Content, type Html } from '../html.js';
import { percent } from '../parts.js';
import { fixAnchor, marksOf, type FixMark, type NumberedFix } from './fixes.js';

/** The share of the chart's width that a label takes on a wide screen, and its short form on a phone. */
const LABEL_SHARE = 0.36;
const ROW_HEIGHT = 18;

interface PlacedMark extends FixMark {
  /** The left edge of its run's column, as a share of the width. */
  readonly x: number;
}

const placed = (runs: readonly JobRun[], fixes: readonly NumberedFix[], slots: number): PlacedMark[] =>
  runs.flatMap((run, index) => marksOf(run, fixes).map((mark) => ({ ...mark, x: index / slots })));

/** The lines that carry each mark down through a chart. */
export function fixRules(runs: readonly JobRun[], fixes: readonly NumberedFix[], slots: number): Html[] {
  return placed(runs, fixes, slots).map(
    ({ kind, x }) => html`<line class="${kind}" x1="${percent(x)}" x2="${percent(x)}" y2="100%" />`,
  );
}

/** The labels above the charts. Each takes the lowest row in which it has room. */
export function fixMarks(
  runs: readonly JobRun[],
  fixes: readonly NumberedFix[],
  slots: number,
  currency: string | null,
): Content {
  const rowEnds: number[] = [];
  const labels = placed(runs, fixes, slots).map((mark) => {
    const pointsLeft = mark.x > 1 - LABEL_SHARE;
    const from = pointsLeft ? mark.x - LABEL_SHARE : mark.x;
    const free = rowEnds.findIndex((end) => end <= from);
    const row = free < 0 ? rowEnds.length : free;
    rowEnds[row] = from + LABEL_SHARE;
    return { ...mark, pointsLeft, row };
  });
  const height = ROW_HEIGHT * rowEnds.length + 4;
  const topOf = (row: number): number => ROW_HEIGHT * (rowEnds.length - 1 - row);
  const lines = labels.map(
    ({ kind, x, row }) =>
      html`<line class="${kind}" x1="${percent(x)}" x2="${percent(x)}" y1="${topOf(row)}" y2="100%" />`,
  );
  const texts = labels.map(
    ({ fix, kind, text, x, pointsLeft, row }) =>
      html`<a class="${kind}" href="#${fixAnchor(fix)}" tabindex="-1">
        <text
          class="${pointsLeft && 'end'}"
          x="${percent(x)}"
          dx="${pointsLeft ? -5 : 5}"
          y="${topOf(row) + 12}"
          >${text}${kind === 'landed' && html`<tspan>: ${savingText(fix, currency)}</tspan>`}</text
        >
      </a>`,
  );
  // The texts come last, so that no line strikes one through.
  return (
    labels.length > 0 && html`<svg class="marks" height="${height}" aria-hidden="true">${lines}${texts}</svg>`
  );
}

function savingText({ verdict, savedCoreMs, savedMoney }: NumberedFix, currency: string | null): string {
  if (verdict === 'nothing') return 'saved nothing';
  const money = savedMoney ? inCurrency(Math.abs(savedMoney), currency) : null;
  const unpriced = savedCoreMs === 0 ? 'memory' : `${formatMs(Math.abs(savedCoreMs))} of core time`;
  return `${verdict === 'saved' ? 'saved' : 'cost'} ${money ? formatMoney(money) : unpriced}`;
}
