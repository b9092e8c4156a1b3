// One workload: how it is, and why.

import { ask, poll } from "./api.js";
import { callCard } from "./call.js";
import { h, update } from "./dom.js";
import { moment } from "./format.js";
import { drawGraph } from "./graph.js";
import { logCard } from "./logs.js";
import { drawMap } from "./map.js";
import { badge, card, empty, kindTitles } from "./parts.js";
import { TrafficPanel } from "./traffic.js";

/** @param {string[]} lines */
const bullets = (lines) =>
  lines.length > 0 &&
  h(
    "ul",
    {},
    lines.map((line) => h("li", {}, line)),
  );

/** @param {Answer[]} shown */
function reasons(shown) {
  if (shown.length === 0) return empty("Nothing to explain", "It has no pods, and no trouble.");
  const hasMany = new Set(shown.map((answer) => answer.subject)).size > 1;
  const rows = shown.map(({ subject, topic, sentence, details }) => [
    h("dt", {}, topic),
    h("dd", {}, sentence, bullets(details), hasMany && h("small", {}, subject)),
  ]);
  return h("dl", { class: "reasons" }, rows);
}

/** @param {Rollout[]} rollouts */
function timeline(rollouts) {
  if (rollouts.length === 0) return empty("No rollouts", "No edit has restarted its replicas.");
  const items = rollouts.map(({ subject, time, cause, changes }) =>
    h(
      "li",
      {},
      h("time", { datetime: time }, moment(time)),
      cause && ` as ${cause}`,
      bullets(changes),
      h("small", {}, subject),
    ),
  );
  return h("ol", { class: "timeline" }, items);
}

/**
 * @param {Visit} visit
 * @param {Subject} subject
 */
export function workloadPage(visit, subject) {
  const traffic = subject.kind === "function" ? new TrafficPanel(visit) : undefined;
  const [status, cause, overview] = [h("span"), h("div"), h("div")];
  const forAdmin = visit.session.isAdmin
    ? [logCard(visit, subject), Boolean(traffic) && callCard(subject)]
    : h("p", { class: "quiet" }, "Logs and calls need the admin's password.");
  // There is nothing to show of a workload that turns out not to exist.
  const content = h("div", { hidden: true }, cause, traffic?.element ?? null, overview, forAdmin);

  const alert = poll(visit.signal, async () => {
    /** @type {Portrait} */
    const portrait = await ask("workload", subject);
    const { state, message, graph } = portrait;
    content.hidden = false;
    await traffic?.refresh(subject);
    update(status, badge(state));
    update(cause, message && h("p", { class: `banner ${state}` }, message));
    update(
      overview,
      graph.vertices.length > 0 && card("Topics", drawGraph(graph)),
      card("Where it runs", drawMap(portrait, traffic?.shares())),
      h(
        "div",
        { class: "pair" },
        card("Why it is so", reasons(portrait.answers)),
        card("Rollouts", timeline(portrait.rollouts)),
      ),
    );
  });
  return [
    h("p", { class: "quiet" }, `${kindTitles[subject.kind] ?? "Workload"} in ${subject.namespace}`),
    h("div", { class: "title" }, h("h1", {}, subject.name), status),
    alert,
    content,
  ];
}
