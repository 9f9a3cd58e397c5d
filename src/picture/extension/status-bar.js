// The item in an app's status bar: what the app waits for, or whom it holds up.

import { counted, make } from "../drawing/common.js";
import { linkTo } from "./links.js";

/** @import { App } from "./applications.js" */
/** @import { Order } from "./order.js" */

const MOST_HELD_NAMED = 3;

/**
 * @param {App} app
 * @param {Order | undefined} order Undefined until the other apps are known.
 * @param {boolean} isCut
 */
export function drawStatusBar(app, order, isCut) {
  const heldUp = order?.heldUp() ?? [];
  const needs = app.dependsOn.length + app.unlistedDependencies;
  const users = app.dependents + app.unlistedDependents;
  let [headline, className] = ["Not held", ""];
  const lines = [];
  if (app.wait) {
    [headline, className] = ["Held", "dag-queued"];
    if (order) lines.push(order.sentence());
  } else if (heldUp.length > 0) {
    [headline, className] = [`Holds up ${counted(heldUp.length, "app")}`, "dag-queued"];
  } else {
    lines.push(`Depends on ${counted(needs, "app")}. ${users} ${users === 1 ? "depends" : "depend"} on it.`);
  }
  if (order && heldUp.length > 0) {
    const names = heldUp.slice(0, MOST_HELD_NAMED).map((other) => order.nameOf(other)).join(", ");
    const more = heldUp.length > MOST_HELD_NAMED ? ` and ${heldUp.length - MOST_HELD_NAMED} more` : "";
    lines.push(`${app.wait ? "Holds up " : ""}${names}${more}`);
  }
  // A held app names only the first thing in its way, so this one may be the next.
  const direct = order?.dependents.get(app.key) ?? [];
  const heldElsewhere = direct.filter((other) => other.wait && !heldUp.includes(other)).length;
  if (heldElsewhere > 0) lines.push(`${counted(heldElsewhere, "dependent")} held for something else`);
  if (isCut) lines.push("The other apps can't be read just now.");
  return [
    make("label", ["DEPENDENCIES"], "dag-label"),
    make("div", [linkTo(app, headline)], `application-status-panel__item-value ${className}`),
    ...lines.map((line) => make("div", [line], "dag-line")),
  ];
}
