/** Draws one box. Its `title` has the details, which the page's script shows below the graph. */
import { formatMs, plural } from '../../../base/format.js';
import { titleOf } from '../../../model/findings/report.js';
import type { PlanGraph, PlanOperator } from '../../../views/schemas/pages/plan-graph.js';
import { html, type Content, type Html } from '../html.js';
import { linked } from '../parts.js';
import { ANCHORS, type RunLinks } from '../run-links.js';
import type { Box } from './boxes.js';
import { fitText } from './fit-text.js';
import { BOX_WIDTH, type Placed } from './layout.js';
import { bytesText, detailsOf, joined, shareOfQuery, spillText, timeText, wrappersText } from './words.js';

export interface Scene {
  readonly query: string;
  readonly graph: PlanGraph;
  /** Costliest first. */
  readonly costliest: readonly PlanOperator[];
  /** Where the graph opens. */
  readonly start: PlanOperator | undefined;
  /** The ids of the operators that the graph has. */
  readonly shown: ReadonlySet<number>;
  readonly links: RunLinks;
}

interface Line {
  readonly text: string;
  /** Both are bold. */
  readonly kind?: 'op' | 'time';
  /** The class of a coloured ground behind it. */
  readonly tag?: string;
  readonly address?: string;
}

const LINE_HEIGHT = 16;
const TAG_HEIGHT = 20;
const INSET = 8;
const FONT_SIZE = 11;
const BOLD_WIDTH = 1.08;
/** Each shade starts at this share of the costliest operator's time. */
const SHADES = [0.02, 0.1, 0.3, 0.7];

const heightOfLine = ({ tag }: Line): number => (tag ? TAG_HEIGHT : LINE_HEIGHT);

export const heightOf = (box: Box, scene: Scene): number =>
  linesOf(box, scene).reduce((height, line) => height + heightOfLine(line), INSET);

function shadeOf({ coreMs }: PlanOperator, [costliest]: readonly PlanOperator[]): string {
  const share = (coreMs ?? 0) / (costliest?.coreMs ?? Infinity);
  return `heat${SHADES.filter((least) => share >= least).length}`;
}

function linesOf({ node }: Box, scene: Scene): Line[] {
  switch (node.type) {
    case 'operator':
      return operatorLines(node, scene);
    case 'reuse': {
      const { original } = node;
      const isShown = original !== null && scene.shown.has(original);
      const address = isShown ? `#${ANCHORS.operator(scene.query, original)}` : undefined;
      return [
        { text: node.name },
        { text: original === null ? 'reused' : `reuses operator ${original}`, address },
      ];
    }
    case 'gap':
      return [
        { text: `${node.operators > 0 ? plural(node.operators, 'operator') : 'Reused parts'} left out` },
        ...(node.coreMs === null ? [] : [{ text: formatMs(node.coreMs) }]),
      ];
  }
}

function operatorLines(operator: PlanOperator, { graph, costliest, links }: Scene): Line[] {
  const { name, subject, coreMs, adaptations, findings } = operator;
  const isRanked = costliest.includes(operator);
  const figures = joined([
    Boolean(coreMs) && timeText(operator),
    isRanked && shareOfQuery(operator, graph),
    !isRanked && bytesText(operator),
  ]);
  const lines: Line[] = [
    { text: name, kind: 'op' },
    { text: subject ?? '' },
    { text: figures, kind: isRanked ? 'time' : undefined },
    { text: joined([isRanked && bytesText(operator), spillText(operator)]) },
    ...adaptations.map((change) => ({ text: `AQE: ${change}`, tag: 'aqe' })),
    ...findings.map((finding) => ({
      text: `⚑ ${titleOf(finding)}`,
      tag: `pin ${finding.severity}`,
      address: links.finding(finding.fingerprint),
    })),
  ];
  return lines.filter(({ text }) => text !== '');
}

/** @param above The position among the drawn boxes of the one that it feeds, which the arrow keys follow. */
export function drawBox({ box, x, y, height }: Placed, above: number | undefined, scene: Scene): Html {
  const { node, wrappers } = box;
  const anchor = ({ id }: PlanOperator): string => ANCHORS.operator(scene.query, id);
  const ground = wrappers.reduce(
    (inner, wrapper) => html`<g id="${anchor(wrapper)}">${inner}</g>`,
    html`<rect width="${BOX_WIDTH}" height="${height}" rx="5" />`,
  );
  const lines = linesOf(box, scene);
  const heading = node.type === 'operator' ? detailsOf(node) : lines.map(({ text }) => text).join('\n');
  const title = html`<title>${joined([heading, wrappersText(wrappers)], '\n')}</title>`;
  const place = html`transform="translate(${x} ${y})" data-above="${above}"`;
  const parts = [title, ground, drawLines(lines)];
  if (node.type !== 'operator') return html`<g class="box absent" ${place}>${parts}</g>`;

  const classes = `box ${shadeOf(node, scene.costliest)}${node === scene.start ? ' first' : ''}`;
  return html`<g class="${classes}" id="${anchor(node)}" ${place}>${parts}</g>`;
}

function drawLines(lines: readonly Line[]): Content {
  let top = INSET / 2;
  return lines.map((line) => {
    const { text, kind, tag, address } = line;
    const [y, height] = [top, heightOfLine(line)];
    top += height;
    const fitted = fitText(text, (BOX_WIDTH - 2 * INSET) / FONT_SIZE / (kind ? BOLD_WIDTH : 1));
    const baseline = y + height / 2 + 4;
    // prettier-ignore
    const words = html`<text x="${INSET}" y="${baseline}"${kind && html` class="${kind}"`}>${fitted}</text>`;
    if (!tag) return linked(address, words);
    const ground = html`<rect x="4" y="${y + 1}" width="${BOX_WIDTH - 8}" height="${height - 2}" rx="3" />`;
    return html`<g class="${tag}">${linked(address, [ground, words])}</g>`;
  });
}
