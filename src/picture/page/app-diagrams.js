// The diagrams of a graph of apps. None has more boxes than can be read on one screen.

import { counted } from "../drawing/common.js";
import { CAUSE_BOX_WIDTH } from "../drawing/diagram.js";
import { twoSides } from "../drawing/sides.js";
import { APP_HEADINGS } from "./app-panel.js";
import { walk } from "./graph.js";

/** @import { Side } from "../drawing/common.js" */
/** @import { Arrow, Box, Diagram, Look } from "../drawing/diagram.js" */
/** @import { Cause, Edge, Graph, Node } from "./graph.js" */
/**
 * @typedef {object} Choices
 * @property {(app: Node) => void} app
 * @property {(title: string, apps: Node[]) => void} pile
 * @property {(edges: Edge[]) => void} arrow
 * @property {(cause: Cause) => void} cause
 * @property {() => void} allCauses
 */

/** How many apps the overview shows by themselves, and in how many columns. */
const MOST_LEADS = 8;
const MOST_LEAD_COLUMNS = 3;
/** Fewer apps than this get a box each. */
const SMALLEST_PILE = 4;
const MOST_CAUSES = 6;
const ROWS_BESIDE_CAUSE = 3;
/** @type {Look} */
const HOLDS_UP = { line: "bold", colour: "var(--dag-waiting)", tooltip: "They wait because of it" };
const TONE_ORDER = ["bad", "waiting", "unknown", undefined, "good"];

export class AppDiagrams {
  /**
   * @param {Graph} graph It may have only some of the edges.
   * @param {Set<number>} found The apps that the search matches.
   * @param {Choices} choices
   */
  constructor(graph, found, choices) {
    this.graph = graph;
    this.found = found;
    this.choices = choices;
  }

  /**
   * The few apps that most others rest on, and the rest in groups.
   * @param {Node[]} apps
   * @returns {Diagram}
   */
  overview(apps) {
    const columns = findLeads(apps);
    const leads = new Set(columns.flat().map(({ app }) => app));
    const { seen: resting } = walk([...leads], "later");
    const rest = apps.filter((app) => !leads.has(app));
    const isDirect = (/** @type {Node} */ app) => app.earlier.some((e) => leads.has(e.earlier));
    const unrelated = leads.size > 0 ? "that need none of them" : "that need no other";

    /** @type {Map<Node, Box>} */
    const boxes = new Map();
    const leadColumns = columns.map((column, index) => ({
      title: index === 0 ? "Most apps rest on these" : "",
      boxes: column.map(({ app, load }) => {
        const box = this.box(app, `${counted(load, "app")} ${load === 1 ? "rests" : "rest"} on it`);
        boxes.set(app, box);
        return box;
      }),
    }));
    const groups = [
      this.group(rest.filter(isDirect), "that need them directly", boxes),
      this.group(rest.filter((app) => resting.has(app) && !isDirect(app)), "that need those", boxes),
      this.group(rest.filter((app) => !resting.has(app)), unrelated, boxes),
    ];
    const lastColumn = { title: leads.size > 0 ? "The rest" : "", boxes: groups.flat() };
    const label = "The apps that most others rest on";
    // Nearly every pile has some app that another needs. Only the arrow that its title implies is kept.
    const arrows = this.arrowsBetween(boxes).filter(({ earlier, later }) => {
      return !earlier.members || (earlier === groups[0]?.[0] && groups[1]?.includes(later));
    });
    return { label, columns: [...leadColumns, lastColumn], arrows };
  }

