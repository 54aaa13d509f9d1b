/** What the rows of the timeline share. */
import { html, type Content, type Html } from '../html.js';

/** A narrower bar could not be seen. */
const MIN_WIDTH = 0.003;

/** Where an interval lies, in shares of the width. */
export function placeOf(
  { startMs, ms }: { readonly startMs: number; readonly ms: number },
  totalMs: number,
): { x: number; width: number } {
  const width = Math.max(ms / totalMs, MIN_WIDTH);
  return { x: Math.min(startMs / totalMs, 1 - width), width };
}

/** `title` shows under the pointer, and names the mark for a screen reader. */
export function mark(kind: string, title: string, address: string | undefined, shapes: Content): Html {
  return address === undefined
    ? html`<g class="${kind}" role="img"><title>${title}</title>${shapes}</g>`
    : html`<a class="${kind}" href="${address}"><title>${title}</title>${shapes}</a>`;
}

/** A named strip of the chart. */
export function row(name: Content, heightPx: number, content: Content): Html {
  return html`<span class="row-name">${name}</span><svg height="${heightPx}">${content}</svg>`;
}
