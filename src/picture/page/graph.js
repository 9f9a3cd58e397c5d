// The whole graph, which the picture only sums up. `details.rs` writes it.

import { addTo, at } from "../drawing/common.js";

/** @import { Side, Tone } from "../drawing/common.js" */
/** @typedef {string[]} Prose Plain text and code by turns. */
/**
 * @typedef {object} Reason
 * @property {Prose} words
 * @property {string} [location]
 * @property {Prose[]} evidence
 * @property {string} line
 * @property {string} colour
 * @property {boolean} [isOnCycle]
 * @property {boolean} [isCreation]
 * @property {boolean} [isUnheld]
 */
/** @typedef {{ headline: Prose, isFault: boolean, rows: [string, Prose[]][] }} Account */
/** @typedef {{ account: Account, apps: number[], behind: number[] }} Cause */
/** @typedef {{ name: string, meaning: Prose, sample?: [string, string] }} Term */
/**
 * @typedef {object} NodeDetails
 * @property {string} name
 * @property {string} about
 * @property {string} place
 * @property {number} seconds
 * @property {string} [mark]
 * @property {Tone} [tone]
 * @property {Prose[]} notes
 * @property {Account[]} [accounts]
 * @property {boolean} [isHub]
 * @property {number} [waves]
 */
/**
 * @typedef {object} Finding
 * @property {string} severity
 * @property {string} code
 * @property {Prose} message
 * @property {{ location: string, quote: string, text: Prose }[]} labels
 * @property {Prose[]} notes
 * @property {number[]} nodes
 */
/**
 * @typedef {object} Details
 * @property {string} caption
 * @property {string} noun
 * @property {NodeDetails[]} nodes
 * @property {[number, number, number][]} edges
 * @property {Reason[]} reasons
 * @property {number[][]} shapes
 * @property {Finding[]} findings
 * @property {Record<string, number>} findingCounts
 * @property {Term[]} legend
 * @property {number[]} focus
 * @property {Cause[]} causes
 * @property {{ ready: number[], waits: [number, number][] }} [firstSync]
 */
/** @typedef {Record<Side, Edge[]>} Sides */
/**
 * The edges to an app's parent and children are its family, and not among its sides.
 * @typedef {NodeDetails & Sides & { index: number, shapes: number[], family: Sides }} Node
 */
/** @typedef {{ earlier: Node, later: Node, reason: Reason }} Edge */
/**
 * A node that a walk came to, from another, and perhaps past a hub.
 * @typedef {{ node: Node, from: Node, reason: Reason, hub?: Node }} Reached
 */

export class Graph {
  /** @param {Details} details */
  constructor(details) {
    this.details = details;
    /** @type {Node[]} */
    this.nodes = details.nodes.map((node, index) => {
      const family = { earlier: [], later: [] };
      return { ...node, index, shapes: [], earlier: [], later: [], family };
    });
    /** @type {Edge[]} */
    this.edges = details.edges.map(([earlier, later, reason]) => ({
      earlier: at(this.nodes, earlier),
      later: at(this.nodes, later),
      reason: at(details.reasons, reason),
    }));
    for (const edge of this.edges) {
      const { earlier, later, reason } = edge;
      (reason.isCreation ? earlier.family : earlier).later.push(edge);
      (reason.isCreation ? later.family : later).earlier.push(edge);
    }
    for (const node of this.nodes) {
      if (node.isHub) node.name = `a group of ${node.earlier.length}`;
    }
    for (const shape of details.shapes.keys()) {
      for (const node of this.members(shape)) node.shapes.push(shape);
    }
  }

  /** @param {number} shape */
  members(shape) {
    return this.nodesAt(at(this.details.shapes, shape));
  }

  /** @param {number[]} indices */
  nodesAt(indices) {
    return indices.map((index) => at(this.nodes, index));
  }

