// Draws a few columns of apps as SVG.

import { at, counted, make, svgElement } from "./common.js";
import { layOut, pathOf } from "./layout.js";

/** @import { Tone } from "./common.js" */
/** @import { Frame, Point } from "./layout.js" */
/**
 * What a click or Enter does. With an address it is a link, which can also be opened in a new tab.
 * @typedef {{ run: () => void, href?: string }} Action
 */
/** @typedef {{ text: string, tone?: Tone, classes?: string[], action?: Action }} Label */
/**
 * @typedef {object} Box
 * @property {string} title
 * @property {Label} subtitle
 * @property {string[]} classes
 * @property {Action} [action]
 * @property {Label[]} [members] The apps of a pile. The first few are listed, and the rest counted.
 * @property {number} [mostListed]
 * @property {number} [maxWidth]
 */
/**
 * @typedef {object} Look
 * @property {string} line `solid`, `bold`, `dashed`, `dotted` or `marked`.
 * @property {string} colour
 * @property {string} tooltip
 * @property {boolean} [pointsBack] Its head is at the earlier end.
 */
/** @typedef {{ earlier: Box, later: Box, look: Look, run?: () => void }} Arrow */
/** @typedef {{ title: string, boxes: Box[] }} Column */
/** @typedef {{ label: string, columns: Column[], arrows: Arrow[], alignsTop?: boolean }} Diagram */

/** As `diagram.css` has it. */
const FONT_FAMILY = 'system-ui, -apple-system, "Segoe UI", Helvetica, Arial, sans-serif';
const TITLE_FONT = `600 13px ${FONT_FAMILY}`;
const SMALL_FONT = `12px ${FONT_FAMILY}`;
const BOX_HEIGHT = 44;
const ROW_HEIGHT = 17;
const TEXT_PADDING = 10;
const MAX_BOX_WIDTH = 220;
/** The box of a cause has more to say. */
export const CAUSE_BOX_WIDTH = 420;
const MOST_LISTED = 8;

const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);

/** @param {Diagram} diagram */
export function drawDiagram({ label, columns: allColumns, arrows, alignsTop = false }) {
  const columns = allColumns.filter(({ boxes }) => boxes.length > 0);
  /** @type {Map<Box, Frame>} */
  const frames = new Map();
  for (const column of columns) {
    for (const box of column.boxes) frames.set(box, measure(box, column));
  }
  const frameOf = (/** @type {Box} */ box) => /** @type {Frame} */ (frames.get(box));
  const connections = arrows.map(({ earlier, later, look }) => {
    const [tail, head] = look.pointsBack ? [later, earlier] : [earlier, later];
    return { tail: frameOf(tail), head: frameOf(head) };
  });
  const stacks = columns.map(({ boxes }) => boxes.map(frameOf));
  const { width, height, routes } = layOut(stacks, connections, alignsTop);

  const headings = columns.map(({ title, boxes }) => {
    return svgElement("text", { class: "heading", x: frameOf(at(boxes, 0)).x, y: 28 }, [title]);
  });
  const viewBox = `0 0 ${width} ${height}`;
  const svg = svgElement("svg", { class: "dag-diagram", width, height, viewBox }, [
    ...headings,
    ...arrows.map((arrow, index) => drawArrow(arrow, at(routes, index))),
    ...[...frames].map(([box, frame]) => drawBox(box, frame)),
  ]);
  svg.ariaLabel = label;
  return /** @type {SVGSVGElement} */ (svg);
}

/**
 * An entry of a legend.
 * @param {string} name
 * @param {string} line
 * @param {string} colour
 */
export function drawSample(name, line, colour) {
  const arrow = drawLine({ line, colour, tooltip: "" }, [{ x: 0, y: 6 }, { x: 34, y: 6 }]);
  const sample = svgElement("svg", { class: "dag-diagram", width: 36, height: 12 }, [arrow]);
  return make("span", [sample, name], "dag-sample");
}

/**
 * Runs an action on a click, and on Enter or Space. A link is left to the browser if a key is held.
 * @template {HTMLElement | SVGElement} E
 * @param {E} element
 * @param {Action} action
 */
export function attach(element, { run, href }) {
  if (href) {
    element.setAttribute("href", href);
  } else {
    element.setAttribute("role", "button");
    element.setAttribute("tabindex", "0");
    element.addEventListener("keydown", (event) => {
      if (!["Enter", " "].includes(/** @type {KeyboardEvent} */ (event).key)) return;
      event.preventDefault();
      run();
    });
  }
  element.addEventListener("click", (event) => {
    const { ctrlKey, metaKey, shiftKey } = /** @type {MouseEvent} */ (event);
    if (href && (ctrlKey || metaKey || shiftKey)) return;
    event.preventDefault();
    run();
  });
  return element;
}

/**
 * The lines below a box's subtitle.
 * @param {Box} box
 * @returns {Label[]}
 */
