/** The time axis that a query's stages and a run's cores share. */
import { formatMs } from '../../../base/format.js';
import { DAY_MS, MINUTE_MS } from '../../../base/time-spans.js';
import { html, type Html } from '../html.js';
import { percent } from '../parts.js';

const MAX_TICKS = 5;
/** A later tick's label would stick out of the chart. */
const LAST_TICK = 0.88;
const SECOND = 1000;
/** Steps that read as round numbers in the unit that they are shown in. */
const STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200, 21_600, 43_200].map((s) => s * SECOND),
];

/** `grid` goes behind each lane, and `labels` into an SVG below the last. */
export function timeAxis(totalMs: number): { grid: Html[]; labels: Html[] } {
  const step =
    STEPS.find((ms) => totalMs / ms < MAX_TICKS) ?? DAY_MS * Math.ceil(totalMs / MAX_TICKS / DAY_MS);
  const ticks = Array.from({ length: MAX_TICKS }, (_, i) => i * step).filter(
    (ms) => ms < LAST_TICK * totalMs,
  );
  const labelOf = (ms: number): string => (ms === step && ms === MINUTE_MS ? '1 min' : formatMs(ms));
  return {
    grid: ticks.map((ms) => html`<rect class="grid" x="${percent(ms / totalMs)}" width="1" height="100%" />`),
    labels: ticks.map(
      (ms) => html`<text x="${percent(ms / totalMs)}" y="14">${ms === 0 ? '0' : labelOf(ms)}</text>`,
    ),
  };
}