  /**
   * The apps that a first sync has ready before this one, or doesn't finish while this one is broken.
   * This is `Schedule::ready_moments`.
   * @param {Node} app
   * @param {Side} side
   */
  onFirstSync(app, side) {
    const { ready = [], waits = [] } = this.details.firstSync ?? {};
    /** @type {Map<number | undefined, number[]>} */
    const next = new Map();
    for (const [earlier, later] of waits) {
      if (side === "later") addTo(next, earlier, later);
      else addTo(next, later, earlier);
    }
    // A set also visits what is added to it meanwhile.
    const reached = new Set([ready[app.index]]);
    for (const milestone of reached) {
      for (const other of next.get(milestone) ?? []) reached.add(other);
    }
    return this.nodes.filter((node) => {
      return node !== app && node.index < ready.length && reached.has(ready[node.index]);
    });
  }

  /**
   * The nodes whose names hold every word of a search, the best match first.
   * @param {string} search
   */
  find(search) {
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    const found = [];
    for (const node of this.nodes) {
      const name = node.name.toLowerCase();
      const text = `${name} ${node.about} ${node.mark ?? ""}`.toLowerCase();
      if (!node.isHub && words.every((word) => text.includes(word))) {
        found.push({ node, rank: rank(name, words) });
      }
    }
    return found.sort((a, b) => a.rank - b.rank).map((one) => one.node);
  }

  /**
   * The edges that an arrow between two shapes stands for.
   * @param {number} from
   * @param {number} to
   * @returns {Edge[]}
   */
  edgesBetween(from, to) {
    const earlier = new Set(this.members(from));
    /** For each hub that is not drawn, its members in the earlier shape. */
    const behindHubs = new Map();
    for (const node of earlier) {
      for (const { later: hub } of node.later) {
        if (!hub.isHub || hub.shapes.length > 0) continue;
        if (!behindHubs.has(hub)) behindHubs.set(hub, []);
        behindHubs.get(hub).push(node);
      }
    }
    return this.members(to).flatMap((node) => {
      // The reasons of a hub are on the edges that leave it.
      if (node.isHub) return node.later;
      return node.earlier.flatMap((edge) => {
        const members = behindHubs.get(edge.earlier);
        if (members?.length === 1) return [{ ...edge, earlier: members[0] }];
        return members || earlier.has(edge.earlier) ? [edge] : [];
      });
    });
  }
}

/**
 * Every node on one side of some others, each once, and the nearest first. This is `reach::walk`.
 * @param {Node[]} starts
 * @param {Side} side
 */
export function walk(starts, side) {
  /** @typedef {{ node: Node, from: Node, hubReason?: Reason }} Pending */
  const seen = new Set(starts);
  /** @type {Pending[]} */
  const queue = starts.map((node) => ({ node, from: node }));
  /** @type {Pending[]} */
  const hubs = [];
  /** @type {Reached[]} */
  const reached = [];
  let next = 0;
  // A hub adds no distance, so it goes ahead of the queue.
  for (let current; (current = hubs.pop() ?? queue[next++]); ) {
    for (const edge of current.node[side]) {
      const node = edge[side];
      if (seen.has(node)) continue;
      seen.add(node);
      const reason = current.hubReason ?? edge.reason;
      const from = current.from;
      if (node.isHub) {
        hubs.push({ node, from, hubReason: side === "earlier" ? reason : undefined });
      } else {
        reached.push({ node, from, reason, hub: current.node.isHub ? current.node : undefined });
        queue.push({ node, from: node });
      }
    }
  }
  return { reached, seen };
}

/**
 * A whole name comes first, with or without its kind and namespace, and then the start of one.
 * @param {string} name
 * @param {string[]} words
 */
function rank(name, words) {
  const ownName = name.slice(name.lastIndexOf("/") + 1);
  const tests = [
    name === words.join(" "),
    words.some((word) => `/${name}`.endsWith(`/${word}`)),
    words.some((word) => word.endsWith(`/${ownName}`)),
    words.some((word) => ownName.startsWith(word)),
    words.every((word) => name.includes(word)),
    true,
  ];
  return tests.indexOf(true);
}
