/** Gives a plan's graph its zoom buttons, and shows the details of the operator that the reader chooses. */
import { element } from './element.js';
import { Zoom } from './zoom.js';

const ZOOM_STEP = 1.4;
/** Below this scale, the text is too small to read. */
const READABLE = 0.8;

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
    const next = chosen && neighbours(boxes, chosen, event.key);
    if (!next || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (next[0]) goTo(next[0]);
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
    element('button', {
      type: 'button',
      textContent,
      ariaLabel,
      onclick: () => {
        zoom.to(scale());
      },
    });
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

const cornerOf = (box: SVGGElement): DOMMatrix => box.transform.baseVal.getItem(0).matrix;

/** The boxes to which a key leads, nearest first: up and down along the edges, and sideways within a level. */
function neighbours(
  boxes: readonly SVGGElement[],
  from: SVGGElement,
  key: string,
): SVGGElement[] | undefined {
  const [{ e: x, f: y }, position] = [cornerOf(from), String(boxes.indexOf(from))];
  const beside = (side: number) => (box: SVGGElement) =>
    cornerOf(box).f === y && Math.sign(cornerOf(box).e - x) === side;
  const tests: Record<string, (box: SVGGElement, index: number) => boolean> = {
    ArrowUp: (_, index) => String(index) === from.dataset.above,
    ArrowDown: (box) => box.dataset.above === position,
    ArrowLeft: beside(-1),
    ArrowRight: beside(1),
  };
  const distance = (box: SVGGElement): number => Math.abs(cornerOf(box).e - x);
  const test = tests[key];
  return test && boxes.filter(test).sort((a, b) => distance(a) - distance(b));
}
