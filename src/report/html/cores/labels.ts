/**
 * A chart is drawn in percentages, so the server cannot know how much room a label has. It works that out for a few
 * widths, and cores.css shows each label only where its chart is at least that wide.
 */

/** In pixels, narrowest first. Each name is a class. */
const WIDTHS = { 'from-narrow': 230, 'from-medium': 480, 'from-wide': 900 };
export type Width = keyof typeof WIDTHS;
const NAMES = Object.keys(WIDTHS) as Width[];

const CHARACTER_PX = 6.6;
const PADDING_PX = 7;

const pixelsOf = (text: string): number => text.length * CHARACTER_PX + PADDING_PX;

/** The narrowest chart on which a text fits into a share of the width. */
export const widthToFit = (text: string, share: number): Width | undefined =>
  NAMES.find((name) => pixelsOf(text) <= share * WIDTHS[name]);

export interface Label {
  readonly text: string;
  /** The share of the width at which it is centred. */
  readonly at: number;
}

/** Near an edge a label is not centred, or it would stick out. */
export function anchorOf({ text, at }: Label): 'start' | 'middle' | 'end' {
  const half = pixelsOf(text) / 2 / WIDTHS['from-narrow'];
  return at < half / 2 ? 'start' : at > 1 - half / 2 ? 'end' : 'middle';
}

/** For each label, the narrowest chart from which on it is clear of the labels before it. */
export function widthsToClear(labels: readonly Label[]): (Width | undefined)[] {
  const placed: { label: Label; width: Width }[] = [];
  return labels.map((label) => {
    const isClearOn = (width: Width): boolean =>
      placed.every((other) => !collide(label, other.label, Math.max(WIDTHS[width], WIDTHS[other.width])));
    const width = NAMES.find(isClearOn);
    if (width) placed.push({ label, width });
    return width;
  });
}

function collide(a: Label, b: Label, chartPx: number): boolean {
  const leftOf = (label: Label): number =>
    label.at * chartPx - pixelsOf(label.text) * { start: 0, middle: 0.5, end: 1 }[anchorOf(label)];
  return leftOf(a) < leftOf(b) + pixelsOf(b.text) && leftOf(b) < leftOf(a) + pixelsOf(a.text);
}
