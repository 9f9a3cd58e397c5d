// The view beside Tree and Pods: what an app depends on, what depends on it, and its own waves.

import { counted, make } from "../drawing/common.js";
import { CAUSE_BOX_WIDTH, drawDiagram, drawSample } from "../drawing/diagram.js";
import { twoSides } from "../drawing/sides.js";
import { goTo, linkTo } from "./links.js";
import { UNSEEN, stateOf } from "./order.js";
import { drawWaves } from "./waves.js";

/** @import { Side } from "../drawing/common.js" */
/** @import { Box, Look } from "../drawing/diagram.js" */
/** @import { Link } from "../drawing/sides.js" */
/** @import { App, Application } from "./applications.js" */
/** @import { Order } from "./order.js" */
/**
 * Apps that are counted, and not named. They are near if they are neighbours of the app itself.
 * @typedef {{ count: number, clause: string, isCause: boolean, isNear: boolean }} Unnamed
 */
/**
 * Which pile is listed in full, if any.
 * @typedef {{ id: string | undefined, toggle: (id: string) => void }} Listing
 */

/** @type {Look} */
const DEPENDS = { line: "solid", colour: "var(--dag-faint)", tooltip: "The right one depends on the left one" };
/** @type {Look} */
const WAITS = { line: "marked", colour: "var(--dag-waiting)", tooltip: "The right one is held for the left one" };
const UNLISTED = "too many to list";
const STATE_ORDER = ["bad", "waiting", "unknown", "good"];

/**
 * @param {Application} application
 * @param {App} app
 * @param {Order | undefined} order Undefined until the other apps are known.
 * @param {boolean} isCut
 * @param {Listing} listing
 */
export function drawView(application, app, order, isCut, listing) {
  /** @type {Element[]} */
  const content = [make("h3", ["Order among the apps"])];
  if (isCut) {
    const warning = "The other apps can't be read just now, so this may be out of date. Trying again.";
    content.push(make("p", [warning], "dag-failed"));
  }
  // An app with no neighbours can hold others up too, as a dependency's parent or under `at-once`.
  if (!app.isPublished && !order?.waiters.has(app.key)) {
    const none = "argocd-dag's controller has published no dependency of this app, and none on it.";
    content.push(make("p", [none]));
  } else if (order) {
    content.push(...drawOrder(order, listing));
  } else if (!isCut) {
    content.push(make("p", ["Reading the other apps…"]));
  }
  const isHeld = app.wait !== undefined && !app.isBeingDeleted;
  return [...content, make("h3", ["Its own waves"]), drawWaves(application.status ?? {}, isHeld)];
}

/**
 * @param {Order} order
 * @param {Listing} listing
 */
function drawOrder(order, listing) {
  /** @type {Map<App, Record<Side, Link<Unnamed>[]>>} Each must stay the same object for the walk. */
  const unnamed = new Map();
  /**
   * @param {App} app
   * @param {Side} side
   */
  const allLinks = (app, side) => {
    const counts = unnamed.get(app) ?? findUnnamed(order, app);
    unnamed.set(app, counts);
    return [...linksOf(order, app, side), ...counts[side]];
  };
  /** @type {App[]} */
  let listed = [];
  const diagram = twoSides(/** @type {App | Unnamed} */ (order.app), {
    label: `What ${order.app.name} depends on, and what depends on it`,
    titles: {
      earlier: ["It depends on", "Those depend on"],
      later: ["What depends on it", "What depends on those"],
    },
    links: (app, side) => ("key" in app ? allLinks(app, side) : []),
    isPinned: (app) => isCause(order, app) || ("key" in app ? order.chain.includes(app) : app.isNear),
    box: (app) => ("key" in app ? appBox(order, app) : unnamedBox(app)),
    pile: (members, id) => {
      if (id === listing.id) listed = worstFirst(members.filter((app) => "key" in app));
      return pileBox(order, members, () => listing.toggle(id));
    },
  });
  const entries = listed.map((app) => {
    const { text, tone } = stateOf(app);
    return make("li", [linkTo(app, order.nameOf(app)), " ", make("span", [text], `dag-tone-${tone}`)]);
  });
  const samples = [
    drawSample("is depended on by", DEPENDS.line, DEPENDS.colour),
    drawSample("holds up", WAITS.line, WAITS.colour),
  ];
  return [
    ...(order.app.wait ? [make("p", [order.sentence()], "dag-sentence")] : []),
    // Argo CD's own bars leave little room, and the app itself must be in it.
    drawDiagram({ ...diagram, alignsTop: true }),
    make("p", samples, "dag-legend"),
    ...(entries.length > 0 ? [make("ul", entries, "dag-listed")] : []),
  ];
}

/**
 * @param {Order} order
 * @param {App | Unnamed} app
 */
function isCause(order, app) {
  return "key" in app ? app.key === order.causeKey : app.isCause;
}