function rowsOf({ members = [], mostListed = MOST_LISTED, action }) {
  if (mostListed === 0) return [];
  if (members.length <= mostListed) return members;
  const text = `and ${counted(members.length - mostListed + 1, "more app")}`;
  return [...members.slice(0, mostListed - 1), { text, classes: ["more"], action }];
}

/**
 * The height of a box without its rows. They start right below a title that has no subtitle.
 * @param {Box} box
 */
function headHeight(box) {
  return box.members && !box.subtitle.text ? BOX_HEIGHT - ROW_HEIGHT : BOX_HEIGHT;
}

/**
 * @param {Box} box
 * @param {Column} column
 * @returns {Frame}
 */
function measure(box, { title }) {
  const rows = rowsOf(box);
  const widths = [box.subtitle, ...rows].map(({ text }) => widthOf(text, SMALL_FONT));
  const width = Math.max(widthOf(box.title, TITLE_FONT), ...widths) + 2 * TEXT_PADDING;
  return {
    column: 0,
    x: 0,
    y: 0,
    width: Math.max(Math.min(width, box.maxWidth ?? MAX_BOX_WIDTH), widthOf(title, SMALL_FONT)),
    height: headHeight(box) + rows.length * ROW_HEIGHT,
  };
}

/**
 * @param {string} text
 * @param {string} font
 */
function widthOf(text, font) {
  ruler.font = font;
  return Math.ceil(ruler.measureText(text).width);
}

/**
 * Leaves out the middle of a text that is too wide, since names often differ only at one end.
 * @param {string} text
 * @param {string} font
 * @param {number} width
 */
function fitted(text, font, width) {
  const characters = [...text];
  let shown = text;
  // No character is narrower than three pixels.
  let kept = Math.min(characters.length, Math.floor(width / 3));
  while (widthOf(shown, font) > width && --kept > 1) {
    const [start, end] = [Math.ceil(kept / 2), characters.length - Math.floor(kept / 2)];
    shown = [...characters.slice(0, start), "…", ...characters.slice(end)].join("");
  }
  return shown;
}

/**
 * @param {Box} box
 * @param {Frame} frame
 */
function drawBox(box, { x, y, width, height }) {
  /**
   * @param {Label} label
   * @param {string} role
   * @param {number} offset
   */
  const drawText = ({ text, tone, classes = [] }, role, offset) => {
    const shown = fitted(text, role === "name" ? TITLE_FONT : SMALL_FONT, width - 2 * TEXT_PADDING);
    const className = [role, ...(tone ? [tone] : []), ...classes].join(" ");
    return svgElement("text", { class: className, x: x + TEXT_PADDING, y: y + offset }, [shown]);
  };
  const outline = { x, y, width, height, rx: 6 };
  const face = drawTarget(`${box.title}\n${box.subtitle.text}`.trim(), box.action, [
    ...(box.members ? [svgElement("rect", { ...outline, x: x + 4, y: y + 4 })] : []),
    svgElement("rect", outline),
    drawText({ text: box.title }, "name", box.subtitle.text || box.members ? 18 : 26),
    drawText(box.subtitle, "kind", 35),
  ]);
  const rows = rowsOf(box).map((row, index) => {
    const offset = headHeight(box) + ROW_HEIGHT * (index + 0.5);
    return drawTarget(row.text, row.action, [drawText(row, "member", offset)]);
  });
  const classes = ["shape", ...(box.members ? ["pile"] : []), ...box.classes];
  return svgElement("g", { class: classes.join(" ") }, [face, ...rows]);
}

/**
 * @param {string} tooltip
 * @param {Action | undefined} action
 * @param {Element[]} content
 */
function drawTarget(tooltip, action, content) {
  const title = svgElement("title", {}, [tooltip]);
  const element = svgElement(action?.href ? "a" : "g", {}, [title, ...content]);
  return action ? attach(element, action) : element;
}

/**
 * @param {Arrow} arrow
 * @param {Point[]} route
 */
function drawArrow({ earlier, later, look, run }, route) {
  const arrow = drawLine(look, route);
  Object.assign(arrow.dataset, { earlier: earlier.title, later: later.title });
  // A line is too thin to click on, so a wide and invisible one lies over it.
  const title = svgElement("title", {}, [look.tooltip]);
  const target = svgElement("path", { class: "target", d: pathOf(route) }, [title]);
  if (run) target.addEventListener("click", run);
  arrow.append(target);
  return arrow;
}

/**
 * @param {Look} look
 * @param {Point[]} route
 */
function drawLine({ line, colour }, route) {
  const { x, y } = at(route, -1);
  const back = at(route, -2).x < x ? -8 : 8;
  const arrow = svgElement("g", { class: `need ${line}` }, [
    svgElement("path", { class: "line", d: pathOf(route) }),
    svgElement("path", { class: "head", d: `M${x} ${y}l${back} -4v8z` }),
  ]);
  arrow.style.color = colour;
  return arrow;
}
