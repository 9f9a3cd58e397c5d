// The frame around the picture: its zoom and its scroll.

/** @typedef {{ scale: number, left: number, top: number }} Position */

/** The least scale at which a picture opens: its smallest text is then 11 px. */
const READABLE = 11 / 12;
const MAX_SCALE = 3;
/** Pixels that the mouse moves before a press is a drag, and no longer a click. */
const DRAG_DISTANCE = 5;

export class Viewport {
  /** @param {HTMLElement} frame */
  constructor(frame) {
    this.frame = frame;
    /** @type {SVGSVGElement | undefined} */
    this.svg = undefined;
    this.scale = 1;

    let dragged = 0;
    frame.addEventListener("pointerdown", () => (dragged = 0));
    frame.addEventListener("pointermove", (event) => {
      // A finger scrolls by itself.
      if (event.pointerType !== "mouse" || event.buttons !== 1 || event.target === frame) return;
      dragged += Math.hypot(event.movementX, event.movementY);
      frame.scrollBy(-event.movementX, -event.movementY);
    });
    const ignoreDrag = (/** @type {Event} */ event) => {
      if (dragged >= DRAG_DISTANCE) event.stopPropagation();
    };
    frame.addEventListener("click", ignoreDrag, { capture: true });
  }

  /**
   * Shows a picture where it was left. A new one is as small as can be read, with what matters most
   * in view.
   * @param {SVGSVGElement} svg
   * @param {Position | undefined} position
   */
  show(svg, position) {
    if (svg !== this.svg) this.frame.replaceChildren(svg);
    this.svg = svg;
    this.zoom(position?.scale ?? Math.max(READABLE, this.fitting()));
    this.frame.scrollTo(position?.left ?? 0, position?.top ?? 0);
    if (position) return;
    const foremost = svg.querySelector(".shape.chosen") ?? svg.querySelector(".shape.loop");
    const shapes = [...svg.querySelectorAll(".shape")];
    if (foremost) this.reveal(foremost);
    else if (!shapes.some((shape) => this.isInView(shape))) this.reveal(shapes[0]);
  }

  /** @returns {Position} */
  position() {
    return { scale: this.scale, left: this.frame.scrollLeft, top: this.frame.scrollTop };
  }

  /**
   * The middle of the view stays where it is.
   * @param {number} wanted
   */
  zoom(wanted) {
    const { frame, svg } = this;
    if (!svg) return;
    const scale = Math.min(Math.max(wanted, this.fitting() / 2), MAX_SCALE);
    const [x, y] = [frame.clientWidth / 2, frame.clientHeight / 2];
    const left = ((frame.scrollLeft + x) * scale) / this.scale - x;
    const top = ((frame.scrollTop + y) * scale) / this.scale - y;
    this.scale = scale;
    svg.style.width = `${svg.viewBox.baseVal.width * scale}px`;
    svg.style.height = `${svg.viewBox.baseVal.height * scale}px`;
    frame.scrollTo(left, top);
  }

  fitting() {
    const { width = 1, height = 1 } = this.svg?.viewBox.baseVal ?? {};
    const frame = this.frame;
    return Math.min(1, (frame.offsetWidth - 1) / width, (frame.offsetHeight - 1) / height);
  }

  /** @param {Element} element */
  isInView(element) {
    const [box, view] = [element.getBoundingClientRect(), this.frame.getBoundingClientRect()];
    const isAcross = box.left >= view.left && box.right <= view.right;
    return isAcross && box.top >= view.top && box.bottom <= view.bottom;
  }

  /** @param {Element | null | undefined} element */
  reveal(element) {
    if (element && !this.isInView(element)) {
      element.scrollIntoView({ block: "center", inline: "center" });
    }
  }
}