  /**
   * Each cause with the apps that it holds up, and the apps that no cause concerns.
   * @param {Node[]} apps
   * @returns {Diagram}
   */
  causes(apps) {
    const { graph, choices } = this;
    const all = graph.details.causes;
    /** @type {Box[]} */
    const causes = [];
    /** @type {Arrow[]} */
    const arrows = [];
    for (const cause of all.slice(0, MOST_CAUSES)) {
      const run = () => choices.cause(cause);
      const box = this.causeBox(cause, run);
      causes.push(box);
      const [first, ...others] = graph.nodesAt(cause.behind);
      if (!first) continue;
      const later = others.length === 0 ? this.box(first)
        : { ...this.pile([first, ...others], "that wait for it"), mostListed: ROWS_BESIDE_CAUSE };
      arrows.push({ earlier: box, later, look: HOLDS_UP, run });
    }
    if (all.length > MOST_CAUSES) {
      const title = counted(all.length - MOST_CAUSES, "more cause");
      const subtitle = { text: "The panel lists them" };
      causes.push({ title, subtitle, classes: [], action: { run: choices.allCauses } });
    }
    const settled = apps.filter((app) => app.tone === "good");
    const rest = settled.length > 0 ? [{ ...this.pile(settled, "settled"), mostListed: 0 }] : [];
    const columns = [
      { title: "Causes", boxes: causes },
      { title: "What they hold up", boxes: arrows.map(({ later }) => later) },
      { title: "The rest", boxes: rest },
    ];
    return { label: "The causes", columns, arrows, alignsTop: true };
  }

  /** @param {Node} centre */
  sides(centre) {
    /**
     * @param {Node} app
     * @param {Side} side
     */
    const links = (app, side) => {
      const edges = app === centre ? [...app[side], ...app.family[side]] : app[side];
      return edges.map((edge) => ({
        app: edge[side],
        look: lookOf(edge),
        isVital: edge.reason.isOnCycle,
        endsWalk: edge.reason.isCreation,
      }));
    };
    /** @type {Record<Side, [string, string]>} */
    const titles = { earlier: [...APP_HEADINGS.earlier], later: [...APP_HEADINGS.later] };
    if (centre.family.earlier.length > 0) {
      titles.earlier[0] = centre.earlier.length > 0 ? "Its needs and parent" : "Its parent";
    }
    if (centre.family.later.length > 0) {
      titles.later[0] = centre.later.length > 0 ? "Its users and children" : "Its children";
    }
    return twoSides(centre, {
      label: `What ${centre.name} needs, and what needs it`,
      titles,
      links,
      isPinned: (app) => liesOnCycle(app) || app.tone === "bad",
      box: (app) => {
        const box = this.box(app);
        return app === centre ? { ...box, classes: [...box.classes, "chosen"] } : box;
      },
      pile: (apps) => this.pile(apps, "", "more app"),
      chooseArrow: (earlier, later) => this.choices.arrow(edgesFromTo(earlier, later)),
    });
  }

  /**
   * @param {Node} app
   * @returns {Box}
   */
  box(app, remark = app.place || app.about) {
    const classes = [];
    if (this.found.has(app.index)) classes.push("found");
    if (liesOnCycle(app)) classes.push("loop");
    const text = [app.mark, remark].filter(Boolean).join(" · ");
    const action = { run: () => this.choices.app(app) };
    return { title: app.name, subtitle: { text, tone: app.tone }, classes, action };
  }

  /**
   * @param {Cause} cause
   * @param {() => void} run
   * @returns {Box}
   */
  causeBox({ account, apps }, run) {
    const members = apps.length > 1 ? this.members(this.graph.nodesAt(apps)) : undefined;
    const why = account.rows.find(([label]) => label === "Why")?.[1][0]?.join("") ?? "";
    return {
      title: account.headline.join(""),
      subtitle: { text: why },
      classes: account.isFault ? ["cause"] : ["cause", "passing"],
      action: { run },
      members,
      mostListed: ROWS_BESIDE_CAUSE,
      maxWidth: CAUSE_BOX_WIDTH,
    };
  }

  /**
   * @param {Node[]} apps
   * @param {string} clause It follows "12 apps".
   * @returns {Box}
   */
  pile(apps, clause, noun = "app") {
    const title = counted(apps.length, noun);
    return {
      title,
      subtitle: { text: clause },
      classes: apps.some((app) => this.found.has(app.index)) ? ["found"] : [],
      action: { run: () => this.choices.pile(`${title} ${clause}`.trim(), apps) },
      members: this.members(apps),
    };
  }

