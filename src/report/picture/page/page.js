// Makes the picture searchable, and lights up what an object waits for and what waits for it.
// Users' text is read from the SVG and only ever written as `textContent`.

/** @typedef {"earlier" | "later"} Side */
/** @typedef {{ element: SVGElement, other: Shape, words: string }} Link */
/** @typedef {{ element: SVGElement, name: string, objects: string[], earlier: Link[], later: Link[] }} Shape */

/** Entries of one list in the side panel. */
const MOST_LISTED = 300;
/** The least scale at which the page opens, so that names can be read. */
const READABLE = 0.6;

const search = /** @type {HTMLInputElement} */ (byId("search"));
const canvas = byId("canvas");
const picture = /** @type {SVGSVGElement} */ (canvas.firstElementChild);
const size = picture.viewBox.baseVal;
const arrows = select("[data-from]");
const shapes = readShapes();
let scale = 1;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} selector */
function select(selector) {
  return /** @type {SVGElement[]} */ ([...picture.querySelectorAll(selector)]);
}

/**
 * @param {Element} element
 * @param {string} selector
 */
function textOf(element, selector) {
  return element.querySelector(selector)?.textContent ?? "";
}

/** @returns {Shape[]} */
function readShapes() {
  /** @type {Map<string | undefined, Shape>} */
  const numbered = new Map();
  for (const element of select("[data-shape]")) {
    const objects = textOf(element, "title").split("\n").filter(Boolean);
    const shown = `${textOf(element, ".name")} ${textOf(element, ".kind").replace(/(.+?)( · .*)?$/, "($1)")}`;
    const name = element.classList.contains("object") ? objects.join() : shown.trim();
    numbered.set(element.dataset.shape, { element, name, objects, earlier: [], later: [] });
  }
  for (const element of arrows) {
    const [from, to] = [numbered.get(element.dataset.from), numbered.get(element.dataset.to)];
    if (!from || !to) continue;
    join(element, from, to);
    if (element.hasAttribute("marker-start")) join(element, to, from);
  }
  return [...numbered.values()];
}

/**
 * @param {SVGElement} element
 * @param {Shape} from
 * @param {Shape} to
 */
function join(element, from, to) {
  const words = textOf(element, "title");
  from.later.push({ element, other: to, words });
  to.earlier.push({ element, other: from, words });
}

/**
 * Everything on one side of a shape, the nearest first, and the arrows that lead there.
 * @param {Shape} start
 * @param {Side} side
 */
function follow(start, side) {
  const notes = new Map([[start, ""]]);
  const followed = [];
  // A Map's iterator also visits what is added on the way.
  for (const shape of notes.keys()) {
    for (const { element, other, words } of shape[side]) {
      followed.push(element);
      if (!notes.has(other)) notes.set(other, shape === start ? words : `through ${shape.name}`);
    }
  }
  return { followed, entries: [...notes].slice(1).map(([shape, note]) => ({ shape, note })) };
}

/**
 * Fades all but some elements, or else nothing.
 * @param {Set<SVGElement>} [lit]
 */
function light(lit) {
  for (const element of [...arrows, ...shapes.map((shape) => shape.element)]) {
    element.classList.remove("chosen", "earlier", "later", "found");
    element.classList.toggle("faded", lit !== undefined && !lit.has(element));
  }
}

/**
 * @param {string} tag
 * @param {string} text
 */
function make(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

/**
 * @param {string} heading
 * @param {string} className
 * @param {{ name?: string, shape?: Shape, note?: string }[]} entries
 */
function list(heading, className, entries) {
  const items = make("ul", "", className);
  for (const { name, shape, note } of entries.slice(0, MOST_LISTED)) {
    const label = make(shape ? "button" : "span", name ?? shape?.name ?? "");
    if (shape) label.addEventListener("click", () => choose(shape));
    items.appendChild(make("li", "")).append(label, make("small", note ?? ""));
  }
  if (entries.length > MOST_LISTED) items.append(make("li", `and ${entries.length - MOST_LISTED} more`));
  return [make("h3", `${heading} (${entries.length})`, className), items];
}

/** @param {Shape} shape */
function choose(shape) {
  const sides = { earlier: follow(shape, "earlier"), later: follow(shape, "later") };
  const reached = Object.values(sides).flatMap((side) => [...side.followed, ...side.entries.map((one) => one.shape.element)]);
  light(new Set([shape.element, ...reached]));
  shape.element.classList.add("chosen");
  for (const [side, { entries }] of Object.entries(sides)) {
    for (const entry of entries) entry.shape.element.classList.add(side);
  }
  const { place, why } = shape.element.dataset;
  const members = shape.objects.filter((name) => name !== shape.name).map((name) => ({ name }));
  byId("details").replaceChildren(
    make("h2", shape.name),
    make("p", why ? `${place}: ${why}` : (place ?? "")),
    ...list("It waits for", "earlier", sides.earlier.entries),
    ...list("What waits for it", "later", sides.later.entries),
    ...(members.length > 0 ? list("Objects", "members", members) : []),
  );
  shape.element.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** The objects whose names hold every word of the search. */
function matches() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = (/** @type {string} */ name) => words.every((word) => name.toLowerCase().includes(word));
  const named = (/** @type {Shape} */ shape) => (shape.element.matches(".gate") ? [shape.name] : shape.objects);
  if (words.length === 0) return undefined;
  return shapes.flatMap((shape) => named(shape).filter(fits).map((name) => ({ name, shape, note: shape.element.dataset.place })));
}

/** Shows the matches of the search, or else the whole picture. */
function showMatches() {
  const found = matches();
  light(found && new Set(found.map((one) => one.shape.element)));
  for (const { shape } of found ?? []) shape.element.classList.add("found");
  byId("count").textContent = found ? `${found.length} found` : "";
  const hint = make("p", "Click an object to see what it waits for, and what waits for it. Esc clears.");
  byId("details").replaceChildren(...(found ? list("Found", "found", found) : [hint]));
  found?.[0]?.shape.element.scrollIntoView({ block: "nearest", inline: "nearest" });
}

/** @param {number} wanted */
function zoom(wanted) {
  scale = Math.min(wanted, 3);
  picture.style.width = `${Math.floor(size.width * scale)}px`;
  picture.style.height = `${Math.floor(size.height * scale)}px`;
}

function fitting() {
  return Math.min(1, canvas.offsetWidth / size.width, canvas.offsetHeight / size.height);
}

for (const shape of shapes) {
  shape.element.setAttribute("tabindex", "0");
  shape.element.setAttribute("role", "button");
  shape.element.addEventListener("keydown", (event) => event.key === "Enter" && choose(shape));
}
canvas.addEventListener("click", (event) => {
  const clicked = /** @type {Element} */ (event.target).closest("[data-shape]");
  const shape = shapes.find((one) => one.element === clicked);
  if (shape) choose(shape);
  else showMatches();
});
search.addEventListener("input", showMatches);
search.addEventListener("keydown", (event) => {
  const first = event.key === "Enter" && matches()?.[0];
  if (first) choose(first.shape);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    search.value = "";
    showMatches();
  } else if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
byId("smaller").addEventListener("click", () => zoom(scale / 1.25));
byId("larger").addEventListener("click", () => zoom(scale * 1.25));
byId("fit").addEventListener("click", () => zoom(fitting()));

zoom(Math.max(READABLE, fitting()));
showMatches();
