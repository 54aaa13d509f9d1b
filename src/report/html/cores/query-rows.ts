/** The queries, as bars in lanes. */
import { formatCount, formatMs, plural } from '../../../base/format.js';
import { sum } from '../../../base/statistics.js';
import type { MergedQueries, TimedQuery } from '../../../model/account/core-timeline.js';
import type { CoreTimeline } from '../../../views/schemas/core-timeline.js';
import { html, type Content, type Html } from '../html.js';
import { linked, percent, queryName } from '../parts.js';
import type { RunLinks } from '../run-links.js';
import { widthToFit } from './labels.js';
import { mark, placeOf, row } from './marks.js';

const LANE_PX = 22;
const BAR_PX = 18;

/** They tell the kinds apart without their colours. */
export const SIGNS = { failed: '×', flagged: '!' };

export function kindOf({ status, hasFindings }: TimedQuery): 'failed' | 'flagged' | 'faint' | 'plain' {
  if (status === 'failed') return 'failed';
  if (hasFindings) return 'flagged';
  return status === 'succeeded' ? 'plain' : 'faint';
}

export function queryRows({ ms, queries }: CoreTimeline, grid: Content, links: RunLinks): Content {
  const { lanes, others } = queries;
  const bars = lanes.flatMap((lane, index) => lane.map((query) => ({ query, y: index * LANE_PX + 2 })));
  // Short bars are widened and may cover each other. Those that matter are drawn last.
  const weight = ({ query }: (typeof bars)[number]): number => ['flagged', 'failed'].indexOf(kindOf(query));
  const all = links.list('queries');
  return [
    lanes.length > 0 &&
      row('Queries', lanes.length * LANE_PX, [
        grid,
        bars.sort((a, b) => weight(a) - weight(b)).map(({ query, y }) => queryBar(query, y, ms, links)),
      ]),
    others.length > 0 &&
      row(linked(all, `${formatCount(sum(others.map(({ count }) => count)))} more`), LANE_PX, [
        grid,
        others.map((merged) => mergedBar(merged, ms)),
      ]),
  ];
}

function queryBar(query: TimedQuery, y: number, totalMs: number, links: RunLinks): Html {
  const { id, label, status, hasFindings, ms } = query;
  const kind = kindOf(query);
  const took = status === 'succeeded' ? formatMs(ms) : `${status} after ${formatMs(ms)}`;
  const title = `${queryName(id)}, ${took}${hasFindings ? ', with a finding' : ''}${label && `: ${label}`}`;
  const texts = [`${queryName(id)} · ${formatMs(ms)}`, queryName(id), id];
  const sign = kind === 'failed' || kind === 'flagged' ? SIGNS[kind] : undefined;
  return mark(`query-bar ${kind}`, title, links.query(id), bar(placeOf(query, totalMs), y, texts, sign));
}

function mergedBar(merged: MergedQueries, totalMs: number): Html {
  const { count, failed, withFindings } = merged;
  const name = plural(count, 'query', 'queries');
  const title = [
    name,
    failed > 0 && `${formatCount(failed)} failed`,
    withFindings > 0 && `${formatCount(withFindings)} with findings`,
  ]
    .filter(Boolean)
    .join(', ');
  const shapes = bar(placeOf(merged, totalMs), 2, [title, name], failed > 0 ? SIGNS.failed : undefined);
  return mark('query-bar faint', title, undefined, shapes);
}

/** @param texts Longest first. Each width of the chart shows the longest that fits. */
function bar(place: ReturnType<typeof placeOf>, y: number, texts: readonly string[], sign?: string): Html {
  const { x, width } = place;
  const signed = texts.map((text) => (sign ? `${sign} ${text}` : text));
  const fitting = signed.flatMap((text) => {
    const from = widthToFit(text, width);
    return from ? { text, from } : [];
  });
  const shown = fitting.filter(({ from }, index) => from !== fitting[index - 1]?.from);
  if (sign && shown.at(-1)?.from !== 'from-narrow') shown.push({ text: sign, from: 'from-narrow' });
  return html`<rect x="${percent(x)}" y="${y}" width="${percent(width)}" height="${BAR_PX}" rx="2" />
    ${shown.map(
      ({ text, from }) =>
        html`<text class="middle ${from}" x="${percent(x + width / 2)}" y="${y + 13}">${text}</text>`,
    )}`;
}
