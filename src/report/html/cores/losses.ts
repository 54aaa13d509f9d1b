/** Lost executors: marks on the timeline, and their reasons for those who cannot point at a mark. */
import { formatCount, formatMs, plural } from '../../../base/format.js';
import { sum } from '../../../base/statistics.js';
import type { ExecutorLoss } from '../../../model/account/core-timeline.js';
import type { CoreTimeline } from '../../../views/schemas/pages/core-timeline.js';
import { html, type Content } from '../html.js';
import { DASH, linked, percent } from '../parts.js';
import type { RunLinks } from '../run-links.js';
import { table } from '../table.js';
import { mark, row } from './marks.js';

const LEVEL_PX = 14;
const MOST_LEVELS = 4;
/** Marks that are closer than this share of the run are stacked, so that each can be pointed at. */
const LEAST_DISTANCE = 0.012;

export const lostCountOf = ({ losses }: CoreTimeline): number => sum(losses.map(({ count }) => count));

const nameOf = ({ executor, count }: ExecutorLoss): string =>
  `Executor ${executor}${count > 1 ? ` and ${formatCount(count - 1)} more` : ''}`;

export function lossRow({ ms, losses }: CoreTimeline, grid: Content, links: RunLinks): Content {
  const lastOnLevel: number[] = [];
  const marks = losses.map((loss) => {
    const at = loss.atMs / ms;
    const free = lastOnLevel.findIndex((last) => at - last >= LEAST_DISTANCE);
    const level = free >= 0 ? free : Math.min(lastOnLevel.length, MOST_LEVELS - 1);
    lastOnLevel[level] = at;
    return mark(
      'loss lost',
      `${nameOf(loss)}, lost after ${formatMs(loss.atMs)}: ${loss.reason ?? 'no reason is known'}`,
      links.executor(loss.executor),
      html`<svg x="${percent(at)}" y="${3 + level * LEVEL_PX}"><path d="M0 0l6 11h-12z" /></svg>`,
    );
  });
  return marks.length > 0 && row('Lost', 4 + lastOnLevel.length * LEVEL_PX, [grid, marks]);
}

export function lossTable(timeline: CoreTimeline, links: RunLinks): Content {
  const { losses } = timeline;
  const count = lostCountOf(timeline);
  return (
    count > 0 &&
    html`<details>
      <summary>Why ${plural(count, 'executor was', 'executors were')} lost</summary>
      ${table(
        losses,
        [
          {
            title: 'Executor',
            kind: 'wide',
            cell: (loss) => linked(links.executor(loss.executor), nameOf(loss)),
          },
          { title: 'Lost after', kind: 'number', cell: ({ atMs }) => formatMs(atMs) },
          { title: 'Reason', kind: 'wide', cell: ({ reason }) => reason ?? DASH },
        ],
        { label: 'Lost executors' },
      )}
      ${
        count > losses.length &&
        html`<p class="caption">
          Of executors that were lost close together, only the first is named.
          ${linked(links.list('executors'), 'The list of executors')} has the others.
        </p>`
      }
    </details>`
  );
}