  /**
   * The rows of a pile. What was searched for comes first, and then what is at fault.
   * @param {Node[]} apps
   */
  members(apps) {
    const rank = (/** @type {Node} */ app) => {
      return this.found.has(app.index) ? -1 : TONE_ORDER.indexOf(app.tone);
    };
    return [...apps].sort((a, b) => rank(a) - rank(b)).map((app) => ({
      text: app.tone === "bad" ? `✕ ${app.name}` : app.name,
      tone: app.tone === "bad" ? app.tone : undefined,
      classes: this.found.has(app.index) ? ["found"] : [],
      action: { run: () => this.choices.app(app) },
    }));
  }

  /**
   * A pile, or a box each for a few apps. They are added to `boxes`.
   * @param {Node[]} apps
   * @param {string} clause
   * @param {Map<Node, Box>} boxes
   */
  group(apps, clause, boxes) {
    const pile = apps.length >= SMALLEST_PILE ? this.pile(apps, clause) : undefined;
    for (const app of apps) boxes.set(app, pile ?? this.box(app));
    return [...new Set(apps.flatMap((app) => boxes.get(app) ?? []))];
  }

  /**
   * One arrow for all the edges from one box to another. It looks like the least held of them.
   * @param {Map<Node, Box>} boxes
   */
  arrowsBetween(boxes) {
    /** @type {(Arrow & { edges: Edge[] })[]} */
    const arrows = [];
    for (const edge of this.graph.edges.filter(({ reason }) => !reason.isCreation)) {
      const [earlier, later] = [boxes.get(edge.earlier), boxes.get(edge.later)];
      if (!earlier || !later || earlier === later) continue;
      const known = arrows.find((arrow) => arrow.earlier === earlier && arrow.later === later);
      const edges = known?.edges ?? [];
      edges.push(edge);
      const run = () => this.choices.arrow(edges);
      if (!known) arrows.push({ earlier, later, look: lookOf(edge), run, edges });
    }
    return arrows;
  }
}

/**
 * The apps that most others rest on, directly or not, with that number. They are in columns, each
 * after those that it needs. Apps on a cycle come before all others.
 * @param {Node[]} apps
 */
function findLeads(apps) {
  const candidates = apps.filter((app) => app.later.length > 0).map((app) => ({
    app,
    load: walk([app], "later").reached.length,
    isOnCycle: liesOnCycle(app),
  }));
  candidates.sort((a, b) => Number(b.isOnCycle) - Number(a.isOnCycle) || b.load - a.load);
  /** @type {Map<Node, number>} */
  const depths = new Map();
  /** @type {(typeof candidates)[]} */
  const columns = Array.from({ length: MOST_LEAD_COLUMNS }, () => []);
  // One that needs another has a smaller load, and so is placed after it.
  for (const candidate of candidates.slice(0, MOST_LEADS).sort((a, b) => b.load - a.load)) {
    const before = candidate.app.earlier.map((edge) => depths.get(edge.earlier) ?? -1);
    const depth = Math.min(Math.max(-1, ...before) + 1, MOST_LEAD_COLUMNS - 1);
    depths.set(candidate.app, depth);
    columns[depth]?.push(candidate);
  }
  return columns;
}

/** @param {Node} app */
function liesOnCycle(app) {
  return app.earlier.some((edge) => edge.reason.isOnCycle);
}

/**
 * @param {Edge} edge
 * @returns {Look}
 */
function lookOf({ reason }) {
  const { line, colour, words, isOnCycle } = reason;
  return { line, colour, tooltip: words.join(""), pointsBack: isOnCycle };
}

/**
 * @param {Node[]} earlier
 * @param {Node[]} later
 */
function edgesFromTo(earlier, later) {
  const starts = new Set(earlier);
  const edges = later.flatMap((app) => [...app.earlier, ...app.family.earlier]);
  return edges.filter((edge) => starts.has(edge.earlier));
}
