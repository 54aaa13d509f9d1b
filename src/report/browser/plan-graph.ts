/** Gives a plan's graph its zoom buttons, and shows the details of the operator that the reader chooses. */
import { element } from './element.js';
import { Zoom } from './zoom.js';

const ZOOM_STEP = 1.4;
/** Below this scale, the text is too small to read. */
const READABLE = 0.8;
const DIRECTIONS: Readonly<Record<string, readonly [x: number, y: number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export function makeExplorable(graph: Element): void {
  const frame = graph.querySelector<HTMLElement>('.viewport');
  const drawing = graph.querySelector<SVGSVGElement>('.drawing');
  if (!frame || !drawing) return;
  const zoom = new Zoom(frame, drawing);
  const boxes = [...drawing.querySelectorAll<SVGGElement>('.box')];
  const about = element('div', { className: 'about', ariaLive: 'polite' });
  let chosen: SVGGElement | undefined;

  const choose = (box: SVGGElement): void => {
    chosen?.classList.remove('chosen');
    box.classList.add('chosen');
    chosen = box;
    about.replaceChildren(...detailsOf(box).map((textContent) => element('p', { textContent })));
  };
  const goTo = (box: SVGGElement): void => {
    choose(box);
    if (zoom.scale < READABLE) zoom.to(1);
    zoom.centre(box);
  };
  const goToTarget = (): boolean => {
    const box = drawing.querySelector(':target')?.closest<SVGGElement>('.box');
    if (!box) return false;
    goTo(box);
    graph.scrollIntoView({ block: 'center' });
    frame.focus({ preventScroll: true });
    return true;
  };

  frame.addEventListener('click', ({ target }) => {
    const box = target instanceof Element && !target.closest('a') && target.closest<SVGGElement>('.box');
    if (box) (zoom.scale < READABLE ? goTo : choose)(box);
  });
  frame.addEventListener('keydown', (event) => {
    const direction = DIRECTIONS[event.key];
    if (!direction || !chosen || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    goTo(nearest(boxes, chosen, direction) ?? chosen);
  });
  addEventListener('hashchange', goToTarget);
  // A link to the address that the page already has raises no event, though the reader may have moved on.
  addEventListener('click', ({ target }) => {
    if (target instanceof Element && target.closest('a')?.getAttribute('href') === location.hash)
      setTimeout(goToTarget);
  });

  graph.classList.add('zoomable');
  frame.before(toolbar(zoom));
  frame.after(about);
  // A graph that is folded away has no size yet.
  const opening = new ResizeObserver(() => {
    if (frame.clientWidth === 0) return;
    opening.disconnect();
    requestAnimationFrame(() => {
      zoom.to(zoom.fitting >= READABLE ? zoom.fitting : 1);
      const start = drawing.querySelector<SVGGElement>('.first') ?? boxes[0];
      if (!goToTarget() && start) goTo(start);
    });
  });
  opening.observe(frame);
}

function toolbar(zoom: Zoom): HTMLElement {
  const button = (textContent: string, ariaLabel: string, scale: () => number): HTMLElement =>
    element('button', { type: 'button', textContent, ariaLabel, onclick: () => zoom.to(scale()) });
  const bar = element('div', { className: 'zoom' });
  bar.append(
    element('span', { className: 'muted', textContent: 'Click a box, or use the arrow keys' }),
    button('−', 'Zoom out', () => zoom.scale / ZOOM_STEP),
    button('+', 'Zoom in', () => zoom.scale * ZOOM_STEP),
    button('Fit', 'Fit the whole plan', () => zoom.fitting),
  );
  return bar;
}

function detailsOf(box: Element): string[] {
  const titles = [box.querySelector('title'), box.parentElement?.querySelector('.outline title')];
  return titles.flatMap((title) => title?.textContent.split('\n') ?? []);
}

/** The nearest box that way: on the same level, or on the next one. Boxes of a level share their top edge. */
function nearest(
  boxes: readonly SVGGElement[],
  from: SVGGElement,
  [dx, dy]: readonly [number, number],
): SVGGElement | undefined {
  const cornerOf = (box: SVGGElement): DOMMatrix => box.transform.baseVal.getItem(0).matrix;
  return boxes
    .map((box) => ({ box, x: cornerOf(box).e - cornerOf(from).e, y: cornerOf(box).f - cornerOf(from).f }))
    .filter(({ x, y }) => (dx === 0 ? y * dy > 0 : y === 0 && x * dx > 0))
    .sort((a, b) => Math.abs(a.y) - Math.abs(b.y) || Math.abs(a.x) - Math.abs(b.x))[0]?.box;
}
