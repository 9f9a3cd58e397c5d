// What all the scripts use. Users' text only ever becomes a text node or an attribute's value.

/** @typedef {"earlier" | "later"} Side What an app or an object needs, or what needs it. */
/** @typedef {"good" | "waiting" | "bad" | "unknown"} Tone */
/** @typedef {(Element | string)[]} Content */

/** @type {Side[]} */
export const SIDES = ["earlier", "later"];

/**
 * @param {string} tag
 * @param {Content} content
 */
export function make(tag, content, className = "") {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...content);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Content} content
 */
export function svgElement(tag, attributes, content = []) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...content);
  return element;
}

/**
 * A number with its noun: `1 app`, `2 apps`.
 * @param {number} number
 * @param {string} noun
 */
export function counted(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/**
 * An item that is known to be there.
 * @template T
 * @param {T[]} list
 * @param {number} index
 */
export function at(list, index) {
  return /** @type {T} */ (list.at(index));
}

/**
 * Adds a value to the list that a map has for a key.
 * @template K, V
 * @param {Map<K, V[]>} map
 * @param {K} key
 * @param {V} value
 */
export function addTo(map, key, value) {
  const list = map.get(key);
  if (list) list.push(value);
  else map.set(key, [value]);
}
