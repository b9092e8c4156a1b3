// Every workload, with those in trouble first.

import { ask, poll } from "./api.js";
import { h, update } from "./dom.js";
import { number } from "./format.js";
import { badge, empty, kindTitles, linkTo, loading, stateTitles, table, tile } from "./parts.js";

const mostRows = 200;
const states = /** @type {State[]} */ (Object.keys(stateTitles));

/** @param {Summary} workload */
function replicasOf({ replicas, desired }) {
  if (replicas === null) return "–";
  return desired === null ? String(replicas) : `${replicas} / ${desired}`;
}

/** @param {Summary} workload */
const nameOf = (workload) => [linkTo(workload), h("small", {}, workload.message)];

/**
 * @param {Summary[]} all
 * @param {string} filter
 */
function listOf(all, filter) {
  if (all.length === 0) {
    const commands = ["davit new hello --lang python", "davit deploy"].map((text) =>
      h("code", {}, text),
    );
    return empty("No workloads yet", "Make one with ", commands[0], ", then ", commands[1], ".");
  }
  const words = filter.toLowerCase().split(/\s+/);
  const rows = all.filter(({ name, namespace, kind, state }) => {
    const text = `${name} ${namespace} ${kindTitles[kind]} ${state}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
  if (rows.length === 0) return empty("Nothing matches", `No workload has “${filter}”.`);
  rows.sort(
    (a, b) =>
      Number(b.state === "failing") - Number(a.state === "failing") || a.name.localeCompare(b.name),
  );
  return [
    table(rows.slice(0, mostRows), [
      { title: "Name", cell: nameOf },
      { title: "State", cell: (row) => badge(row.state) },
      { title: "Kind", cell: (row) => kindTitles[row.kind] },
      { title: "Namespace", cell: (row) => row.namespace },
      { title: "Replicas", numeric: true, cell: replicasOf },
      {
        title: "Calls a second",
        numeric: true,
        cell: (row) => (row.rate === undefined ? "–" : number(row.rate)),
      },
    ]),
    rows.length > mostRows &&
      h("p", { class: "quiet" }, `And ${number(rows.length - mostRows)} more: use the filter.`),
  ];
}

/** @param {Visit} visit */
export function workloadsPage({ signal }) {
  /** @type {Overview | undefined} */
  let overview;
  const tiles = h("dl", { class: "tiles" });
  const list = loading();
  const filter = h("input", {
    type: "search",
    "aria-label": "Filter",
    placeholder: "Filter by name, namespace, kind or state",
    oninput: draw,
  });

  function draw() {
    if (!overview) return;
    const { workloads, notices } = overview;
    const count = (/** @type {State} */ state) => workloads.filter((w) => w.state === state).length;
    update(
      tiles,
      states.map((state) => tile(stateTitles[state], number(count(state)))),
    );
    const banners = notices.map((notice) => h("p", { class: "banner changing" }, notice));
    update(list, h("div", {}, banners), listOf(workloads, filter.value));
  }

  const alert = poll(signal, async () => {
    overview = await ask("workloads");
    draw();
  });
  return [h("h1", {}, "Workloads"), alert, tiles, h("div", { class: "card" }, filter, list)];
}
