/** Zooms a drawing in a frame that scrolls. It only sets the drawing's size, so scroll bars, keys and touch work as ever. */

const MOST_SCALE = 2;
/** How much one pixel of the wheel's travel zooms. */
const WHEEL_RATE = 0.004;
/** A press that moves less is a click. */
const DRAG_PIXELS = 4;

interface Point {
  readonly x: number;
  readonly y: number;
}

function middleOf(element: Element): Point {
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}

export class Zoom {
  #scale = 1;

  constructor(
    private readonly frame: HTMLElement,
    private readonly drawing: SVGSVGElement,
  ) {
    // A pinch on a trackpad arrives in this form too.
    frame.addEventListener('wheel', (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.to(this.#scale * Math.exp(-event.deltaY * WHEEL_RATE), event);
    });
    panByDragging(frame);
  }

  get scale(): number {
    return this.#scale;
  }

  /** The scale at which the whole drawing is in view. */
  get fitting(): number {
    const { width, height } = this.drawing.viewBox.baseVal;
    const room = parseFloat(getComputedStyle(this.frame).maxHeight);
    return Math.min(1, this.frame.clientWidth / width, room / height);
  }

  /** @param fixed The point of the screen that stays where it is. */
  to(scale: number, fixed: Point = middleOf(this.frame)): void {
    const { width, height } = this.drawing.viewBox.baseVal;
    const before = this.drawing.getBoundingClientRect();
    this.#scale = Math.min(MOST_SCALE, Math.max(this.fitting, scale));
    this.drawing.setAttribute('width', String(Math.floor(width * this.#scale)));
    this.drawing.setAttribute('height', String(Math.floor(height * this.#scale)));
    this.drawing.style.setProperty('--scale', String(this.#scale));
    const after = this.drawing.getBoundingClientRect();
    this.frame.scrollBy(
      after.x + ((fixed.x - before.x) / before.width) * after.width - fixed.x,
      after.y + ((fixed.y - before.y) / before.height) * after.height - fixed.y,
    );
  }

  centre(part: Element): void {
    const [from, to] = [middleOf(this.frame), middleOf(part)];
    this.frame.scrollBy(to.x - from.x, to.y - from.y);
  }
}

/** A finger scrolls the frame without any help. */
function panByDragging(frame: HTMLElement): void {
  let press: PointerEvent | undefined;
  frame.addEventListener('pointerdown', (event) => {
    // A press on the frame itself can be on its scroll bar.
    press = event.pointerType === 'mouse' && event.target !== frame ? event : undefined;
  });
  frame.addEventListener('pointermove', (event) => {
    if (!press || event.buttons !== 1) return;
    const [dx, dy] = [press.x - event.x, press.y - event.y];
    if (!frame.hasPointerCapture(event.pointerId) && Math.hypot(dx, dy) < DRAG_PIXELS) return;
    // The click that ends the drag then goes to the frame, and not to what is under the pointer.
    frame.setPointerCapture(event.pointerId);
    frame.scrollBy(dx, dy);
    press = event;
  });
}
