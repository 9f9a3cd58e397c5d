// Links to other apps in Argo CD's UI.

import { make } from "../drawing/common.js";
import { attach } from "../drawing/diagram.js";

/** @import { Action } from "../drawing/diagram.js" */
/** @import { App } from "./applications.js" */

/** The title of our view, by which an address names it. */
export const VIEW = "Dependencies";

/**
 * Goes to our view of an app.
 * @param {App} app
 * @returns {Action}
 */
export function goTo({ namespace, name }) {
  const href = `applications/${encodeURIComponent(namespace)}/${encodeURIComponent(name)}?view=${VIEW}`;
  const run = () => {
    // An extension is given no router. Argo CD's follows this event, without loading the page again.
    history.pushState(null, "", new URL(href, document.baseURI));
    dispatchEvent(new PopStateEvent("popstate", { state: null }));
  };
  return { href, run };
}

/**
 * @param {App} app
 * @param {string} text
 */
export function linkTo(app, text) {
  return attach(make("a", [text]), goTo(app));
}
