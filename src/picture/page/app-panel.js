// What the panel says of a graph of apps: all that `explain --all-apps` or `status` does.

import { SIDES, counted, make } from "../drawing/common.js";
import { walk } from "./graph.js";
import { button, findingEntry, heading, list, listIfAny, prose } from "./lists.js";
import { Panel, evidenceLines } from "./panel.js";

/** @import { Side } from "../drawing/common.js" */
/** @import { Account, Cause, Edge, Node, Reached } from "./graph.js" */

/** The panel of an app has many lists, so each starts short. */
const SHORT_LIST = 10;
/** One app may need another without waiting for it. */
export const APP_HEADINGS = /** @type {Record<Side, [string, string]>} */ ({
  earlier: ["It needs", "Those need"],
  later: ["What needs it", "What needs those"],
});
const FAMILY_HEADINGS = { earlier: "Created by", later: "It creates" };

export class AppPanel extends Panel {
  /** @param {(cause: Cause) => void} chooseCause */
  platform(chooseCause) {
    const { causes } = this.graph.details;
    /** @param {Cause} cause */
    const entry = (cause) => {
      const title = button("", () => chooseCause(cause), "link");
      title.append(...prose(cause.account.headline));
      const reach = [];
      if (cause.apps.length > 1) reach.push(`${cause.apps.length} apps have it.`);
      if (cause.behind.length > 0) reach.push(`It holds up ${counted(cause.behind.length, "app")}.`);
      return [title, make("small", [reach.join(" ")]), accountRows(cause.account)];
    };
    return [
      ...this.caption(),
      ...listIfAny("Causes", "causes", causes, entry),
      ...this.hint(),
      ...this.faults(),
      ...this.findings("warning"),
      ...this.findings("note"),
    ];
  }

  /** @param {Edge[]} edges */
  unheld(edges) {
    const entries = list("Needs", "edges", edges, (edge) => this.edgeEntry(edge));
    return [heading("Needs that nothing holds"), ...entries];
  }

  /** @param {Cause} cause */
  cause({ account, apps, behind }) {
    const title = heading("");
    title.append(...prose(account.headline));
    const hint = "Choose an app for its own chain and commands.";
    return [
      title,
      accountRows(account),
      make("p", [hint], "hint"),
      ...this.names("Apps that have it", "members", this.graph.nodesAt(apps)),
      ...this.names("Apps that it holds up", "behind", this.graph.nodesAt(behind)),
    ];
  }

  /**
   * @param {Node} app
   * @param {() => void} open
   */
  app(app, open) {
    const content = this.node(app);
    if (app.waves !== undefined) content.splice(2, 0, button("Open its waves", open, "open"));
    for (const account of app.accounts ?? []) {
      const className = account.isFault ? "error" : "warning";
      content.push(make("h3", prose(account.headline), className), accountRows(account));
    }
    const findings = this.graph.details.findings.filter(({ severity, nodes }) => {
      return severity !== "note" && nodes.includes(app.index);
    });
    const { reached: needs } = walk([app], "earlier");
    const { reached: hit, seen: isHit } = walk([app], "later");
    const ahead = this.graph.onFirstSync(app, "earlier");
    const heldUp = this.graph.onFirstSync(app, "later").filter((node) => !isHit.has(node));
    if (this.graph.details.firstSync) content.push(make("p", [ifItBreaks(hit, heldUp)], "breaks"));
    return [
      ...content,
      ...listIfAny("Findings", "warning", findings, findingEntry, SHORT_LIST),
      ...this.needs(app, "earlier", needs),
      ...this.names("On a first sync it waits for", "ahead", ahead),
      ...this.needs(app, "later", hit),
      ...this.names("If it breaks, a first sync also holds up", "behind", heldUp),
      ...SIDES.flatMap((side) => this.family(app, side)),
    ];
  }

  /**
   * @param {Node} app
   * @param {Side} side
   * @param {Reached[]} reached
   */
  needs(app, side, reached) {
    const chosen = new Set([app]);
    const entry = (/** @type {Reached} */ one) => this.reachedEntry(one, chosen, side);
    const [title, indirectTitle] = APP_HEADINGS[side];
    const direct = reached.filter(({ from }) => from === app);
    const indirect = reached.filter(({ from }) => from !== app);
    return [
      ...list(title, side, direct, entry, SHORT_LIST),
      ...listIfAny(indirectTitle, `indirect-${side}`, indirect, entry, SHORT_LIST),
    ];
  }

  /**
   * @param {Node} app
   * @param {Side} side
   */
  family(app, side) {
    /** @param {Edge} edge */
    const entry = (edge) => [this.link(edge[side]), ...evidenceLines(edge.reason)];
    return listIfAny(FAMILY_HEADINGS[side], "family", app.family[side], entry, SHORT_LIST);
  }

  /**
   * @param {string} title
   * @param {string} className
   * @param {Node[]} apps
   */
  names(title, className, apps) {
    return listIfAny(title, className, apps, (app) => this.placedLink(app), SHORT_LIST);
  }
}

/**
 * @param {Reached[]} hit
 * @param {Node[]} heldUp
 */
function ifItBreaks(hit, heldUp) {
  const effects = [];
  if (hit.length > 0) effects.push(`that affects ${counted(hit.length, "app")}`);
  if (heldUp.length > 0) effects.push(`a first sync holds up ${counted(heldUp.length, "other app")}`);
  return `If it breaks, ${effects.join(", and ") || "no other app is affected"}.`;
}

/** @param {Account} account */
function accountRows({ rows }) {
  const parts = rows.flatMap(([label, lines]) => [
    make("dt", [label]),
    make("dd", lines.map((line) => make("div", prose(line))), label.toLowerCase()),
  ]);
  return make("dl", parts, "account");
}
