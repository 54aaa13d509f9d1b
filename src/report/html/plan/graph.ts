/** The plan as a drawing, in a frame that scrolls. Unlike the charts, it keeps its size on any screen. */
import { formatCount, formatMs, listOf, plural } from '../../../base/format.js';
import type { PlanStage } from '../../../views/schemas/pages/plan-graph.js';
import { html, type Content, type Html } from '../html.js';
import { linked } from '../parts.js';
import { ANCHORS } from '../run-links.js';
import { drawBox, heightOf, type Scene } from './box.js';
import { boxesOf } from './boxes.js';
import { fitText } from './fit-text.js';
import { BOX_WIDTH, layOut, type Placed, type Region } from './layout.js';
import { briefRows, joined } from './words.js';

/** An edge gets wider at each of these numbers of rows. */
const FLOWS = [1e4, 1e6, 1e8];
/** A stage's name has the room to the left of the edge. */
const STAGE_NAME_EMS = 9.5;

export function drawGraph(scene: Scene): Content {
  const { query, graph } = scene;
  const root = boxesOf(graph);
  if (!root) return null;
  const { width, height, regions } = layOut(root, (box) => heightOf(box, scene));
  const stages = new Map(graph.stages.map((stage) => [stage.id, stage]));
  const placed = regions.flatMap(({ members }) => members);
  const start = placed.find(({ box }) => box.node === scene.start) ?? placed[0];
  const positions = new Map<Placed | undefined, number>(placed.map((each, position) => [each, position]));
  const end = `${ANCHORS.query(query)}-graph-end`;
  const drawRegion = (region: Region): Html => {
    const own = region.stages.flatMap((id) => stages.get(id) ?? []);
    const boxes = region.members.map((each) => [edge(each), drawBox(each, positions.get(each.above), scene)]);
    return html`<g>${[outline(region, own, scene), boxes]}</g>`;
  };

  return html`<div class="plan-graph">
      <a class="skip" href="#${end}">Skip the graph</a>
      <div class="viewport" tabindex="0" role="group" aria-label="Graph of the plan of query ${query}">
        <div class="sheet">
          <svg class="drawing" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
            ${regions.map(drawRegion)} ${placed.map((each) => rankMark(each, scene))}
          </svg>
          ${start && startMark(start)}
        </div>
      </div>
    </div>
    <p class="caption" id="${end}">
      Rows flow upwards. The stronger a box's colour, the more task time its operator took. "About" marks an
      estimate.
    </p>`;
}

/** Drawn last, so that nothing hides it in a graph that is zoomed out. The list above has the same links for the keyboard. */
function rankMark({ box: { node }, x, y, width }: Placed, { query, costliest }: Scene): Content {
  if (node.type !== 'operator' || !costliest.includes(node)) return null;
  const address = `#${ANCHORS.operator(query, node.id)}`;
  const mark = [
    html`<circle cx="${x + width}" cy="${y}" r="10" />`,
    html`<text x="${x + width}" y="${y + 4}">${costliest.indexOf(node) + 1}</text>`,
  ];
  return html`<a class="rank" href="${address}" tabindex="-1" aria-hidden="true">${mark}</a>`;
}

/** The frame opens at this mark's far corner. An empty image is the way to place it without a `style` attribute. */
function startMark({ x, y, width, height }: Placed): Html {
  return html`<div class="start">
    <svg width="${x + width / 2}" height="${y + height / 2}" aria-hidden="true"></svg>
  </div>`;
}

/** The stylesheet paints the fill over the stroke, which leaves only the rim of all the rectangles together. */
function outline({ members: [top], rects }: Region, stages: readonly PlanStage[], { links }: Scene): Content {
  const [main] = stages;
  if (!main) return null;
  const path = rects.map(({ x, y, width, height }) => `M${x} ${y}h${width}v${height}h${-width}z`).join('');
  const { id, status } = stages.find((stage) => stage.status !== 'succeeded') ?? main;
  const name =
    status === 'succeeded'
      ? `Stage ${id}${stages.length > 1 ? ` +${formatCount(stages.length - 1)}` : ''}`
      : `Stage ${id} ${status === 'failed' ? 'failed' : 'open'}`;
  const title = html`<title>${listOf(stages.map(stageText))}</title>`;
  const label = html`<text x="${top.x}" y="${top.y - 6}">${[title, fitText(name, STAGE_NAME_EMS)]}</text>`;
  return html`<g class="outline ${status}"><path d="${path}" />${linked(links.stage(id), label)}</g>`;
}

function stageText({ id, status, tasks, coreMs }: PlanStage): string {
  const figures = [
    status !== 'succeeded' && status,
    plural(tasks, 'task'),
    coreMs !== null && `${formatMs(coreMs)} of task time`,
  ];
  return `Stage ${id} (${joined(figures, ', ')})`;
}

function edge({ box: { node }, above, x, y, laneY }: Placed): Content {
  const isSubquery = node.type === 'operator' && node.role === 'subquery';
  const rows = node.type === 'gap' ? null : node.rowsOut;
  const middle = x + BOX_WIDTH / 2;
  const label = rows !== null && html`<text x="${middle + 7}" y="${y - 6}">${briefRows(rows)}</text>`;
  if (!above) return label;
  const sideways = above.x === x ? '' : `V${laneY}H${above.x + BOX_WIDTH / 2}`;
  const path = `M${middle} ${y}${sideways}V${above.y + above.height + 2}m-4 5l4-5l4 5`;
  const flow = FLOWS.filter((least) => (rows ?? 0) >= least).length;
  return [html`<path class="${isSubquery ? 'values' : `flow${flow}`}" d="${path}" />`, label];
}
