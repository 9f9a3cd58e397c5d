// Ties the header, the panel and the keyboard to the view that the address names.

import { at, counted } from "../drawing/common.js";
import { drawSample } from "../drawing/diagram.js";
import { readAddress, savePosition, savedPosition, writeAddress } from "./address.js";
import { AppsView } from "./apps-view.js";
import { ObjectsView } from "./objects-view.js";
import { Viewport } from "./viewport.js";

/** @import { Address } from "./address.js" */
/** @import { Details, Node } from "./graph.js" */
/**
 * What a view may ask of the page.
 * @typedef {object} Shell
 * @property {(changes: Address) => void} go
 * @property {(name: string, svg: SVGSVGElement) => void} showPicture
 * @property {(content: HTMLElement[]) => void} showPanel
 * @property {() => void} focusPanel
 * @property {Viewport} viewport
 */

/** What Up and Down stop at in the panel. */
const STOPS = "button, summary";
const ZOOM_STEP = 1.25;
/** Milliseconds. Browsers limit how often the history may be written. */
const SAVE_DELAY = 200;

const search = /** @type {HTMLInputElement} */ (byId("search"));
const unheldOnly = /** @type {HTMLInputElement} */ (byId("unheld"));
const aside = byId("panel");
const viewport = new Viewport(byId("canvas"));
const pageTitle = document.title;
/** @type {Shell} */
const shell = { go, showPicture, showPanel, focusPanel, viewport };
const firstView = makeFirstView(readJson("details"));
/** @type {AppsView | ObjectsView} */
let view = firstView;
/** The name of the picture that is shown, under which its zoom and scroll are saved. */
let picture = "";
let saveTimer = 0;
let wasAppClicked = false;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
function readJson(id) {
  return JSON.parse(byId(id).textContent ?? "");
}

/** @param {Details} details */
function makeFirstView(details) {
  if (details.noun === "app") return new AppsView(details, shell);
  const svg = /** @type {SVGSVGElement} */ (viewport.frame.firstElementChild);
  return new ObjectsView(details, svg, shell);
}

/** @param {Node} app */
function viewOfWaves(app) {
  if (view instanceof ObjectsView && view.app === app) return view;
  const { svg, details } = readJson(`waves-${app.waves}`);
  const parsed = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  const imported = /** @type {Element} */ (document.importNode(parsed, true));
  return new ObjectsView(details, /** @type {SVGSVGElement} */ (imported), shell, app);
}

/** @param {Address} changes */
function go(changes, isStep = true) {
  save();
  writeAddress(changes, isStep);
  followAddress();
}

function save() {
  clearTimeout(saveTimer);
  savePosition(picture, viewport.position());
}

function saveSoon() {
  clearTimeout(saveTimer);
  saveTimer = setTimeout(save, SAVE_DELAY);
}

function followAddress() {
  clearTimeout(saveTimer);
  const address = readAddress();
  const openApp = firstView.graph.nodes.find((node) => {
    return node.name === address.app && node.waves !== undefined;
  });
  view = openApp ? viewOfWaves(openApp) : firstView;
  const words = view.searchIn(address);
  if (search.value !== words) search.value = words;
  const found = words.trim() ? view.graph.find(words) : undefined;
  showHeader(address, openApp, found);
  view.show(address, found);
}

/**
 * @param {Address} address
 * @param {Node | undefined} openApp
 * @param {Node[] | undefined} found
 */
function showHeader(address, openApp, found) {
  const { noun, findingCounts, legend } = view.graph.details;
  byId("title").textContent = document.title = openApp?.name ?? pageTitle;
  const back = { textContent: openApp ? "← All apps" : "← Overview" };
  Object.assign(byId("back"), back, { hidden: !openApp && !address.chosen });

  const severities = ["error", "warning"].filter((severity) => findingCounts[severity]);
  const counts = severities.map((severity) => counted(findingCounts[severity] ?? 0, severity));
  const problems = { textContent: counts.join(", "), className: severities[0] ?? "" };
  Object.assign(byId("problems"), problems, { hidden: counts.length === 0 });

  search.placeholder = `Search ${noun}s (press /)`;
  search.ariaLabel = `Search ${noun}s`;
  byId("count").textContent = found ? `${found.length} found` : "";

  const unheldCount = view instanceof AppsView ? view.unheld.edges.length : 0;
  unheldOnly.checked = Boolean(address.unheld);
  byId("filter").hidden = unheldCount === 0;
  byId("unheld-count").textContent = String(unheldCount);
  const samples = legend.flatMap(({ name, sample }) => (sample ? [drawSample(name, ...sample)] : []));
  byId("samples").replaceChildren(...samples);
}

