// What the panel beside the picture says. Users' text only ever becomes a text node.

/** @import { Edge, Finding, Graph, Node, Prose, Reached, Reason, Side } from "./graph.js" */
/** @typedef {(HTMLElement | string)[]} Content */

/** Entries of a list that are shown at a time. */
const PAGE_LENGTH = 200;
const MOST_NEEDED = 10;
const HEADINGS = { earlier: "It waits for", later: "What waits for it" };
/** One app may need another without waiting for it. */
const APP_HEADINGS = { earlier: "It needs", later: "What needs it" };
const INDIRECT_HEADINGS = { earlier: "Those need", later: "What needs those" };
const FAMILY_HEADINGS = { earlier: "Created by", later: "It creates" };

export class Panel {
  /**
   * @param {Graph} graph
   * @param {{ choose: (node: Node) => void, open: (node: Node) => void }} actions
   */
  constructor(graph, actions) {
    this.graph = graph;
    this.actions = actions;
    this.noun = graph.details.noun;
  }

  /** What is shown while nothing is chosen. */
  overview() {
    const { details, nodes, edges } = this.graph;
    const hint = `Choose an ${this.noun} or an arrow. Press / to search, and Esc to clear.`;
    const [title = "", ...figures] = details.caption.split(/\. | · /);
    const content = [heading(title), ...figures.map((line) => make("p", [line]))];
    if (nodes.length > 0) content.push(make("p", [hint], "hint"));
    /** @param {string} severity */
    const findings = (severity) => {
      const shown = details.findings.filter((finding) => finding.severity === severity);
      const total = details.findingCounts[severity] ?? 0;
      const parts = listIfAny(`${capitalise(severity)}s`, severity, shown, findingEntry, total);
      if (total > shown.length) {
        parts.push(make("p", [`and ${total - shown.length} more, which check lists`]));
      }
      return parts;
    };
    const onCycles = edges.filter((edge) => edge.reason.isOnCycle && !edge.later.isHub);
    const undrawn = nodes.filter((node) => !node.isHub && node.shapes.length === 0);
    return [
      ...content,
      ...findings("error"),
      ...listIfAny("Dependencies on a cycle", "cycle", onCycles, (edge) => this.edgeEntry(edge)),
      ...(this.noun === "app" ? this.mostNeeded() : []),
      ...findings("warning"),
      ...findings("note"),
      ...listIfAny("Not in the picture", "undrawn", undrawn, (node) => this.nodeEntry(node)),
    ];
  }

  mostNeeded() {
    const counted = this.graph.nodes.map((node) => {
      return { node, count: new Set(node.later.map((edge) => edge.later)).size };
    });
    const most = counted.filter(({ count }) => count > 1).sort((a, b) => b.count - a.count);
    return listIfAny("Most needed", "needed", most.slice(0, MOST_NEEDED), ({ node, count }) => {
      return [this.link(node), small([`directly by ${count} apps`])];
    });
  }

  /** @param {Node[]} nodes */
  found(nodes) {
    return list("Found", "found", nodes, (node) => this.nodeEntry(node));
  }

  /** @param {Node} node */
  node(node) {
    const content = [heading(node.name), make("p", [summary(node)], "summary")];
    if (node.waves !== undefined) {
      content.push(button("Open its waves", () => this.actions.open(node), "open"));
    }
    content.push(...node.notes.map((note) => make("p", prose(note), "why")));
    if (node.shapes.length === 0) content.push(make("p", ["It is not in the picture."]));
    return content;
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
    const entry = (/** @type {Reached} */ one) => this.reachedEntry(one, chosen, side);
    if (this.noun !== "app") return list(HEADINGS[side], side, reached, entry);
    // As `explain` counts them.
    const direct = reached.filter(({ from }) => chosen.has(from));
    const indirect = reached.filter(({ from }) => !chosen.has(from));
    return [
      ...list(APP_HEADINGS[side], side, direct, entry),
      ...listIfAny(INDIRECT_HEADINGS[side], "indirect", indirect, entry),
    ];
  }

  /**
   * @param {Node[]} starts
   * @param {Side} side
   * @param {Reached[]} family
   */
  family(starts, side, family) {
    return listIfAny(FAMILY_HEADINGS[side], "family", family, ({ node, reason }) => {
      // The members of a pile may each have a reason of their own.
      return [this.link(node), ...(starts.length === 1 ? evidenceLines(reason) : [])];
    });
  }

  /**
   * @param {Reached} reached
   * @param {Set<Node>} chosen
   * @param {Side} side
   */
  reachedEntry({ node, from, reason, hub }, chosen, side) {
    const entry = [this.link(node), " ", make("span", [node.mark ?? node.place], "place")];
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
  link(node) {
    return button(node.name, () => this.actions.choose(node), "link");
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
function evidenceLines(reason) {
  const [first, ...rest] = reason.evidence.map((line) => make("small", prose(line), "evidence"));
  const more = rest.length > 0 ? [folded([small([`${rest.length} more`])], rest)] : [];
  return first ? [first, ...more] : [];
}

/**
 * @param {Content} label
 * @param {Content} content
 */
function folded(label, content) {
  return make("details", [make("summary", label), ...content]);
}

/** @param {Reason} reason */
function located(reason) {
  return reason.location ? ` (${reason.location})` : "";
}

/** @param {Finding} finding */
function findingEntry({ severity, code, message, labels, notes }) {
  const places = labels.map(({ location, quote, text }) => {
    const quoted = quote ? [make("code", [quote]), " "] : [];
    return make("small", [`${location}: `, ...quoted, ...prose(text)], "evidence");
  });
  const title = [...prose(message), " ", make("span", [`[${code}]`], "place")];
  const body = [...places, ...notes.map((note) => small(prose(note)))];
  const isFolded = severity === "note" && body.length > 0;
  return isFolded ? [folded(title, body)] : [make("div", title), ...body];
}

/**
 * @template T
 * @param {string} title
 * @param {string} className
 * @param {T[]} items
 * @param {(item: T) => Content} entry
 */
function list(title, className, items, entry, total = items.length) {
  const entries = make("ul", [], className);
  /** @param {number} start */
  const showFrom = (start) => {
    const end = start + PAGE_LENGTH;
    entries.append(...items.slice(start, end).map((item) => make("li", entry(item))));
    if (end >= items.length) return;
    const more = button(`and ${items.length - end} more`, () => {
      entries.lastElementChild?.remove();
      showFrom(end);
      entries.children[end]?.querySelector("button")?.focus();
    }, "link");
    entries.append(make("li", [more]));
  };
  showFrom(0);
  return [make("h3", [`${title} (${total})`], className), entries];
}

/** @type {typeof list} */
const listIfAny = (title, className, items, entry, total = items.length) => {
  return total > 0 ? list(title, className, items, entry, total) : [];
};

/**
 * The focus goes to it after a choice.
 * @param {string} text
 */
function heading(text) {
  return Object.assign(make("h2", [text]), { tabIndex: -1 });
}

/** @param {Prose} parts */
function prose(parts) {
  return parts.map((part, index) => (index % 2 === 1 ? make("code", [part]) : part));
}

/** @param {Content} content */
function small(content) {
  return make("small", content);
}

/**
 * @param {string} text
 * @param {() => void} action
 * @param {string} className
 */
function button(text, action, className) {
  const element = make("button", [text], className);
  element.addEventListener("click", action);
  return element;
}

/**
 * @param {string} tag
 * @param {Content} content
 */
function make(tag, content, className = "") {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...content);
  return element;
}

/** @param {string} word */
function capitalise(word) {
  return word.charAt(0).toUpperCase() + word.slice(1);
}
