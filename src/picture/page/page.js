// Ties the picture, the panel and the search to the mouse and the keyboard.

import { Canvas } from "./canvas.js";
import { Graph, at, relatives, walk } from "./graph.js";
import { Panel } from "./panel.js";

/** @import { Details, Node, Side } from "./graph.js" */

/** What Up and Down stop at in the panel. */
const STOPS = "button, summary";
const ZOOM_STEP = 1.25;
/** Pixels that the mouse moves before a press is a drag, and no longer a click. */
const DRAG_DISTANCE = 5;
/** @type {Side[]} */
const SIDES = ["earlier", "later"];

const search = /** @type {HTMLInputElement} */ (byId("search"));
const frame = byId("canvas");
const aside = byId("panel");
const firstView = makeView(document.title, frame.firstElementChild, readJson("details"));
let view = firstView;
/** @type {Node | undefined} The app whose own waves are shown. */
let openApp;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
function readJson(id) {
  return JSON.parse(byId(id).textContent ?? "");
}

/**
 * @param {string} title
 * @param {Element | null} svg
 * @param {Details} details
 */
function makeView(title, svg, details) {
  const graph = new Graph(details);
  const canvas = new Canvas(frame, /** @type {SVGSVGElement} */ (svg));
  return { title, graph, canvas, panel: new Panel(graph, { choose, open }) };
}

/** @param {Node} app */
function viewOfApp(app) {
  const { svg, details } = readJson(`waves-${app.waves}`);
  const parsed = new DOMParser().parseFromString(svg, "image/svg+xml");
  return makeView(app.name, document.importNode(parsed.documentElement, true), details);
}

/**
 * The address names the open app, so that the browser's Back and Reload work.
 * @param {Node} app
 */
function open(app) {
  location.hash = `app=${encodeURIComponent(app.name)}&node=${app.index}`;
}

function followAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const apps = firstView.graph.nodes.filter((node) => {
    return node.name === wanted.get("app") && node.waves !== undefined;
  });
  const closedApp = openApp;
  // Apps of two Argo CDs may share a name.
  openApp = apps.find((node) => String(node.index) === wanted.get("node")) ?? apps[0];
  view = openApp ? viewOfApp(openApp) : firstView;

  const { noun, findingCounts } = view.graph.details;
  const severity = findingCounts.error ? "error" : "warning";
  const count = findingCounts[severity] ?? 0;
  const textContent = `${count} ${severity}${count === 1 ? "" : "s"}`;
  Object.assign(byId("problems"), { textContent, className: severity, hidden: count === 0 });
  byId("title").textContent = document.title = view.title;
  byId("back").hidden = !openApp;
  search.placeholder = `Search ${noun}s (press /)`;
  search.ariaLabel = `Search ${noun}s`;
  view.canvas.show();
  clear();
  if (openApp) focusPanel();
  else if (closedApp) choose(closedApp);
}

/** @param {HTMLElement[]} content */
function showPanel(content) {
  aside.replaceChildren(...content);
  aside.scrollTo(0, 0);
}

function focusPanel() {
  aside.querySelector("h2")?.focus();
}

function clear() {
  search.value = "";
  showMatches();
}

/** Shows the matches of the search, or else the whole picture. */
function showMatches() {
  const { graph, canvas, panel } = view;
  const found = search.value.trim() ? graph.find(search.value) : undefined;
  canvas.clear(found !== undefined);
  canvas.mark(found ?? [], "found");
  byId("count").textContent = found ? `${found.length} found` : "";
  showPanel(found ? panel.found(found) : panel.overview());
  if (found?.[0]) canvas.reveal(canvas.elementOf(found[0]));
}

/**
 * Lights both sides of some nodes, and lists them below a heading.
 * @param {Node[]} nodes
 * @param {HTMLElement[]} content
 */
function showSides(nodes, content, listed = SIDES) {
  const { canvas, panel } = view;
  const chosen = new Set(nodes);
  const families = [];
  canvas.clear(true);
  canvas.mark(nodes, "chosen");
  for (const side of SIDES) {
    const { reached, seen } = walk(nodes, side);
    const family = relatives(nodes, side);
    const lit = [...seen, ...family.map(({ node }) => node)];
    canvas.mark(lit, side);
    canvas.lightArrows(lit);
    canvas.addArrows([...reached.filter(({ from }) => chosen.has(from)), ...family], side);
    if (listed.includes(side)) content.push(...panel.side(nodes, side, reached));
    families.push(...panel.family(nodes, side, family));
  }
  showPanel([...content, ...families]);
}

