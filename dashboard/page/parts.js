// What several pages are made of.

import { h } from "./dom.js";

/** @type {Record<string, string>} */
export const kindTitles = {
  function: "Function",
  mesh: "Mesh",
  "pulsar-function": "Pulsar function",
  sink: "Sink",
  source: "Source",
  pipe: "Pipe",
  integration: "Integration",
};

export const stateTitles = {
  failing: "Failing",
  changing: "Changing",
  ready: "Ready",
  asleep: "Asleep",
};

/** @param {State} state */
export const badge = (state) => h("span", { class: `badge ${state}` }, stateTitles[state]);

/** @param {Subject} subject */
export function linkTo({ kind, namespace, name }) {
  const path = [kind, namespace, name].map(encodeURIComponent).join("/");
  return h("a", { href: `#/workload/${path}` }, name);
}

/**
 * @param {string} title
 * @param {Child[]} content
 */
export const card = (title, ...content) =>
  h("section", { class: "card", "aria-label": title }, h("h2", {}, title), content);

/**
 * @param {string} title
 * @param {Child[]} advice
 */
export const empty = (title, ...advice) =>
  h("div", { class: "empty" }, h("strong", {}, title), h("p", {}, advice));

export const loading = () => h("div", {}, h("p", { class: "empty" }, "Loading…"));

/**
 * @param {string} label
 * @param {string} value
 * @param {string} note
 */
export const tile = (label, value, note = "") =>
  h("div", { class: "tile" }, h("dt", {}, label), h("dd", {}, value, h("small", {}, note)));

/**
 * @template Row
 * @typedef {{title: string, cell: (row: Row) => Child, numeric?: boolean}} Column
 */

/**
 * @template Row
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 */
export function table(rows, columns) {
  const style = (/** @type {Column<Row>} */ column) => ({ class: column.numeric ? "numeric" : "" });
  const head = columns.map((column) => h("th", { scope: "col", ...style(column) }, column.title));
  const cells = (/** @type {Row} */ row) =>
    columns.map((column) => h("td", style(column), column.cell(row)));
  const body = rows.map((row) => h("tr", {}, cells(row)));
  return h(
    "div",
    { class: "scroller" },
    h("table", {}, h("thead", {}, h("tr", {}, head)), h("tbody", {}, body)),
  );
}
