// One app's place among the others, from what the controller has published. It resolves nothing.

import { addTo, at, counted } from "../drawing/common.js";

/** @import { Tone } from "../drawing/common.js" */
/** @import { App } from "./applications.js" */

/** The waits that lead on to the awaited app's own, as in the controller's notice. */
const PASSED_ON = ["DependencyNotReady", "ParentNotReady", "DependentRemains"];
const MOST_NAMED = 3;
export const UNSEEN = "that you may not see";

export class Order {
  /**
   * @param {App} app
   * @param {Map<string, App>} visible It may have an older state of the app itself.
   */
  constructor(app, visible) {
    this.app = app;
    this.apps = new Map(visible).set(app.key, app);
    /** @type {Map<string, App[]>} The apps that depend on each. */
    this.dependents = new Map();
    /** @type {Map<string, App[]>} The apps that wait for each. */
    this.waiters = new Map();
    for (const other of this.apps.values()) {
      for (const key of other.dependsOn) addTo(this.dependents, key, other);
      if (other.wait?.awaited) addTo(this.waiters, other.wait.awaited, other);
    }
    /** The app, and each held app on the way to its cause. It is empty unless the app waits. */
    this.chain = this.follow();
    const last = this.chain.at(-1);
    /** The key of the app at which the waits end. The viewer may not be allowed to see it. */
    this.causeKey = last && (last.wait?.awaited ?? last.key);
  }

  follow() {
    const chain = this.app.wait ? [this.app] : [];
    for (const waiter of chain) {
      const next = this.apps.get(waiter.wait?.awaited ?? "");
      if (next && passesOn(waiter, next) && !chain.includes(next)) chain.push(next);
    }
    return chain;
  }

  /** The visible apps whose waits lead to this one, the nearest first. */
  heldUp() {
    const found = new Set(this.waiters.get(this.app.key));
    for (const held of found) {
      for (const waiter of this.waiters.get(held.key) ?? []) {
        if (passesOn(waiter, held)) found.add(waiter);
      }
    }
    found.delete(this.app);
    return [...found];
  }

  /** `Waits for api, which waits for db, which is Progressing` */
  sentence() {
    const [, ...between] = this.chain;
    const end = this.ownWait(at(this.chain, -1));
    if (between.length === 0) return end;
    const names = between.map((app) => this.nameOf(app));
    const way = names.length <= MOST_NAMED ? names.join(", which waits for ")
      : `${names[0]}, and through ${counted(names.length - 2, "more app")} for ${names.at(-1)}`;
    return `Waits for ${way}${end.startsWith("Waits") ? `, which w${end.slice(1)}` : `: ${end}`}`;
  }

  /**
   * The controller's own words, unless they may name an app that is not the viewer's to see.
   * @param {App} app
   */
  ownWait({ wait }) {
    const awaited = this.apps.get(wait?.awaited ?? "");
    if (wait?.awaited && !awaited) return `Waits for an app ${UNSEEN}`;
    if (wait?.reason === "BadDeclaration") return "Waits until the error in its conditions is fixed";
    if (awaited && wait?.reason === "ParentNotReady") {
      return `Waits for ${this.nameOf(awaited)}, which applies a dependency and is not up to date`;
    }
    return wait?.message ?? "";
  }

  /** @param {App} app */
  nameOf(app) {
    return app.namespace === this.app.namespace ? app.name : app.key;
  }
}

/**
 * Whether the awaited app's own wait is the cause of the waiter's. A deletion doesn't wait for a sync.
 * @param {App} waiter
 * @param {App} awaited
 */
function passesOn(waiter, awaited) {
  const isAlike = awaited.isBeingDeleted || !waiter.isBeingDeleted;
  return PASSED_ON.includes(waiter.wait?.reason ?? "") && awaited.wait !== undefined && isAlike;
}

/**
 * An app's state in a few words, with a sign for those who can't tell the colours apart.
 * @param {App} app
 * @returns {{ text: string, tone: Tone }}
 */
export function stateOf({ wait, sync, health, phase, isBeingDeleted }) {
  if (isBeingDeleted) return { text: wait ? "… waits to be deleted" : "… being deleted", tone: "waiting" };
  if (wait) return { text: health === "Degraded" ? "… held, Degraded" : "… held", tone: "waiting" };
  if (isUnderWay(phase)) return { text: `… syncing, ${health}`, tone: "waiting" };
  const text = `${sync}, ${health}`;
  if (hasFailed(phase)) return { text: `✕ sync failed, ${health}`, tone: "bad" };
  if (health === "Degraded" || sync === "Unknown") return { text: `✕ ${text}`, tone: "bad" };
  if (sync === "Synced" && health === "Healthy") return { text: `✓ ${text}`, tone: "good" };
  return { text: `… ${text}`, tone: "waiting" };
}

/** @param {string | undefined} phase That of a sync or of one of its tasks. */
export function isUnderWay(phase) {
  return phase === "Running" || phase === "Terminating";
}

/** @param {string | undefined} phase */
export function hasFailed(phase) {
  return phase === "Failed" || phase === "Error";
}
