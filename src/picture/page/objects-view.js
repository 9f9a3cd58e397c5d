// One app's objects. The picture stands still, and a choice lights a part of it.

import { SIDES, at, counted, make } from "../drawing/common.js";
import { attach } from "../drawing/diagram.js";
import { Canvas } from "./canvas.js";
import { Graph, walk } from "./graph.js";
import { Panel } from "./panel.js";

/** @import { Address } from "./address.js" */
/** @import { DrawnArrow } from "./canvas.js" */
/** @import { Details, Node } from "./graph.js" */
/** @import { Shell } from "./page.js" */

export class ObjectsView {
  /**
   * @param {Details} details
   * @param {SVGSVGElement} svg
   * @param {Shell} shell
   * @param {Node} [app] The app that was opened, on a page of apps.
   */
  constructor(details, svg, shell, app) {
    this.graph = new Graph(details);
    this.canvas = new Canvas(svg);
    this.panel = new Panel(this.graph, (node) => this.choose(node));
    this.shell = shell;
    this.app = app;
    for (const [index, shape] of this.canvas.shapes.entries()) {
      attach(shape, { run: () => this.chooseShape(this.graph.members(index)) });
    }
    svg.addEventListener("click", ({ target }) => {
      const arrow = this.canvas.arrowAt(target);
      if (arrow) this.chooseArrow(arrow);
      else if (!(/** @type {Element} */ (target).closest(".shape"))) shell.go(this.unchosen());
    });
  }

  /** @param {Address} address */
  searchIn(address) {
    return address.find ?? "";
  }

  /**
   * The address with this search, or the present one, and with nothing chosen.
   * @param {string} [find]
   * @returns {Address}
   */
  unchosen(find) {
    return { object: undefined, index: undefined, ...(find === undefined ? {} : { find }) };
  }

  /** @param {Node} node */
  choose(node) {
    this.shell.go({ object: node.name, index: String(node.index) });
    this.reveal(node);
    this.shell.focusPanel();
  }

  /**
   * @param {Address} address
   * @param {Node[] | undefined} found
   */
  show(address, found) {
    const { graph, canvas, panel, shell } = this;
    shell.showPicture(`objects ${this.app?.name}`, canvas.svg);
    const named = graph.nodes.filter((node) => node.name === address.object);
    const chosen = named.find((node) => String(node.index) === address.index) ?? named[0];
    if (chosen?.isHub) {
      const members = chosen.earlier.map((edge) => edge.earlier);
      const content = panel.group("What one selector, glob or rule matches", members);
      this.showSides([chosen], content, ["later"]);
    } else if (chosen) {
      const content = panel.node(chosen);
      if (chosen.shapes.length === 0) content.push(make("p", ["It is not in the picture."]));
      this.showSides([chosen], content);
      canvas.nameInPile(chosen);
    } else {
      canvas.clear(found !== undefined);
      canvas.mark(found ?? [], "found");
      shell.showPanel(found ? panel.found(found) : panel.overview(this.app));
    }
  }

  /** @param {Node} node */
  reveal(node) {
    this.shell.viewport.reveal(this.canvas.elementOf(node));
  }

  /**
   * Lights both sides of some nodes, and lists them below a heading.
   * @param {Node[]} nodes
   * @param {HTMLElement[]} content
   */
  showSides(nodes, content, listed = SIDES) {
    const { canvas, panel } = this;
    const chosen = new Set(nodes);
    const lists = [];
    let leftOut = 0;
    canvas.clear(true);
    canvas.mark(nodes, "chosen");
    for (const side of SIDES) {
      const { reached, seen } = walk(nodes, side);
      canvas.mark(seen, side);
      canvas.lightArrows(seen);
      leftOut += canvas.addArrows(reached.filter(({ from }) => chosen.has(from)), side);
      if (listed.includes(side)) lists.push(...panel.side(nodes, side, reached));
    }
    const note = `The picture leaves out ${counted(leftOut, "arrow")}. The lists have all.`;
    this.shell.showPanel([...content, ...(leftOut > 0 ? [make("p", [note])] : []), ...lists]);
  }

  /** @param {Node[]} nodes */
  chooseShape(nodes) {
    if (nodes.length === 1) {
      this.choose(at(nodes, 0));
      return;
    }
    this.shell.go(this.unchosen());
    this.showSides(nodes, this.panel.group(`${nodes.length} objects in one pile`, nodes));
    this.shell.focusPanel();
  }

  /** @param {DrawnArrow} arrow */
  chooseArrow({ from, to, isMutual, path }) {
    const { graph, canvas } = this;
    const back = isMutual ? graph.edgesBetween(to, from) : [];
    canvas.clear(true);
    canvas.mark(graph.members(from), "earlier");
    canvas.mark(graph.members(to), "later");
    canvas.lightArrow(path).classList.add("chosen");
    this.shell.showPanel(this.panel.arrow(graph.edgesBetween(from, to).concat(back)));
  }
}
