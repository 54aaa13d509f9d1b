/** The queries, as bars in lanes. */
import { formatCount, formatMs, plural } from '../../../base/format.js';
import { sum } from '../../../base/statistics.js';
import { plainJobOfName, type MergedQueries, type TimedQuery } from '../../../model/account/core-timeline.js';
import type { CoreTimeline } from '../../../views/schemas/pages/core-timeline.js';
import { html, type Content, type Html } from '../html.js';
import { linked, percent, queryName } from '../parts.js';
import type { RunLinks } from '../run-links.js';
import { isNarrower, widthsToClear, widthToFit, type Width } from './labels.js';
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

interface Sign {
  readonly text: string;
  /** The width of chart from which it shows on a bar that has no room for a name. */
  readonly from: Width | undefined;
}

export function queryRows({ ms, queries }: CoreTimeline, grid: Content, links: RunLinks): Content {
  const { lanes, others } = queries;
  const more = `${formatCount(sum(others.map(({ count }) => count)))} more`;
  return [
    lanes.length > 0 &&
      row('Queries', lanes.length * LANE_PX, [
        grid,
        lanes.map((lane, index) => laneBars(lane, index * LANE_PX + 2, ms, links)),
      ]),
    others.length > 0 &&
      row(linked(links.list('queries'), more), LANE_PX, [
        grid,
        others.map((merged) => mergedBar(merged, ms)),
      ]),
  ];
}

/** Short bars are widened and may cover each other. So the marked ones are drawn last, and signs that would collide are left out. */
function laneBars(lane: readonly TimedQuery[], y: number, totalMs: number, links: RunLinks): Content {
  const signed = (['failed', 'flagged'] as const).flatMap((kind) =>
    lane
      .filter((query) => kindOf(query) === kind)
      .map((query) => {
        const at = (query.startMs + query.ms / 2) / totalMs;
        return { query, text: SIGNS[kind], at, anchor: 'middle' as const };
      }),
  );
  const widths = widthsToClear(signed);
  const signs = new Map(signed.map(({ query, text }, index) => [query, { text, from: widths[index] }]));
  const weight = (query: TimedQuery): number => ['flagged', 'failed'].indexOf(kindOf(query));
  return lane
    .toSorted((a, b) => weight(a) - weight(b))
    .map((query) => queryBar(query, y, totalMs, links, signs.get(query)));
}

function queryBar(query: TimedQuery, y: number, totalMs: number, links: RunLinks, sign?: Sign): Html {
  const { id, label, status, hasFindings, ms } = query;
  const kind = kindOf(query);
  const took = status === 'succeeded' ? formatMs(ms) : `${status} after ${formatMs(ms)}`;
  const title = `${queryName(id)}, ${took}${hasFindings ? ', with a finding' : ''}${label && `: ${label}`}`;
  const job = plainJobOfName(id);
  const texts = [
    `${queryName(id)} · ${formatMs(ms)}`,
    queryName(id),
    job === undefined ? `Q${id}` : `Job ${job}`,
  ];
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
  const shapes = bar(
    placeOf(merged, totalMs),
    2,
    [title, name],
    failed > 0 ? { text: SIGNS.failed, from: 'from-narrow' } : undefined,
  );
  return mark('query-bar faint', title, undefined, shapes);
}

/** @param texts Longest first. Each width of the chart shows the longest that fits. */
function bar(place: ReturnType<typeof placeOf>, y: number, texts: readonly string[], sign?: Sign): Html {
  const { x, width } = place;
  const signed = texts.map((text) => (sign ? `${sign.text} ${text}` : text));
  const fitting = signed.flatMap((text) => {
    const from = widthToFit(text, width);
    return from ? { text, from } : [];
  });
  const shown = fitting.filter(({ from }, index) => from !== fitting[index - 1]?.from);
  const narrowest = shown.at(-1)?.from;
  if (sign?.from && (!narrowest || isNarrower(sign.from, narrowest)))
    shown.push({ text: sign.text, from: sign.from });
  return html`<rect x="${percent(x)}" y="${y}" width="${percent(width)}" height="${BAR_PX}" rx="2" />
    ${shown.map(
      ({ text, from }) =>
        html`<text class="middle ${from}" x="${percent(x + width / 2)}" y="${y + 13}">${text}</text>`,
    )}`;
}
