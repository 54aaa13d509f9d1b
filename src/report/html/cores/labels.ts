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

export const isNarrower = (a: Width, b: Width): boolean => WIDTHS[a] < WIDTHS[b];

/** Each is a class too, and says how much of the label lies to the left of its place. */
const ANCHORS = { start: 0, middle: 0.5, end: 1 };
export type Anchor = keyof typeof ANCHORS;

export interface Label {
  readonly text: string;
  /** Its place, as a share of the width. */
  readonly at: number;
  readonly anchor: Anchor;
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
  const leftOf = ({ text, at, anchor }: Label): number => at * chartPx - pixelsOf(text) * ANCHORS[anchor];
  return leftOf(a) < leftOf(b) + pixelsOf(b.text) && leftOf(b) < leftOf(a) + pixelsOf(a.text);
}
