// Places boxes that already have their columns and their order, and routes the arrows between them.
// All sizes are in pixels.

import { addTo, at } from "./common.js";

/** @typedef {{ column: number, x: number, y: number, width: number, height: number }} Frame */
/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ tail: Frame, head: Frame }} Connection */
/** @typedef {{ frame: Frame, isRight: boolean, toward: Frame, point: Point }} Port */

const MARGIN = 14;
const HEADING_HEIGHT = 30;
const COLUMN_GAP = 50;
const BOX_GAP = 10;
/** How far an arrow within a column swings out of it. */
const SWING = 40;
const MAX_PORT_GAP = 9;

/**
 * Gives each frame its place, and the width of its column.
 * @param {Frame[][]} columns
 * @param {Connection[]} connections
 * @param {boolean} alignsTop Otherwise the columns share one middle line.
 * @returns {{ width: number, height: number, routes: Point[][] }} A route runs from tail to head.
 */
export function layOut(columns, connections, alignsTop) {
  const stacks = columns.map((frames) => [...frames]);
  stack(stacks, alignsTop);
  const waypoints = connections.map(waypointsFor(stacks));
  const { right, height } = stack(stacks, alignsTop);

  /** @type {Port[]} */
  const ports = [];
  /**
   * @param {Frame} frame
   * @param {Frame} toward
   */
  const portOf = (frame, toward) => {
    const isRight = toward.column >= frame.column;
    const point = { x: frame.x + (isRight ? frame.width : 0), y: middleOf(frame) };
    ports.push({ frame, isRight, toward, point });
    return point;
  };
  const routes = connections.map(({ tail, head }, index) => {
    const between = at(waypoints, index);
    const stretches = between.flatMap((frame) => {
      const ends = [frame.x, frame.x + frame.width].map((x) => ({ x, y: middleOf(frame) }));
      return tail.column < head.column ? ends : ends.reverse();
    });
    return [portOf(tail, between[0] ?? head), ...stretches, portOf(head, between.at(-1) ?? tail)];
  });
  fanOut(ports);
  const swings = routes.some((route) => route.every(({ x }) => x === right));
  return { width: right + MARGIN + (swings ? SWING / 2 : 0), height, routes };
}

/**
 * The SVG path of a route: level through the columns, and curved between them.
 * @param {Point[]} route
 */
export function pathOf(route) {
  const curves = route.slice(1).map((to, index) => {
    const from = at(route, index);
    const x = from.x === to.x ? from.x + SWING : (from.x + to.x) / 2;
    return `C${x} ${from.y} ${x} ${to.y} ${to.x} ${to.y}`;
  });
  return `M${at(route, 0).x} ${at(route, 0).y}${curves.join("")}`;
}

/** @param {Frame} frame */
function middleOf(frame) {
  return frame.y + frame.height / 2;
}

/**
 * Stacks the frames of each column.
 * @param {Frame[][]} stacks
 * @param {boolean} alignsTop
 */
function stack(stacks, alignsTop) {
  const heights = stacks.map((frames) => {
    return frames.reduce((sum, frame) => sum + frame.height + BOX_GAP, -BOX_GAP);
  });
  const tallest = Math.max(0, ...heights);
  const top = MARGIN + HEADING_HEIGHT;
  let x = MARGIN;
  for (const [column, frames] of stacks.entries()) {
    const width = Math.max(0, ...frames.map((frame) => frame.width));
    let y = alignsTop ? top : top + Math.round((tallest - at(heights, column)) / 2);
    for (const frame of frames) {
      Object.assign(frame, { column, x, y, width });
      y += frame.height + BOX_GAP;
    }
    x += width + COLUMN_GAP;
  }
  return { right: Math.max(MARGIN, x - COLUMN_GAP), height: top + tallest + MARGIN };
}

/**
 * Keeps a gap open in each column that an arrow crosses, where a straight line would.
 * @param {Frame[][]} stacks
 * @returns {(connection: Connection) => Frame[]}
 */
function waypointsFor(stacks) {
  return ({ tail, head }) => {
    const distance = Math.abs(head.column - tail.column);
    const waypoints = [];
    for (let step = 1; step < distance; step++) {
      const column = tail.column + step * Math.sign(head.column - tail.column);
      const y = middleOf(tail) + ((middleOf(head) - middleOf(tail)) * step) / distance;
      const waypoint = { column, x: 0, y, width: 0, height: 0 };
      const frames = at(stacks, column);
      frames.splice(frames.filter((frame) => middleOf(frame) <= y).length, 0, waypoint);
      waypoints.push(waypoint);
    }
    return waypoints;
  };
}

/**
 * Spreads the arrows that meet one side of a box, so that they can be told apart and don't cross.
 * @param {Port[]} ports
 */
function fanOut(ports) {
  for (const isRight of [false, true]) {
    /** @type {Map<Frame, Port[]>} */
    const fans = new Map();
    for (const port of ports) {
      if (port.isRight === isRight) addTo(fans, port.frame, port);
    }
    for (const [frame, fan] of fans) {
      fan.sort((a, b) => middleOf(a.toward) - middleOf(b.toward));
      const gap = Math.min(MAX_PORT_GAP, (frame.height - BOX_GAP) / fan.length);
      for (const [position, { point }] of fan.entries()) {
        point.y = Math.round(point.y + gap * (position - (fan.length - 1) / 2));
      }
    }
  }
}
