// The calls that wait, and those that have been given up.

import { ask, messageOf, poll } from "./api.js";
import { h, update } from "./dom.js";
import { age, moment, number } from "./format.js";
import { card, empty, linkTo, loading, table } from "./parts.js";

const lettersShown = 10;
const functionsWithLettersShown = 10;

/** @param {QueueRow[]} rows */
function depths(rows) {
  if (rows.length === 0) {
    const route = h("code", {}, "/async-function/NAME");
    return empty("The queue is empty", "Calls to ", route, " wait here until they have run.");
  }
  return table(rows, [
    { title: "Function", cell: (row) => linkTo({ ...row, kind: "function" }) },
    { title: "Namespace", cell: (row) => row.namespace },
    { title: "Queue", cell: (row) => row.queue || "default" },
    { title: "Waiting", numeric: true, cell: (row) => number(row.depth) },
    { title: "Oldest", numeric: true, cell: (row) => (row.depth ? age(row.oldestSeconds) : "–") },
    { title: "Dead letters", numeric: true, cell: (row) => number(row.dead) },
  ]);
}

/**
 * @param {QueueRow} row
 * @param {HTMLElement} outcome Where a retry is told of.
 */
async function deadLetters({ name, namespace, dead }, outcome) {
  /** @type {DeadLetter[]} */
  const letters = await ask("queue/dead", { name, namespace, limit: String(lettersShown) });
  const retry = async () => {
    const told = await ask("queue/retry", {}, { functionName: name, namespace }).then(
      ({ count }) => `Queued again for ${name}: ${number(count)}.`,
      messageOf,
    );
    update(outcome, h("p", { class: "banner" }, told));
  };
  return card(
    `Dead letters of ${name}.${namespace}`,
    table(letters, [
      { title: "Call", cell: (letter) => h("code", {}, letter.id) },
      { title: "Accepted", cell: (letter) => moment(letter.accepted) },
      { title: "Failure", cell: (letter) => letter.failure },
    ]),
    h("p", {}, h("button", { type: "button", onclick: retry }, `Retry all ${number(dead)}`)),
  );
}

/** @param {Visit} visit */
export function queuePage({ session, signal }) {
  const content = loading();
  const outcome = h("div", { role: "status" });
  const alert = poll(signal, async () => {
    /** @type {QueueRow[][]} */
    const lists = await Promise.all(
      session.functionNamespaces.map((namespace) => ask("queue", { namespace })),
    ).catch((error) => {
      update(content);
      throw error;
    });
    const rows = lists.flat().filter((row) => row.depth + row.dead > 0);
    const failed = session.isAdmin ? rows.filter((row) => row.dead > 0) : [];
    const letters = await Promise.all(
      failed.slice(0, functionsWithLettersShown).map((row) => deadLetters(row, outcome)),
    );
    update(content, h("div", { class: "card" }, depths(rows)), letters);
  });
  return [h("h1", {}, "Queue"), alert, outcome, content];
}
