/** The cores that were held, and in front of them those that were busy. */
import { formatCount } from '../../../base/format.js';
import type { CoreTimeline } from '../../../views/schemas/pages/core-timeline.js';
import { html, type Content, type Html } from '../html.js';

/** The paths' own units. They are stretched to the chart. */
const [WIDTH, HEIGHT] = [1000, 200];

export function areaRow(timeline: CoreTimeline, grid: Content, description: string): Html {
  const { peakCores, areas } = timeline;
  const held = outlineOf(areas.heldCoreMs, timeline);
  return html`<span class="scale" aria-hidden="true">
      <span>${formatCount(peakCores)} ${peakCores === 1 ? 'core' : 'cores'}</span>
      <span>${peakCores % 2 === 0 && formatCount(peakCores / 2)}</span>
      <span>0</span>
    </span>
    <svg class="area" role="img" aria-label="${description}">
      ${grid}
      <rect class="grid" y="50%" width="100%" height="1" />
      <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" preserveAspectRatio="none">
        <path class="held" d="${held}" />
        <path class="work" d="${outlineOf(areas.busyCoreMs, timeline)}" />
      </svg>
    </svg>`;
}

/** Each step is as high as the mean of its cores, so the area under the outline is the core time. */
function outlineOf(coreMs: readonly number[], { ms, peakCores, areas: { stepMs } }: CoreTimeline): string {
  const round = (value: number): number => Number(value.toFixed(1));
  const heights = coreMs.map((area, step) => {
    const cores = area / Math.min(stepMs, ms - step * stepMs);
    return round(HEIGHT * (1 - cores / peakCores));
  });
  const corners = heights.map((y, step) =>
    y === heights[step - 1] ? '' : `H${round((WIDTH * step * stepMs) / ms)}V${y}`,
  );
  return `M0 ${HEIGHT}${corners.join('')}H${WIDTH}V${HEIGHT}Z`;
}
