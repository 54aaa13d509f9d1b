/** The cores that a run held against those that were busy, with what went on meanwhile. */
import { formatCount, formatMs, plural } from '../../../base/format.js';
import { sum } from '../../../base/statistics.js';
import { shareText } from '../../../model/account/opening.js';
import type { CoreTimeline } from '../../../views/schemas/pages/core-timeline.js';
import { timeAxis } from '../charts/time-axis.js';
import { html, type Content, type Html } from '../html.js';
import { swatch } from '../ledger-bar.js';
import type { RunLinks } from '../run-links.js';
import { areaRow } from './area.js';
import { driverRow, shownGaps } from './driver-row.js';
import { lossRow, lossTable, lostCountOf } from './losses.js';
import { kindOf, queryRows, SIGNS } from './query-rows.js';

/** A smaller share of the run is not worth a sentence. */
const NOTABLE_SHARE = 0.05;

export function coreTimeline(timeline: CoreTimeline | null, links: RunLinks): Content {
  if (timeline?.ms === 0) return null;
  return html`<section id="cores" class="cores">
    <h2>Cores over time</h2>
    ${
      timeline
        ? chart(timeline, links)
        : html`<p class="caption">
            This run is too large to chart while the page waits. Its chart is stored when the run is next
            judged, as by <code>shufflewatch analyze</code> on its log.
          </p>`
    }
  </section>`;
}

function chart(timeline: CoreTimeline, links: RunLinks): Html {
  const { grid, labels } = timeAxis(timeline.ms);
  const caveats = caveatsOf(timeline);
  return html`<p>${sentencesOf(timeline)}</p>
    ${timeline.isBehind && html`<p class="notice">This chart is as of the run's last review. Later events are stored, and will be in it after the next.</p>`}
    ${legend(timeline)}
    <div class="core-rows">
      ${timeline.peakCores > 0 && areaRow(timeline, grid, useText(timeline))}
      ${lossRow(timeline, grid, links)} ${driverRow(timeline, grid, links)}
      ${queryRows(timeline, grid, links)}
      <svg class="ticks" aria-hidden="true">${labels}</svg>
    </div>
    ${caveats && html`<p class="caption">${caveats}</p>`} ${lossTable(timeline, links)}`;
}

function useText({ ms, peakCores, areas }: CoreTimeline): string {
  if (peakCores === 0) return 'The run held no cores.';
  const [held, busy] = [sum(areas.heldCoreMs), sum(areas.busyCoreMs)];
  const size = `${held < peakCores * ms ? 'up to ' : ''}${plural(peakCores, 'core')}`;
  return `Tasks used ${shareText(busy, held)} of the core time that the run held, on ${size}.`;
}

function sentencesOf(timeline: CoreTimeline): Html {
  const { ms, startupMs, gaps } = timeline;
  const amount = (part: number): string => `${formatMs(part)} (${shareText(part, ms)})`;
  const lost = lostCountOf(timeline);
  const sentences = [
    startupMs >= NOTABLE_SHARE * ms && `The start-up took ${amount(startupMs)}.`,
    gaps.ms >= NOTABLE_SHARE * ms &&
      `The driver worked alone for ${amount(gaps.ms)}, in ${plural(gaps.count, 'gap')}.`,
    lost > 0 && `The run lost ${plural(lost, 'executor')}.`,
  ];
  return html`<b>${useText(timeline)}</b> ${sentences.filter(Boolean).join(' ')}`;
}

function legend({ peakCores, startupMs, gaps, losses, queries }: CoreTimeline): Html {
  const kinds = new Set(queries.lanes.flat().map(kindOf));
  const sign = (kind: string, text: string): Html =>
    html`<span class="sign ${kind}" aria-hidden="true">${text}</span>`;
  const entries = [
    peakCores > 0 && [swatch('work'), 'busy'],
    peakCores > 0 && [swatch('held'), 'held, but idle'],
    losses.length > 0 && [swatch('lost triangle'), 'lost executor'],
    startupMs > 0 && [swatch('startup'), 'start-up'],
    gaps.count > 0 && [swatch('gap'), 'driver alone'],
    kinds.has('flagged') && [sign('flagged', SIGNS.flagged), 'query with a finding'],
    kinds.has('failed') && [sign('failed', SIGNS.failed), 'failed query'],
  ];
  return html`<ul class="legend">
    ${entries.map((entry) => entry && html`<li>${entry}</li>`)}
  </ul>`;
}

function caveatsOf(timeline: CoreTimeline): string {
  const { estimated, isPartial, queries, gaps } = timeline;
  const drawn = shownGaps(timeline);
  // Gaps that would be too short to see are not missed, unless together they are much of the driver's time.
  const lacksGaps = sum(drawn.map(({ ms }) => ms)) < gaps.ms / 2;
  return [
    isPartial && "The chart begins where the run's books were closed.",
    estimated && 'The cores are estimated, as the history lacks the executors or the times of some tasks.',
    lacksGaps && `Of ${plural(gaps.count, 'gap')}, the longest ${formatCount(drawn.length)} are drawn.`,
    queries.others.length > 0 &&
      'The longest queries have bars of their own, as have the latest that failed and the longest with findings. The last row merges the rest.',
  ]
    .filter(Boolean)
    .join(' ');
}