/** @param {Node} node */
function showNode(node) {
  const { canvas, panel } = view;
  if (node.isHub) {
    const members = node.earlier.map((edge) => edge.earlier);
    showSides([node], panel.group("What one selector, glob or rule matches", members), ["later"]);
  } else {
    showSides([node], panel.node(node));
    canvas.nameInPile(node);
  }
}

/**
 * A choice in the panel or the search, which replaces the button that had the focus.
 * @param {Node} node
 */
function choose(node) {
  showNode(node);
  view.canvas.elementOf(node)?.scrollIntoView({ block: "center", inline: "center" });
  focusPanel();
}

/**
 * The nodes that a row of a pile, or a shape, stands for.
 * @param {Element} element
 */
function nodesAt(element) {
  const found = /** @type {SVGElement | null} */ (element.closest("[data-node], [data-shape]"));
  if (!found) return [];
  const { node, shape } = found.dataset;
  return node ? [at(view.graph.nodes, Number(node))] : view.graph.members(Number(shape));
}

/** @param {Element} element */
function chooseInPicture(element) {
  const { graph, canvas, panel } = view;
  const nodes = nodesAt(element);
  const arrow = canvas.arrows.find(({ target }) => target === element);
  if (nodes.length === 1) {
    showNode(at(nodes, 0));
  } else if (nodes.length > 1) {
    showSides(nodes, panel.group(`${nodes.length} ${panel.noun}s in one pile`, nodes));
  } else if (arrow) {
    const { from, to, isMutual, path } = arrow;
    const back = isMutual ? graph.edgesBetween(to, from) : [];
    canvas.clear(true);
    canvas.mark(graph.members(from), "earlier");
    canvas.mark(graph.members(to), "later");
    canvas.lightArrow(path).classList.add("chosen");
    showPanel(panel.arrow(graph.edgesBetween(from, to).concat(back)));
  } else {
    showMatches();
  }
}

/**
 * Up and Down move through the search box and the panel's buttons.
 * @param {number} step
 */
function moveFocus(step) {
  const stops = /** @type {HTMLElement[]} */ ([search, ...aside.querySelectorAll(STOPS)]);
  const current = stops.findIndex((stop) => stop === document.activeElement);
  stops[Math.max(0, Math.max(0, current) + step)]?.focus();
}

/**
 * Whether a key was taken.
 * @param {string} key
 * @param {Element} target
 */
function press(key, target) {
  const inSearch = target === search;
  // A name has slashes, so one is typed where there is something to go on from.
  const isTyping = inSearch && search.selectionStart !== 0;
  if (key === "/" && !isTyping) {
    search.focus();
    search.select();
  } else if (key === "Escape") {
    const losesFocus = aside.contains(target);
    clear();
    if (losesFocus) search.focus();
  } else if (["ArrowDown", "ArrowUp"].includes(key) && (inSearch || aside.contains(target))) {
    moveFocus(key === "ArrowDown" ? 1 : -1);
  } else if (key === "Enter" && inSearch) {
    const best = search.value.trim() && view.graph.find(search.value)[0];
    if (best) choose(best);
  } else if (["Enter", " "].includes(key) && target.matches("[data-shape]")) {
    chooseInPicture(target);
  } else {
    return false;
  }
  return true;
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (press(event.key, /** @type {Element} */ (event.target))) event.preventDefault();
});
search.addEventListener("input", showMatches);

let dragged = 0;
frame.addEventListener("pointerdown", () => (dragged = 0));
frame.addEventListener("pointermove", (event) => {
  // A finger scrolls by itself.
  if (event.pointerType !== "mouse" || event.buttons !== 1 || event.target === frame) return;
  dragged += Math.hypot(event.movementX, event.movementY);
  frame.scrollBy(-event.movementX, -event.movementY);
});
frame.addEventListener("click", (event) => {
  if (dragged < DRAG_DISTANCE) chooseInPicture(/** @type {Element} */ (event.target));
});
frame.addEventListener("dblclick", (event) => {
  const [node, other] = nodesAt(/** @type {Element} */ (event.target));
  if (node?.waves !== undefined && !other) open(node);
});

byId("smaller").addEventListener("click", () => view.canvas.zoom(view.canvas.scale / ZOOM_STEP));
byId("larger").addEventListener("click", () => view.canvas.zoom(view.canvas.scale * ZOOM_STEP));
byId("fit").addEventListener("click", () => view.canvas.zoom(view.canvas.fitting()));
byId("back").addEventListener("click", () => (location.hash = ""));
byId("problems").addEventListener("click", () => {
  clear();
  aside.querySelector("h3.error, h3.warning")?.scrollIntoView();
});
window.addEventListener("hashchange", followAddress);
followAddress();
