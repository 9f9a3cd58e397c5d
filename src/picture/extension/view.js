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
 * Apps that are counted, and not named.
 * @typedef {{ count: number, clause: string, isCause?: boolean }} Unnamed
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
  if (!app.isPublished) {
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
  const unnamed = findUnnamed(order);
  /** @type {App[]} */
  let listed = [];
  const diagram = twoSides(/** @type {App | Unnamed} */ (order.app), {
    label: `What ${order.app.name} depends on, and what depends on it`,
    titles: {
      earlier: ["It depends on", "Those depend on"],
      later: ["What depends on it", "What depends on those"],
    },
    links: (app, side) => ("key" in app ? linksOf(order, app, side, unnamed) : []),
    isPinned: (app) => !("key" in app) || app.key === order.causeKey || order.chain.includes(app),
    box: (app) => ("key" in app ? appBox(order, app) : unnamedBox(app)),
    pile: (members, id) => {
      const apps = worstFirst(members.filter((app) => "key" in app));
      if (id === listing.id) listed = apps;
      return pileBox(order, apps, () => listing.toggle(id));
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
 * What is counted beside the app, and the hidden app at the end of its chain of waits.
 * @param {Order} order
 * @returns {Map<App, Record<Side, Link<Unnamed>[]>>}
 */
function findUnnamed({ app, apps, chain, causeKey, dependents }) {
  const last = chain.at(-1);
  const isCauseHidden = causeKey !== undefined && !apps.has(causeKey);
  const hidden = new Set(app.dependsOn.filter((key) => !apps.has(key)));
  const isOwnCause = isCauseHidden && last === app;
  if (isOwnCause && !app.isBeingDeleted) hidden.add(causeKey);
  const hiddenDependents = app.dependents - (dependents.get(app.key)?.length ?? 0);
  /**
   * @param {number} count
   * @param {string} clause
   */
  const link = (count, clause, isCause = false) => {
    const look = isCause && !last?.isBeingDeleted ? WAITS : DEPENDS;
    return count > 0 ? [{ app: { count, clause, isCause }, look }] : [];
  };
  const own = {
    earlier: [
      ...link(hidden.size, UNSEEN, isOwnCause && !app.isBeingDeleted),
      ...link(app.unlistedDependencies, UNLISTED),
    ],
    later: [
      ...link(hiddenDependents, UNSEEN, isOwnCause && app.isBeingDeleted),
      ...link(app.unlistedDependents, UNLISTED),
    ],
  };
  const unnamed = new Map([[app, own]]);
  if (last && isCauseHidden && !isOwnCause) {
    const cause = link(1, UNSEEN, true);
    unnamed.set(last, last.isBeingDeleted ? { earlier: [], later: cause } : { earlier: cause, later: [] });
  }
  return unnamed;
}

/**
 * The waits come first. An app may wait for one that it doesn't depend on directly, such as a
 * dependency's parent. A deletion waits the other way, and gets no arrow of its own.
 * @param {Order} order
 * @param {App} app
 * @param {Side} side
 * @param {Map<App, Record<Side, Link<Unnamed>[]>>} unnamed
 * @returns {Link<App | Unnamed>[]}
 */
function linksOf({ apps, dependents, waiters }, app, side, unnamed) {
  const visible = (/** @type {string[]} */ keys) => keys.flatMap((key) => apps.get(key) ?? []);
  const waits = side === "earlier" ? visible(app.isBeingDeleted ? [] : [app.wait?.awaited ?? ""])
    : (waiters.get(app.key) ?? []).filter((waiter) => !waiter.isBeingDeleted);
  const neighbours = side === "earlier" ? visible(app.dependsOn) : (dependents.get(app.key) ?? []);
  return [
    ...worstFirst(waits).map((other) => ({ app: other, look: WAITS, isVital: true })),
    ...worstFirst(neighbours).map((other) => ({ app: other, look: DEPENDS })),
    ...(unnamed.get(app)?.[side] ?? []),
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
  const isCause = app.key === order.causeKey;
  const classes = app === order.app ? ["chosen"] : [];
  if (isCause) classes.push("cause");
  if (isCause && tone !== "bad" && app.wait?.reason !== "BadDeclaration") classes.push("passing");
  return {
    title: order.nameOf(app),
    subtitle: { text: isCause ? `${text} · the cause` : text, tone },
    classes,
    action: app === order.app ? undefined : goTo(app),
    maxWidth: isCause ? CAUSE_BOX_WIDTH : undefined,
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
 * @param {App[]} apps
 * @param {() => void} run
 * @returns {Box}
 */
function pileBox(order, apps, run) {
  const members = apps.map((app) => {
    const { text, tone } = stateOf(app);
    return { text: `${text.slice(0, 1)} ${order.nameOf(app)}`, tone, action: goTo(app) };
  });
  const held = apps.filter((app) => app.wait).length;
  const subtitle = { text: held > 0 ? `${held} held · click to list` : "click to list" };
  return { title: counted(apps.length, "more app"), subtitle, classes: [], action: { run }, members };
}
