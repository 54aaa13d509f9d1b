/**
 * Gives each box its place, in pixels. The root is at the top, as in the text plan.
 *
 * A tidy tree puts the boxes in levels, no closer than a column, and none of its edges cross. A stage is a connected part
 * of the tree. So an outline that follows the stage's own boxes and edges can hold no other box, and meet no other outline.
 * Between two levels is a lane, in which edges and outlines run sideways.
 */
import { hierarchy, tree } from 'd3-hierarchy';
import { groupBy } from '../../../base/statistics.js';
import { inSameStages, stagesOf, type Box } from './boxes.js';

export const BOX_WIDTH = 216;
/** Between a box and its stage's outline. */
const PADDING = 6;
/** Between two outlines. */
const CLEARANCE = 4;
const COLUMN = BOX_WIDTH + 2 * PADDING + 2 * CLEARANCE;
const LANE = 12;
/** Above each box, for its rows and the name of its stage. */
const HEADER = 20;
const MARGIN = 16;

interface Rect {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

export interface Placed extends Rect {
  readonly box: Box;
  readonly above: Placed | undefined;
  /** The height at which its edge runs sideways. */
  readonly laneY: number;
}

/** Connected boxes that ran in the same stages, or in none. */
export interface Region {
  readonly stages: readonly number[];
  /** From the top. */
  readonly members: readonly [Placed, ...Placed[]];
  /** Together they are the area within its outline. */
  readonly rects: readonly Rect[];
}

export interface Layout {
  readonly width: number;
  readonly height: number;
  /** From the top. */
  readonly regions: readonly Region[];
}

export function layOut(root: Box, heightOf: (box: Box) => number): Layout {
  const nodes = tree<Box>()
    .nodeSize([COLUMN, 1])
    .separation(() => 1)(hierarchy(root, ({ inputs }) => inputs))
    .descendants();
  const left = Math.min(...nodes.map(({ x }) => x));
  const placed = new Map<Box | undefined, Placed>();
  const tops = new Map<Placed, Placed>();
  let bottom = MARGIN;

  for (const level of groupBy(nodes, ({ depth }) => depth).values()) {
    const needsLane = level.some(
      ({ data, parent }) =>
        parent && (parent.data.inputs.length > 1 || !inSameStages(data.node, parent.data.node)),
    );
    const laneY = bottom + (needsLane ? PADDING + CLEARANCE + LANE / 2 : 0);
    const y = laneY + (needsLane ? LANE / 2 + CLEARANCE : CLEARANCE) + HEADER;
    for (const { data: box, parent, x } of level) {
      const above = placed.get(parent?.data);
      const size = { width: BOX_WIDTH, height: heightOf(box) };
      const own = { box, above, laneY, x: Math.round(x - left) + MARGIN, y, ...size };
      placed.set(box, own);
      tops.set(own, (above && inSameStages(box.node, above.box.node) ? tops.get(above) : undefined) ?? own);
      bottom = Math.max(bottom, y + own.height);
    }
  }

  const all = [...placed.values()];
  return {
    width: Math.max(...all.map(({ x }) => x)) + BOX_WIDTH + MARGIN,
    height: bottom + MARGIN,
    regions: [...groupBy(all, (each) => tops.get(each)).values()].map((members) => ({
      stages: stagesOf(members[0].box.node),
      members,
      rects: members.flatMap((member, index) => rectsOf(member, index > 0 ? member.above : undefined)),
    })),
  };
}

/** The area around a box, and along its edge up to the box of the same stage that it feeds. */
function rectsOf({ x, y, height, laneY }: Placed, above: Placed | undefined): Rect[] {
  const span = (from: number, to: number, top: number, bottom: number): Rect => ({
    x: Math.min(from, to) - PADDING,
    y: top,
    width: Math.abs(to - from) + BOX_WIDTH + 2 * PADDING,
    height: bottom - top,
  });
  const end = y + height + PADDING;
  if (!above) return [span(x, x, y - HEADER, end)];
  if (above.x === x) return [span(x, x, above.y, end)];
  return [
    span(above.x, above.x, above.y, laneY),
    span(above.x, x, laneY - LANE / 2, laneY + LANE / 2),
    span(x, x, laneY, end),
  ];
}
