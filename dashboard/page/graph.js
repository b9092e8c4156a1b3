// Topics and the components between them, from left to right.

import { h, svg } from "./dom.js";

const box = { width: 128, height: 46, gapAcross: 36, gapDown: 22, longestLabel: 16 };

/**
 * Each vertex stands one column after the last that feeds it. An edge that closes a loop does not
 * count, and is drawn going back.
 * @param {Graph} graph
 */
function columnsOf({ vertices, edges }) {
  /** @type {Map<string, number>} */
  const columns = new Map();
  /** @type {(id: string) => number} */
  const columnOf = (id) => {
    if (!columns.has(id)) {
      columns.set(id, -1);
      const feeders = edges.filter(({ to }) => to === id);
      columns.set(id, Math.max(-1, ...feeders.map(({ from }) => columnOf(from))) + 1);
    }
    return columns.get(id) ?? 0;
  };
  const count = Math.max(...vertices.map(({ id }) => columnOf(id))) + 1;
  return Array.from({ length: count }, (_, i) => vertices.filter(({ id }) => columnOf(id) === i));
}

/** @typedef {{x: number, y: number}} Point */

/**
 * @param {Point} from
 * @param {Point} to
 */
function curve(from, to) {
  if (to.x <= from.x) {
    const [x1, x2] = [from.x + box.width / 2, to.x + box.width / 2];
    const below = Math.max(from.y, to.y) + box.height + box.gapDown;
    return `M${x1} ${from.y + box.height} C${x1} ${below} ${x2} ${below} ${x2} ${to.y + box.height}`;
  }
  const [x, y1, y2] = [from.x + box.width, from.y + box.height / 2, to.y + box.height / 2];
  const middle = (x + to.x) / 2;
  return `M${x} ${y1} C${middle} ${y1} ${middle} ${y2} ${to.x} ${y2}`;
}

/**
 * @param {Graph["vertices"][number]} vertex
 * @param {Point} at
 */
function drawVertex({ id, label, kind }, { x, y }) {
  const isTopic = kind === "topic" || kind === "pattern";
  const isLong = label.length > box.longestLabel;
  return svg(
    "g",
    { class: isTopic ? "topic" : "component", transform: `translate(${x} ${y})` },
    svg("title", {}, id),
    svg("rect", { width: box.width, height: box.height, rx: isTopic ? box.height / 2 : 8 }),
    svg("text", { x: box.width / 2, y: 17, class: "kind" }, kind),
    svg(
      "text",
      { x: box.width / 2, y: 34 },
      isLong ? `${label.slice(0, box.longestLabel - 1)}…` : label,
    ),
  );
}

/** @param {Graph} graph */
export function drawGraph(graph) {
  const columns = columnsOf(graph);
  const rows = Math.max(...columns.map((column) => column.length));
  /** @type {Record<string, Point>} */
  const places = {};
  columns.forEach((column, i) =>
    column.forEach(({ id }, j) => {
      const row = j + (rows - column.length) / 2;
      places[id] = {
        x: 2 + i * (box.width + box.gapAcross),
        y: 2 + row * (box.height + box.gapDown),
      };
    }),
  );
  const labelOf = (/** @type {string} */ id) => graph.vertices.find((v) => v.id === id)?.label;
  const told = graph.edges.map(({ from, to }) => `${labelOf(from)} to ${labelOf(to)}`).join("; ");
  const picture = svg(
    "svg",
    {
      width: 4 + columns.length * (box.width + box.gapAcross) - box.gapAcross,
      height: rows * (box.height + box.gapDown),
      role: "img",
      "aria-label": told,
    },
    svg(
      "marker",
      { id: "arrow", markerWidth: 6, markerHeight: 6, refX: 6, refY: 3, orient: "auto" },
      svg("path", { d: "M0 0L6 3L0 6z" }),
    ),
    graph.edges.map(({ from, to }) =>
      svg("path", { class: "edge", d: curve(places[from], places[to]) }),
    ),
    graph.vertices.map((vertex) => drawVertex(vertex, places[vertex.id])),
  );
  return h("div", { class: "scroller graph", tabindex: 0 }, picture);
}
