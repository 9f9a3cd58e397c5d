// The lists and other parts that the panel is made of.

import { make } from "../drawing/common.js";

/** @import { Content } from "../drawing/common.js" */
/** @import { Finding, Prose } from "./graph.js" */

/** Entries of a list that are shown at a time. */
const PAGE_LENGTH = 200;

/**
 * A heading with the number of items, and their list. What doesn't fit at first is counted, on a
 * button that shows more.
 * @template T
 * @param {string} title
 * @param {string} className
 * @param {T[]} items
 * @param {(item: T) => Content} entry
 */
export function list(title, className, items, entry, firstLength = PAGE_LENGTH) {
  const entries = make("ul", [], className);
  /**
   * @param {number} start
   * @param {number} end
   */
  const show = (start, end) => {
    entries.append(...items.slice(start, end).map((item) => make("li", entry(item))));
    if (end >= items.length) return;
    const more = button(`and ${items.length - end} more`, () => {
      entries.lastElementChild?.remove();
      show(end, end + PAGE_LENGTH);
      entries.children[end]?.querySelector("button")?.focus();
    }, "link more");
    entries.append(make("li", [more]));
  };
  show(0, firstLength);
  return [make("h3", [`${title} (${items.length})`], className), entries];
}

/** @type {typeof list} */
export const listIfAny = (title, className, items, entry, firstLength = PAGE_LENGTH) => {
  return items.length > 0 ? list(title, className, items, entry, firstLength) : [];
};

/** @param {Finding} finding */
export function findingEntry({ severity, code, message, labels, notes }) {
  const places = labels.map(({ location, quote, text }) => {
    const quoted = quote ? [make("code", [quote]), " "] : [];
    return make("small", [`${location}: `, ...quoted, ...prose(text)], "evidence");
  });
  const title = [...prose(message), " ", make("span", [`[${code}]`], "place")];
  const body = [...places, ...notes.map((note) => small(prose(note)))];
  const isFolded = severity === "note" && body.length > 0;
  return isFolded ? [folded(title, body)] : [make("div", title), ...body];
}

/**
 * @param {Content} label
 * @param {Content} content
 */
export function folded(label, content) {
  return make("details", [make("summary", label), ...content]);
}

/**
 * The focus goes to it after a choice.
 * @param {string} text
 */
export function heading(text) {
  return Object.assign(make("h2", [text]), { tabIndex: -1 });
}

/** @param {Prose} parts */
export function prose(parts) {
  return parts.map((part, index) => (index % 2 === 1 ? make("code", [part]) : part));
}

/** @param {Content} content */
export function small(content) {
  return make("small", content);
}

/**
 * @param {string} text
 * @param {() => void} action
 * @param {string} className
 */
export function button(text, action, className) {
  const element = make("button", [text], className);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} word */
export function capitalise(word) {
  return word.charAt(0).toUpperCase() + word.slice(1);
}
