// The frame around the pages, and the choice of one by the address.

import { ask, messageOf } from "./api.js";
import { h, update } from "./dom.js";
import { empty } from "./parts.js";
import { queuePage } from "./queue.js";
import { sizingPage } from "./sizing.js";
import { startTheme } from "./theme.js";
import { workloadPage } from "./workload.js";
import { workloadsPage } from "./workloads.js";

const find = (/** @type {string} */ selector) =>
  /** @type {HTMLElement} */ (document.querySelector(selector));
const main = find("main");
let leaving = new AbortController();

/**
 * @param {string[]} path
 * @param {Visit} visit
 * @returns {Child}
 */
function pageAt([page = "", kind = "", namespace = "", name = ""], visit) {
  if (page === "") return workloadsPage(visit);
  if (page === "queue") return queuePage(visit);
  if (page === "sizing") return sizingPage(visit, kind);
  if (page === "workload") return workloadPage(visit, { kind, namespace, name });
  return empty("There is no such page", h("a", { href: "#/" }, "See all workloads"));
}

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  try {
    /** @type {Session} */
    const session = await ask("session");
    if (signal.aborted) return;
    const path = location.hash.split("/").slice(1).map(decodeURIComponent);
    main.replaceChildren(h("div", {}, pageAt(path, { session, signal })));
    update(find("#session"), `${session.isAdmin ? "Admin" : "Viewer"} · ${session.version}`);
    const current = `#/${path[0] === "workload" ? "" : (path[0] ?? "")}`;
    for (const link of document.querySelectorAll("nav a")) {
      link.ariaCurrent = link.getAttribute("href") === current ? "page" : null;
    }
    document.title = `${main.querySelector("h1")?.textContent ?? "Not found"} · Davit`;
  } catch (error) {
    const again = h("button", { type: "button", onclick: show }, "Try again");
    main.replaceChildren(empty(messageOf(error), again));
  }
}

startTheme(find("#theme"));
addEventListener("hashchange", () => show().then(() => main.focus({ preventScroll: true })));
void show();