/**
 * @param {string} name
 * @param {SVGSVGElement} svg
 */
function showPicture(name, svg) {
  picture = name;
  viewport.show(svg, savedPosition(name));
}

/** @param {HTMLElement[]} content */
function showPanel(content) {
  aside.replaceChildren(...content);
  aside.scrollTo(0, 0);
}

function focusPanel() {
  aside.querySelector("h2")?.focus();
}

/** @param {string} words */
function searchFor(words) {
  // Only the first key is a step, which Back undoes.
  const { chosen, cause, object } = readAddress();
  go(view.unchosen(words), Boolean(view instanceof AppsView ? (chosen ?? cause) : object));
  const [best] = words.trim() ? view.graph.find(words) : [];
  if (best && view instanceof ObjectsView) view.reveal(best);
}

function goBack() {
  const { app } = readAddress();
  const closed = { app: undefined, object: undefined, index: undefined, find: undefined };
  go({ ...closed, chosen: view === firstView ? undefined : app });
  focusPanel();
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
    searchFor("");
    if (!target.isConnected) search.focus();
  } else if (["ArrowDown", "ArrowUp"].includes(key) && (inSearch || aside.contains(target))) {
    moveFocus(key === "ArrowDown" ? 1 : -1);
  } else if (key === "Enter" && inSearch) {
    const best = search.value.trim() && view.graph.find(search.value)[0];
    if (best) view.choose(best);
  } else {
    return false;
  }
  return true;
}

/**
 * The first click of the two has chosen the app, and has put another picture under the mouse.
 * @param {MouseEvent} event
 */
function openOnDoubleClick(event) {
  if (event.detail !== 2) {
    const target = /** @type {Element} */ (event.target);
    wasAppClicked = target.closest(".shape:not(.pile), .member:not(.more)") !== null;
  } else if (wasAppClicked && view instanceof AppsView) {
    event.stopPropagation();
    const app = view.graph.nodes.find((node) => node.name === readAddress().chosen);
    if (app?.waves !== undefined) view.open(app);
  }
}

/** @param {number} scale */
function zoomTo(scale) {
  viewport.zoom(scale);
  save();
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (press(event.key, /** @type {Element} */ (event.target))) event.preventDefault();
});
search.addEventListener("input", () => searchFor(search.value));
unheldOnly.addEventListener("change", () => go({ unheld: unheldOnly.checked ? "1" : undefined }));
viewport.frame.addEventListener("scroll", saveSoon);
viewport.frame.addEventListener("click", openOnDoubleClick, { capture: true });

byId("smaller").addEventListener("click", () => zoomTo(viewport.scale / ZOOM_STEP));
byId("larger").addEventListener("click", () => zoomTo(viewport.scale * ZOOM_STEP));
byId("fit").addEventListener("click", () => zoomTo(viewport.fitting()));
byId("back").addEventListener("click", goBack);
byId("problems").addEventListener("click", () => {
  go({ ...view.unchosen(""), unheld: undefined });
  aside.querySelector("h3.error, h3.warning")?.scrollIntoView();
});
byId("meanings").addEventListener("click", () => {
  showPanel(view.panel.legend());
  focusPanel();
});
window.addEventListener("popstate", followAddress);

const { focus: asked } = firstView.graph.details;
if (asked.length === 1 && !location.href.includes("#")) {
  writeAddress({ chosen: at(firstView.graph.nodesAt(asked), 0).name }, false);
}
followAddress();
