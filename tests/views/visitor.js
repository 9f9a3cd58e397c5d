// Uses the page as a visitor would. `page.rs` adds this to a page, with a list of steps, and reads what was seen.

/** @typedef {[action: "click" | "follow" | "type" | "press", what: string]} Step */

const search = /** @type {HTMLInputElement} */ (document.querySelector("#search"));

/** @param {string} selector */
function texts(selector) {
  return [...document.querySelectorAll(selector)].map((element) => element.textContent);
}

/**
 * Clicks whatever is on top in the middle of an element, so that one which is covered or has no size is missed.
 * @param {string} selector
 * @param {string} text
 */
function click(selector, text) {
  const element = [...document.querySelectorAll(selector)].find((one) => one.textContent === text);
  if (!element) throw new Error(`no ${selector} says ${text}`);
  element.scrollIntoView({ block: "center", inline: "center" });
  const { x, y, width, height } = element.getBoundingClientRect();
  document.elementFromPoint(x + width / 2, y + height / 2)?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
}

/** @param {Step} step */
function take([action, what]) {
  if (action === "click") click(".name, .caption, header button", what);
  if (action === "follow") click("aside button", what);
  if (action === "press") search.dispatchEvent(new KeyboardEvent("keydown", { key: what, bubbles: true }));
  if (action === "type") Object.assign(search, { value: what }).dispatchEvent(new Event("input"));
  const names = (/** @type {string} */ state) => texts(`.shape.${state} .name`).sort();
  const isClear = (/** @type {Element} */ element) => getComputedStyle(element).opacity === "1";
  return {
    ...Object.fromEntries(["chosen", "earlier", "later", "found"].map((state) => [state, names(state)])),
    clearShapes: [...document.querySelectorAll(".shape")].filter(isClear).length,
    clearArrows: [...document.querySelectorAll("[data-from]")].filter(isClear).length,
    panel: texts("aside :is(h2, h3, p, button, span, small)"),
    count: texts("#count").join(),
    width: document.querySelector("svg")?.getBoundingClientRect().width,
    strayElements: document.querySelectorAll("b, img").length,
  };
}

const log = /** @type {HTMLElement} */ (document.querySelector("#visit"));
log.textContent = JSON.stringify(JSON.parse(log.textContent ?? "").map(take)).replaceAll("<", "\\u003c");
