// The picture of one app's objects, and what is lit in it.

import { at, svgElement } from "../drawing/common.js";

/** @import { Side } from "../drawing/common.js" */
/** @import { Node, Reached } from "./graph.js" */
/** @typedef {{ path: SVGElement, target: SVGElement, from: number, to: number, isMutual: boolean }} DrawnArrow */

/** Arrows that are added for a choice, where the picture leaves them out. */
const MAX_ADDED_ARROWS = 200;
const STATES = ["chosen", "earlier", "later", "found"];

export class Canvas {
  /** @param {SVGSVGElement} svg */
  constructor(svg) {
    this.svg = svg;
    /** @type {SVGGElement[]} */
    this.shapes = [];
    for (const shape of this.select("[data-shape]")) {
      this.shapes[Number(shape.dataset.shape)] = shape;
    }
    this.arrows = this.select("[data-from]").map(makeClickable);
    /** @type {DrawnArrow[]} */
    this.added = [];
    this.addedArrows = svgElement("g", { class: "added" });
    this.litArrows = svgElement("g", { class: "lit" });
    this.select("[data-shape]")[0]?.before(this.litArrows, this.addedArrows);
    this.tag = svgElement("text", { class: "tag" });
  }

  /** @param {string} selector */
  select(selector) {
    return /** @type {SVGGElement[]} */ ([...this.svg.querySelectorAll(selector)]);
  }

  /** @param {Node} node */
  elementOf(node) {
    return this.shapes[node.shapes[0] ?? -1];
  }

  /** @param {EventTarget | null} element */
  arrowAt(element) {
    return [...this.arrows, ...this.added].find(({ target }) => target === element);
  }

  /**
   * Takes all marks away.
   * @param {boolean} fades Whether all is faded, until it is marked.
   */
  clear(fades) {
    const paths = this.arrows.map((arrow) => arrow.path);
    for (const element of [...paths, ...this.shapes]) {
      element.classList.remove(...STATES);
      element.classList.toggle("faded", fades);
    }
    this.litArrows.replaceChildren();
    this.addedArrows.replaceChildren();
    this.added = [];
    this.tag.remove();
  }

  /**
   * @param {Iterable<Node>} nodes
   * @param {string} state
   */
  mark(nodes, state) {
    for (const node of nodes) {
      for (const { classList } of node.shapes.map((shape) => at(this.shapes, shape))) {
        classList.remove("faded");
        if (!classList.contains("chosen")) classList.add(state);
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
   * @returns {number} How many there was no room for.
   */
  addArrows(neighbours, side) {
    const drawn = new Set(this.arrows.map(({ from, to }) => `${from} ${to}`));
    for (const { from, to, isMutual } of this.arrows) {
      if (isMutual) drawn.add(`${to} ${from}`);
    }
    let leftOut = 0;
    for (const { node, from, reason, hub } of neighbours) {
      const [tail, head] = side === "earlier" ? [node.shapes[0], from.shapes[0]]
        : [from.shapes[0], node.shapes[0]];
      const isDrawn = drawn.has(`${tail} ${head}`) || hub?.shapes.length;
      if (tail === undefined || head === undefined || tail === head || isDrawn) continue;
      drawn.add(`${tail} ${head}`);
      if (this.added.length >= MAX_ADDED_ARROWS) {
        leftOut += 1;
        continue;
      }
      const path = svgElement("path", {
        class: `arrow ${reason.line}`,
        stroke: reason.colour,
        "marker-end": `url(#head-${reason.colour.slice(1)})`,
        "data-from": tail,
        "data-to": head,
        d: curve(at(this.shapes, tail).getBBox(), at(this.shapes, head).getBBox()),
      });
      this.addedArrows.append(path);
      this.added.push(makeClickable(path));
    }
    return leftOut;
  }
}

/**
 * A line is too thin to click on, so a wide and invisible one is laid over it.
 * @param {SVGElement} path
 * @returns {DrawnArrow}
 */
function makeClickable(path) {
  const attributes = { class: "target", d: path.getAttribute("d") ?? "" };
  const target = svgElement("path", attributes, [...path.children]);
  path.after(target);
  const [from, to] = [Number(path.dataset.from), Number(path.dataset.to)];
  return { path, target, from, to, isMutual: path.hasAttribute("marker-start") };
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
