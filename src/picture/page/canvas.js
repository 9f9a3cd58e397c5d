// The picture on the page: its zoom, and what is lit in it.

import { at } from "./graph.js";

/** @import { Node, Reached, Side } from "./graph.js" */

/** The least scale at which a picture opens: its smallest text is then 11 px. */
const READABLE = 11 / 12;
const MAX_SCALE = 3;
/** Arrows that are added for a choice, where the picture leaves them out. */
const MAX_ADDED_ARROWS = 200;
const STATES = ["chosen", "earlier", "later", "found"];

export class Canvas {
  /**
   * @param {HTMLElement} frame
   * @param {SVGSVGElement} svg
   */
  constructor(frame, svg) {
    this.frame = frame;
    this.svg = svg;
    this.scale = 1;
    /** @type {SVGGElement[]} */
    this.shapes = [];
    for (const shape of this.select("[data-shape]")) {
      this.shapes[Number(shape.dataset.shape)] = shape;
      shape.setAttribute("tabindex", "0");
      shape.setAttribute("role", "button");
    }
    this.rows = new Map(this.select(".row").map((row) => [Number(row.dataset.node), row]));
    this.arrows = this.select("[data-from]").map((path) => {
      // A line is too thin to click on, so a wide and invisible one lies over it.
      const target = svgElement("path", { class: "target", d: path.getAttribute("d") ?? "" });
      target.append(...path.children);
      path.after(target);
      const isMutual = path.hasAttribute("marker-start");
      const [from, to] = [Number(path.dataset.from), Number(path.dataset.to)];
      return { path, target, from, to, isMutual };
    });
    this.addedArrows = svgElement("g", { class: "added" });
    this.litArrows = svgElement("g", { class: "lit" });
    this.select("[data-shape]")[0]?.before(this.litArrows, this.addedArrows);
    this.tag = svgElement("text", { class: "tag" });
  }

  /** @param {string} selector */
  select(selector) {
    return /** @type {SVGGElement[]} */ ([...this.svg.querySelectorAll(selector)]);
  }

  /** Puts the picture on the page, as small as can be read, with what matters most in view. */
  show() {
    this.frame.replaceChildren(this.svg);
    this.zoom(Math.max(READABLE, this.fitting()));
    this.frame.scrollTo(0, 0);
    const loop = this.svg.querySelector(".shape.loop");
    const isInView = (/** @type {Element} */ shape) => this.isInView(shape);
    if (loop) this.reveal(loop);
    else if (!this.shapes.some(isInView)) this.reveal(this.svg.querySelector(".shape"));
  }

  /**
   * The middle of the view stays where it is.
   * @param {number} wanted
   */
  zoom(wanted) {
    const { frame, svg } = this;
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
    const { width, height } = this.svg.viewBox.baseVal;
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

  /**
   * A node's row in a pile, or else its first shape.
   * @param {Node} node
   */
  elementOf(node) {
    return this.rows.get(node.index) ?? this.shapes[node.shapes[0] ?? -1];
  }

  /**
   * Takes all marks away.
   * @param {boolean} fades Whether all is faded, until it is marked.
   */
  clear(fades) {
    const paths = this.arrows.map((arrow) => arrow.path);
    for (const element of [...paths, ...this.shapes, ...this.rows.values()]) {
      element.classList.remove(...STATES);
      element.classList.toggle("faded", fades);
    }
    this.litArrows.replaceChildren();
    this.addedArrows.replaceChildren();
    this.tag.remove();
  }

  /**
   * @param {Iterable<Node>} nodes
   * @param {string} state
   */
  mark(nodes, state) {
    for (const node of nodes) {
      const shapes = node.shapes.map((shape) => at(this.shapes, shape));
      for (const element of [...shapes, this.rows.get(node.index)]) {
        element?.classList.remove("faded");
        if (!element?.classList.contains("chosen")) element?.classList.add(state);
      }
    }
  }

  /**
   * Lights the arrows that have both ends among some nodes.
   * @param {Iterable<Node>} nodes
   */
  lightArrows(nodes) {
    const shapes = new Set([...nodes].flatMap((node) => node.shapes));
    for (const { path, from, to } of this.arrows) {
      if (shapes.has(from) && shapes.has(to)) this.lightArrow(path);
    }
  }

  /**
   * Arrows share stretches, so a copy goes on top of those that are faded.
   * @param {SVGElement} path
   */
  lightArrow(path) {
    path.classList.remove("faded");
    const copy = /** @type {SVGElement} */ (path.cloneNode());
    return this.litArrows.appendChild(copy);
  }

  /**
   * Writes a name above the pile that hides it.
   * @param {Node} node
   */
  nameInPile(node) {
    const pile = this.elementOf(node);
    if (!pile?.classList.contains("pile")) return;
    const { x, y } = pile.getBBox();
    this.tag.setAttribute("x", String(x));
    this.tag.setAttribute("y", String(y - 4));
    this.tag.textContent = `▾ ${node.name.slice(node.name.indexOf("/") + 1)}`;
    pile.parentElement?.append(this.tag);
  }

  /**
   * Draws the arrows to a choice's direct neighbours that the picture leaves out.
   * @param {Reached[]} neighbours
   * @param {Side} side
   */
  addArrows(neighbours, side) {
    const drawn = new Set(this.arrows.map(({ from, to }) => `${from} ${to}`));
    for (const { from, to, isMutual } of this.arrows) {
      if (isMutual) drawn.add(`${to} ${from}`);
    }
    for (const { node, from, reason, hub } of neighbours) {
      const [tail, head] = side === "earlier" ? [node.shapes[0], from.shapes[0]]
        : [from.shapes[0], node.shapes[0]];
      const isDrawn = drawn.has(`${tail} ${head}`) || hub?.shapes.length;
      if (tail === undefined || head === undefined || tail === head || isDrawn) continue;
      if (this.addedArrows.childElementCount >= MAX_ADDED_ARROWS) return;
      drawn.add(`${tail} ${head}`);
      const path = svgElement("path", {
        class: `arrow ${reason.line}`,
        stroke: reason.colour,
        "marker-end": `url(#head-${reason.colour.slice(1)})`,
        d: curve(at(this.shapes, tail).getBBox(), at(this.shapes, head).getBBox()),
      });
      this.addedArrows.append(path);
    }
  }
}

/**
 * @param {DOMRect} tail
 * @param {DOMRect} head
 */
function curve(tail, head) {
  const runsBack = head.x + head.width < tail.x;
  const [x1, y1] = [runsBack ? tail.x : tail.x + tail.width, tail.y + tail.height / 2];
  const [x2, y2] = [runsBack ? head.x + head.width : head.x, head.y + head.height / 2];
  const bend = Math.max(40, Math.abs(x2 - x1) / 2) * (runsBack ? -1 : 1);
  return `M${x1} ${y1}C${x1 + bend} ${y1} ${x2 - bend} ${y2} ${x2} ${y2}`;
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 */
function svgElement(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}