/**
 * The neighbours of an app that can only be counted.
 * @param {Order} order
 * @param {App} app
 * @returns {Record<Side, Link<Unnamed>[]>}
 */
function findUnnamed(order, app) {
  const { apps, chain, causeKey, dependents } = order;
  const endsChain = app === chain.at(-1) && causeKey !== undefined && !apps.has(causeKey);
  const awaitsHidden = endsChain && !app.isBeingDeleted;
  const hidden = new Set(app.dependsOn.filter((key) => !apps.has(key)));
  if (awaitsHidden) hidden.add(causeKey);
  const hiddenDependents = app.dependents - (dependents.get(app.key)?.length ?? 0);
  /**
   * @param {number} count
   * @param {string} clause
   */
  const link = (count, clause, isCause = false) => {
    const look = isCause && awaitsHidden ? WAITS : DEPENDS;
    return count > 0 ? [{ app: { count, clause, isCause, isNear: app === order.app }, look }] : [];
  };
  return {
    earlier: [...link(hidden.size, UNSEEN, awaitsHidden), ...link(app.unlistedDependencies, UNLISTED)],
    later: [
      ...link(hiddenDependents, UNSEEN, endsChain && app.isBeingDeleted),
      ...link(app.unlistedDependents, UNLISTED),
    ],
  };
}

/**
 * The waits come first. An app may wait for one that it doesn't depend on directly, such as a
 * dependency's parent. A deletion waits the other way, and gets no arrow of its own.
 * @param {Order} order
 * @param {App} app
 * @param {Side} side
 * @returns {Link<App>[]}
 */
function linksOf({ apps, dependents, waiters }, app, side) {
  const visible = (/** @type {string[]} */ keys) => keys.flatMap((key) => apps.get(key) ?? []);
  const waits = side === "earlier" ? visible(app.isBeingDeleted ? [] : [app.wait?.awaited ?? ""])
    : (waiters.get(app.key) ?? []).filter((waiter) => !waiter.isBeingDeleted);
  const neighbours = side === "earlier" ? visible(app.dependsOn) : (dependents.get(app.key) ?? []);
  return [
    ...worstFirst(waits).map((other) => ({ app: other, look: WAITS, isVital: true })),
    ...worstFirst(neighbours).map((other) => ({ app: other, look: DEPENDS })),
  ];
}

/** @param {App[]} apps */
function worstFirst(apps) {
  const ranked = apps.map((app) => ({ app, rank: STATE_ORDER.indexOf(stateOf(app).tone) }));
  ranked.sort((a, b) => a.rank - b.rank || (a.app.key < b.app.key ? -1 : 1));
  return ranked.map(({ app }) => app);
}

/**
 * @param {Order} order
 * @param {App} app
 * @returns {Box}
 */
function appBox(order, app) {
  const { text, tone } = stateOf(app);
  const isTheCause = isCause(order, app);
  const classes = app === order.app ? ["chosen"] : [];
  if (isTheCause) classes.push("cause");
  if (isTheCause && tone !== "bad" && app.wait?.reason !== "BadDeclaration") classes.push("passing");
  return {
    title: order.nameOf(app),
    subtitle: { text: isTheCause ? `${text} · the cause` : text, tone },
    classes,
    action: app === order.app ? undefined : goTo(app),
    maxWidth: isTheCause ? CAUSE_BOX_WIDTH : undefined,
  };
}

/**
 * @param {Unnamed} unnamed
 * @returns {Box}
 */
function unnamedBox({ count, clause, isCause }) {
  const cause = count === 1 ? "the cause" : "one is the cause";
  return {
    title: counted(count, "app"),
    subtitle: { text: isCause ? `${clause} · ${cause}` : clause },
    classes: isCause ? ["unnamed", "cause", "passing"] : ["unnamed"],
    maxWidth: CAUSE_BOX_WIDTH,
  };
}

/**
 * @param {Order} order
 * @param {(App | Unnamed)[]} piled
 * @param {() => void} run
 * @returns {Box}
 */
function pileBox(order, piled, run) {
  const apps = worstFirst(piled.filter((app) => "key" in app));
  const members = apps.map((app) => {
    const { text, tone } = stateOf(app);
    return { text: `${text.slice(0, 1)} ${order.nameOf(app)}`, tone, action: goTo(app) };
  });
  const hasCause = piled.some((app) => isCause(order, app));
  const held = apps.filter((app) => app.wait).length;
  const remarks = [];
  if (hasCause) remarks.push("one is the cause");
  if (held > 0) remarks.push(`${held} held`);
  // Two apps may count the same unnamed one, so their counts can't be added up.
  if (apps.length < piled.length) remarks.push("and unnamed ones");
  return {
    title: apps.length > 0 ? counted(apps.length, "more app") : "More apps",
    subtitle: { text: remarks.join(" · ") },
    classes: hasCause ? ["cause", "passing"] : [],
    action: { run },
    members,
    maxWidth: hasCause ? CAUSE_BOX_WIDTH : undefined,
  };
}
