// What the tests ask of a page. `page.rs` runs this in it, without the word `export`.

/** @param {string} selector */
function all(selector) {
  return [...document.querySelectorAll(selector)];
}

/** @param {string} selector */
export function texts(selector) {
  return all(selector).map((element) => element.textContent);
}

export function focused() {
  const element = document.activeElement;
  const text = element instanceof HTMLInputElement ? element.value
    : (element?.querySelector(".name") ?? element)?.textContent;
  return `${element?.localName} ${text}`;
}

/**
 * @param {string} selector
 * @param {string} text
 */
function withText(selector, text) {
  const element = all(selector).find((one) => one.textContent === text);
  if (!element) throw new Error(`no ${selector} says ${text}`);
  return element;
}

/**
 * @param {string} selector
 * @param {string} text
 */
export function middleOf(selector, text) {
  return middle(withText(selector, text));
}

/**
 * @param {string} title
 * @param {string} name
 */
export function middleInColumn(title, name) {
  const column = all(".column").find((one) => one.textContent?.startsWith(title));
  const { left, right } = column?.getBoundingClientRect() ?? new DOMRect();
  const label = all(".name").find((one) => {
    const { x } = one.getBoundingClientRect();
    return one.textContent === name && left < x && x < right;
  });
  if (!label) throw new Error(`no ${name} is in ${title}`);
  return middle(label);
}

/** @param {Element} element */
function middle(element) {
  element.scrollIntoView({ block: "center", inline: "center" });
  const { x, y, width, height } = element.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}

/**
 * A point that just misses the line of the arrow between two shapes, near its head.
 * @param {string} from
 * @param {string} to
 */
export function besideArrow(from, to) {
  const id = (/** @type {string} */ name) => {
    return withText(".name", name).parentElement?.getAttribute("data-shape");
  };
  const need = all(".need").find(({ attributes }) => {
    const [earlier, later] = ["data-earlier", "data-later"].map((end) => attributes.getNamedItem(end));
    return earlier?.value === from && later?.value === to;
  });
  const path = need?.firstElementChild ?? all(`[data-from="${id(from)}"][data-to="${id(to)}"]`)[0];
  if (!(path instanceof SVGPathElement)) throw new Error(`no arrow from ${from} to ${to}`);
  middleOf(".name", to);
  const point = path.getPointAtLength(path.getTotalLength() - 12);
  const { x, y } = point.matrixTransform(path.getScreenCTM() ?? undefined);
  return { x, y: y + 2.5 };
}

/**
 * Each arrow as it is seen, from the shape at its tail to that at its head.
 * @param {string} selector
 */
export function arrows(selector) {
  const shapeAt = (/** @type {DOMPoint} */ { x, y }) => {
    const shape = all(".shape").find((one) => {
      const { left, right, top, bottom } = one.getBoundingClientRect();
      return left - 3 < x && x < right + 3 && top < y && y < bottom;
    });
    return shape?.querySelector(".name")?.textContent;
  };
  return /** @type {SVGPathElement[]} */ (all(selector)).map((path) => {
    const ends = [0, path.getTotalLength()].map((length) => {
      return path.getPointAtLength(length).matrixTransform(path.getScreenCTM() ?? undefined);
    });
    return ends.map(shapeAt).join(" -> ");
  }).sort();
}

/** The names of the shapes that are not wholly in the picture's frame. */
export function outOfView() {
  const frame = document.querySelector("main")?.getBoundingClientRect() ?? new DOMRect();
  const isOutside = (/** @type {Element} */ shape) => {
    const { left, right, top, bottom } = shape.getBoundingClientRect();
    return left < frame.left || right > frame.right || top < frame.top || bottom > frame.bottom;
  };
  return all(".shape").filter(isOutside).map((shape) => shape.querySelector(".name")?.textContent);
}

/** Shows all of each list in the panel. */
export function unfold() {
  for (let more; (more = document.querySelector("aside button.more")); ) {
    /** @type {HTMLElement} */ (more).click();
  }
}

/**
 * The name, the place and the first reason of each entry of a list, with backticks around code.
 * @param {string} list
 */
export function entries(list) {
  return all(`aside ul.${list} li`).map((entry) => {
    const parts = [...(entry.querySelector("small")?.childNodes ?? [])];
    const words = parts.map((part) => {
      return part.nodeName === "CODE" ? `\`${part.textContent}\`` : part.textContent;
    });
    const text = (/** @type {string} */ selector) => entry.querySelector(selector)?.textContent;
    return [text("button"), text(".place") ?? "", words.join("")];
  });
}

/** In pixels on the screen. */
export function smallestText() {
  const sizes = all("text, header *, aside *").map((element) => {
    const scale = element instanceof SVGGraphicsElement ? element.getScreenCTM()?.a : 1;
    return parseFloat(getComputedStyle(element).fontSize) * (scale ?? 0);
  });
  return Math.min(...sizes);
}

/** The labels that run out of their shape or column. */
export function overflowingLabels() {
  const overflows = (/** @type {Element} */ label) => {
    const box = label.closest(".shape, .column")?.querySelector("rect:last-of-type")?.getBoundingClientRect();
    const { right, bottom } = label.getBoundingClientRect();
    return !box || right > box.right || bottom > box.bottom;
  };
  return all(".shape text, .column text").filter(overflows).map((label) => label.textContent);
}

/** The controls and areas that are off the screen, or too small to use. */
export function unusable() {
  const leastWidths = { "#search": 150, "header button:not([hidden])": 24, main: 250, aside: 250 };
  return Object.entries(leastWidths).flatMap(([selector, least]) => {
    const unfit = all(selector).filter((element) => {
      const { left, right, bottom, width, height } = element.getBoundingClientRect();
      const isOnScreen = left >= 0 && right <= innerWidth && bottom <= innerHeight + 1;
      return !isOnScreen || width < least || height < 24;
    });
    return unfit.map((element) => element.id);
  });
}
