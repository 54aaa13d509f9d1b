/** The start-up, and the gaps in which only the driver worked. */
import { formatMs } from '../../../base/format.js';
import { endOf } from '../../../model/account/core-timeline.js';
import type { CoreTimeline } from '../../../views/schemas/pages/core-timeline.js';
import { html, type Content } from '../html.js';
import { percent, queryName } from '../parts.js';
import type { RunLinks } from '../run-links.js';
import { widthsToClear, type Anchor } from './labels.js';
import { mark, placeOf, row } from './marks.js';

const ROW_PX = 28;
const MOST_LABELS = 6;
/** A label this close to an edge is not centred, or it would stick out. */
const EDGE = 0.05;
/** A gap of less than this share of the run is drawn only if it is among the first few. */
const NOTABLE_SHARE = 0.003;
const ALWAYS_SHOWN = 3;

export function shownGaps({ ms, gaps }: CoreTimeline): CoreTimeline['gaps']['longest'] {
  return gaps.longest.filter((gap, rank) => rank < ALWAYS_SHOWN || gap.ms >= NOTABLE_SHARE * ms);
}

export function driverRow(timeline: CoreTimeline, grid: Content, links: RunLinks): Content {
  const { ms: totalMs, startupMs } = timeline;
  const gaps = shownGaps(timeline).map((gap) => {
    const { nextQuery } = gap;
    const ending = endOf(gap) === totalMs ? ' after the last stage' : '';
    const where = nextQuery === null ? ending : `, before a stage of ${queryName(nextQuery)}`;
    return {
      ...gap,
      kind: 'gap',
      text: formatMs(gap.ms),
      title: `${formatMs(gap.ms)} on the driver alone${where}`,
      address: nextQuery === null ? undefined : links.query(nextQuery),
    };
  });
  const text = formatMs(startupMs);
  const startup = {
    startMs: 0,
    ms: startupMs,
    kind: 'startup',
    text,
    title: `${text} of start-up`,
    address: undefined,
  };
  const spans = [...gaps, ...(startupMs > 0 ? [startup] : [])]
    .sort((a, b) => b.ms - a.ms)
    .map((span) => {
      const { x, width } = placeOf(span, totalMs);
      const middle = x + width / 2;
      const anchor: Anchor = middle < EDGE ? 'start' : middle > 1 - EDGE ? 'end' : 'middle';
      return { ...span, x, width, anchor, at: { start: x, middle, end: x + width }[anchor] };
    });
  const widths = widthsToClear(spans.slice(0, MOST_LABELS));
  const marks = spans.map((span, rank) =>
    mark(`pause ${span.kind}`, span.title, span.address, [
      html`<rect x="${percent(span.x)}" y="3" width="${percent(span.width)}" height="8" />`,
      widths[rank] &&
        html`<text class="${span.anchor} ${widths[rank]}" x="${percent(span.at)}" y="23">${span.text}</text>`,
    ]),
  );
  return marks.length > 0 && row('Driver', ROW_PX, [grid, marks]);
}
