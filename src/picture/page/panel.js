// What the panel beside the picture says of a graph of objects, and what it says of any graph.

import { make } from "../drawing/common.js";
import { drawSample } from "../drawing/diagram.js";
import { button, capitalise, findingEntry, folded, heading, list, listIfAny, prose, small } from "./lists.js";

/** @import { Side } from "../drawing/common.js" */
/** @import { Edge, Graph, Node, Reached, Reason } from "./graph.js" */

const HEADINGS = { earlier: "It waits for", later: "What waits for it" };

export class Panel {
  /**
   * @param {Graph} graph
   * @param {(node: Node) => void} choose
   */
  constructor(graph, choose) {
    this.graph = graph;
    this.choose = choose;
    this.noun = graph.details.noun;
  }

  /**
   * What is shown while nothing is chosen.
   * @param {Node} [app] The app whose objects these are.
   */
  overview(app) {
    const undrawn = this.graph.nodes.filter((node) => !node.isHub && node.shapes.length === 0);
    return [
      ...this.caption(),
      ...(app?.mark ? [make("p", [app.mark], "summary")] : []),
      ...(app?.notes ?? []).map((note) => make("p", prose(note), "why")),
      ...this.hint(),
      ...this.faults(),
      ...this.findings("warning"),
      ...this.findings("note"),
      ...listIfAny("Not in the picture", "undrawn", undrawn, (node) => this.nodeEntry(node)),
    ];
  }

  caption() {
    const [title = "", ...figures] = this.graph.details.caption.split(/\. | · /);
    return [heading(title), ...figures.map((line) => make("p", [line]))];
  }

  hint() {
    const hint = `Choose an ${this.noun} or an arrow. Press / to search, and Esc to clear.`;
    return this.graph.nodes.length > 0 ? [make("p", [hint], "hint")] : [];
  }

  /** The errors, and what lies on a cycle. */
  faults() {
    const onCycles = this.graph.edges.filter((edge) => edge.reason.isOnCycle && !edge.later.isHub);
    return [
      ...this.findings("error"),
      ...listIfAny("Dependencies on a cycle", "cycle", onCycles, (edge) => this.edgeEntry(edge)),
    ];
  }

  /** @param {string} severity */
  findings(severity) {
    const { findings, findingCounts } = this.graph.details;
    const shown = findings.filter((finding) => finding.severity === severity);
    const total = findingCounts[severity] ?? 0;
    if (total === 0) return [];
    const title = `${capitalise(severity)}s`;
    const [, ...parts] = list(title, severity, shown, findingEntry);
    if (total > shown.length) {
      parts.push(make("p", [`and ${total - shown.length} more, which check lists`]));
    }
    return [make("h3", [`${title} (${total})`], severity), ...parts];
  }

  legend() {
    const entries = this.graph.details.legend.flatMap(({ name, meaning, sample }) => [
      make("dt", [sample ? drawSample(name, ...sample) : name]),
      make("dd", prose(meaning)),
    ]);
    const direction = `An arrow runs from an ${this.noun} to one that needs it.`;
    return [heading("What the words mean"), make("p", [direction]), make("dl", entries)];
  }

  /** @param {Node[]} nodes */
  found(nodes) {
    return list("Found", "found", nodes, (node) => this.nodeEntry(node));
  }

  /** @param {Node} node */
  node(node) {
    const notes = node.notes.map((note) => make("p", prose(note), "why"));
    return [heading(node.name), make("p", [summary(node)], "summary"), ...notes];
  }

  /**
   * A pile or a hub.
   * @param {string} title
   * @param {Node[]} members
   */
  group(title, members) {
    /** @param {Node} node */
    const entry = (node) => [...this.nodeEntry(node), ...node.notes.map((n) => small(prose(n)))];
    return [heading(title), ...list(`${capitalise(this.noun)}s`, "members", members, entry)];
  }

  /**
   * @param {Node[]} starts
   * @param {Side} side
   * @param {Reached[]} reached
   */
  side(starts, side, reached) {
    const chosen = new Set(starts);
    return list(HEADINGS[side], side, reached, (one) => this.reachedEntry(one, chosen, side));
  }

  /**
   * @param {Reached} reached
   * @param {Set<Node>} chosen
   * @param {Side} side
   */
  reachedEntry({ node, from, reason, hub }, chosen, side) {
    const entry = this.placedLink(node);
    if (!chosen.has(from)) return [...entry, small([`through ${from.name}`, located(reason)])];
    if (chosen.size > 1) entry.push(small([`for one, ${from.name}:`]));
    const direct = from[side].filter((edge) => edge[side] === node);
    const reasons = hub ? [reason] : new Set(direct.map((edge) => edge.reason));
    return [...entry, ...[...reasons].flatMap(reasonLines)];
  }

  /** @param {Edge[]} edges */
  arrow(edges) {
    const entries = list("Dependencies", "edges", edges, (edge) => this.edgeEntry(edge));
    return [heading("Why this arrow"), ...entries];
  }

  /** @param {Edge} edge */
  edgeEntry({ earlier, later, reason }) {
    let verb = this.noun === "app" ? " needs " : " follows ";
    if (reason.isCreation) verb = " is created by ";
    return [this.link(later), verb, this.link(earlier), ...reasonLines(reason)];
  }

  /** @param {Node} node */
  nodeEntry(node) {
    return [this.link(node), small([summary(node)])];
  }

  /** @param {Node} node */
  placedLink(node) {
    return [this.link(node), " ", make("span", [node.mark ?? node.place], "place")];
  }

  /** @param {Node} node */
  link(node) {
    return button(node.name, () => this.choose(node), "link");
  }
}

/** @param {Node} node */
function summary(node) {
  const time = node.seconds > 0 && `takes ${node.seconds} s`;
  return [node.mark, node.place, node.about, time].filter(Boolean).join(" · ");
}

/** @param {Reason} reason */
function reasonLines(reason) {
  return [small([...prose(reason.words), located(reason)]), ...evidenceLines(reason)];
}

/**
 * The first, and the rest folded.
 * @param {Reason} reason
 */
export function evidenceLines(reason) {
  const [first, ...rest] = reason.evidence.map((line) => make("small", prose(line), "evidence"));
  const more = rest.length > 0 ? [folded([small(["more reasons"])], rest)] : [];
  return first ? [first, ...more] : [];
}

/** @param {Reason} reason */
function located(reason) {
  return reason.location ? ` (${reason.location})` : "";
}
