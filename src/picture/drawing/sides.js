// One app between what it needs and what needs it, in columns by their distance from it.
//
// However large the graph is, the diagram stays small. A column has a few boxes and one pile, and
// beyond the app's own neighbours each box has only the arrow by which it is nearest.

import { SIDES } from "./common.js";

/** @import { Side } from "./common.js" */
/** @import { Arrow, Box, Column, Diagram, Look } from "./diagram.js" */
/**
 * @template T
 * @typedef {object} Link
 * @property {T} app The app at its other end.
 * @property {Look} look
 * @property {boolean} [isVital] It is drawn wherever both its ends are.
 * @property {boolean} [endsWalk] What lies beyond it is on neither side.
 */
/**
 * @template T
 * @typedef {object} Source
 * @property {string} label
 * @property {Record<Side, [string, string]>} titles Of the nearest column, and of the next.
 * @property {(app: T, side: Side) => Link<T>[]} links Those that matter most come first.
 * @property {(app: T) => boolean} isPinned It is never hidden in a pile, if there is room.
 * @property {(app: T) => Box} box
 * @property {(apps: T[], id: string) => Box} pile
 * @property {(earlier: T[], later: T[]) => void} [chooseArrow]
 */
/**
 * @template T
 * @typedef {{ app: T, link: Link<T>, via?: Found<T> }} Found
 */
/**
 * A box, with the apps that it stands for.
 * @template T
 * @typedef {{ box: Box, apps: T[] }} Place
 */

/** A column has up to this many boxes, or fewer and a pile, which takes about as much room. */
const MOST_BOXES = 10;
const MOST_BOXES_WITH_PILE = 7;
/** How many columns a side has, and how many if a pinned app is farther away. */
const USUAL_DEPTH = 2;
const MAX_DEPTH = 6;

/**
 * @template T
 * @param {T} centre
 * @param {Source<T>} source
 * @returns {Diagram}
 */
export function twoSides(centre, source) {
  const rings = findRings(centre, source);
  const middle = { box: source.box(centre), apps: [centre] };
  /** @type {Map<T, Place<T>>} */
  const places = new Map([[centre, middle]]);
  const [left, right] = SIDES.map((side) => placeSide(rings[side], side, source, places));
  return {
    label: source.label,
    columns: [...(left ?? []).reverse(), { title: "", boxes: [middle.box] }, ...(right ?? [])],
    arrows: connect(centre, rings, source, places),
  };
}

/**
 * The columns of one side, the nearest first. Each of its apps is added to `places`.
 * @template T
 * @param {Found<T>[][]} rings
 * @param {Side} side
 * @param {Source<T>} source
 * @param {Map<T, Place<T>>} places
 */
function placeSide(rings, side, source, places) {
  const { pinned, depth } = findPinned(rings, source);
  /** @type {Column[]} */
  const columns = [];
  for (const [distance, ring] of rings.slice(0, depth).entries()) {
    const sorted = [...ring].sort((a, b) => Number(pinned.has(b)) - Number(pinned.has(a)));
    const farther = distance === depth - 1 ? rings.slice(depth).flat() : [];
    const hasRoom = ring.length <= MOST_BOXES && farther.length === 0;
    const single = sorted.splice(0, hasRoom ? MOST_BOXES : MOST_BOXES_WITH_PILE);
    // Each goes beside the box that it was reached from, so that few arrows cross.
    const nearer = columns.at(-1)?.boxes ?? [];
    const rank = (/** @type {Found<T>} */ { via }) => {
      return nearer.findIndex((box) => via && box === places.get(via.app)?.box);
    };
    single.sort((a, b) => rank(a) - rank(b) || ring.indexOf(a) - ring.indexOf(b));

    const column = single.map(({ app }) => ({ box: source.box(app), apps: [app] }));
    const piled = [...sorted, ...farther].map(({ app }) => app);
    if (piled.length > 0) column.push({ box: source.pile(piled, `${side} ${distance}`), apps: piled });
    for (const place of column) {
      for (const app of place.apps) places.set(app, place);
    }
    columns.push({ title: source.titles[side][distance] ?? "", boxes: column.map(({ box }) => box) });
  }
  return columns;
}

/**
 * At most one arrow from each box to each other.
 * @template T
 * @param {T} centre
 * @param {Record<Side, Found<T>[][]>} rings
 * @param {Source<T>} source
 * @param {Map<T, Place<T>>} places
 */
function connect(centre, rings, source, places) {
  /** @type {Arrow[]} */
  const arrows = [];
  /**
   * @param {T} from
   * @param {Side} side
   * @param {Link<T>} link
   */
  const add = (from, side, { app, look }) => {
    const [earlier, later] = (side === "earlier" ? [app, from] : [from, app]).map((end) => {
      return places.get(end);
    });
    if (!earlier || !later || earlier === later) return;
    if (arrows.some((arrow) => arrow.earlier === earlier.box && arrow.later === later.box)) return;
    const run = () => source.chooseArrow?.(earlier.apps, later.apps);
    arrows.push({ earlier: earlier.box, later: later.box, look, run });
  };
  for (const [from, { apps }] of places) {
    for (const side of apps.length === 1 ? SIDES : []) {
      const links = source.links(from, side).filter((link) => from === centre || link.isVital);
      for (const link of links) add(from, side, link);
    }
  }
  for (const side of SIDES) {
    for (const { via, link } of rings[side].flat()) {
      if (via) add(via.app, side, link);
    }
  }
  return arrows;
}

/**
 * The apps at each distance. On a loop an app is on both sides. It is taken where it is nearer, and
 * both walks go on through it.
 * @template T
 * @param {T} centre
 * @param {Source<T>} source
 */
function findRings(centre, source) {
  const taken = new Set([centre]);
  /** @type {Record<Side, Found<T>[][]>} */
  const rings = { earlier: [], later: [] };
  const walks = SIDES.map((side) => {
    /** @type {(Found<T> | undefined)[]} */
    const frontier = [undefined];
    return { side, frontier, seen: new Set([centre]) };
  });
  while (walks.some(({ frontier }) => frontier.length > 0)) {
    for (const walk of walks) {
      /** @type {Found<T>[]} */
      const reached = [];
      for (const via of walk.frontier) {
        for (const link of source.links(via ? via.app : centre, walk.side)) {
          if (!walk.seen.has(link.app)) reached.push({ app: link.app, link, via });
          walk.seen.add(link.app);
        }
      }
      walk.frontier = reached.filter(({ link }) => !link.endsWalk);
      const ring = reached.filter(({ app }) => !taken.has(app));
      for (const { app } of ring) taken.add(app);
      rings[walk.side].push(ring);
    }
  }
  return rings;
}

/**
 * The pinned apps with those on the way to them, and how many columns that takes.
 * @template T
 * @param {Found<T>[][]} rings
 * @param {Source<T>} source
 */
function findPinned(rings, source) {
  /** @type {Set<Found<T>>} */
  const pinned = new Set();
  let depth = USUAL_DEPTH;
  for (const [distance, ring] of rings.slice(0, MAX_DEPTH).entries()) {
    for (const found of ring.filter(({ app }) => source.isPinned(app))) {
      depth = Math.max(depth, distance + 1);
      for (let /** @type {Found<T> | undefined} */ on = found; on; on = on.via) pinned.add(on);
    }
  }
  return { pinned, depth };
}
