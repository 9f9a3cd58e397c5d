// What the page shows is in its address, so that Back, Reload and a copied link all work.

/** @import { Position } from "./viewport.js" */
/**
 * @typedef {object} Address
 * @property {string} [chosen] The app that is chosen.
 * @property {string} [cause] The headline of the cause that is chosen.
 * @property {string} [q] The search for apps.
 * @property {string} [unheld] Present if only the needs that nothing holds are drawn.
 * @property {string} [app] The app whose own waves are open.
 * @property {string} [object] The object that is chosen.
 * @property {string} [index] Which one that is, where several have its name.
 * @property {string} [find] The search for objects.
 */

/** @returns {Address} */
export function readAddress() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/**
 * @param {Address} changes An empty or undefined value is removed.
 * @param {boolean} isStep Whether Back returns to the address before it.
 */
export function writeAddress(changes, isStep) {
  const entries = Object.entries({ ...readAddress(), ...changes });
  const hash = `#${new URLSearchParams(entries.filter(([, value]) => value))}`;
  if (hash === (location.hash || "#")) return;
  if (isStep) history.pushState(history.state, "", hash);
  else history.replaceState(history.state, "", hash);
}

/**
 * Each step of the history remembers the zoom and scroll of every picture on the way to it.
 * @param {string} picture
 * @returns {Position | undefined}
 */
export function savedPosition(picture) {
  return history.state?.[picture];
}

/**
 * @param {string} picture
 * @param {Position} position
 */
export function savePosition(picture, position) {
  history.replaceState({ ...history.state, [picture]: position }, "");
}
