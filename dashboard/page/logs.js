// The last lines of a workload's replicas.

import { ask, poll } from "./api.js";
import { h, update } from "./dom.js";
import { clock } from "./format.js";
import { card, empty, loading } from "./parts.js";

/** @param {LogLine} line */
const drawLine = ({ time, instance, text }) =>
  h("div", {}, h("span", { class: "quiet" }, `${clock(time)} ${instance} `), text.trimEnd());

/**
 * @param {Visit} visit
 * @param {Subject} subject
 */
export function logCard({ signal }, subject) {
  const view = h("div", { class: "log", role: "log", "aria-live": "off", tabindex: 0 }, loading());
  const alert = poll(signal, async () => {
    // Lines must not move under someone who has scrolled back to read them.
    if (view.scrollHeight - view.scrollTop - view.clientHeight > 4) return;
    /** @type {LogLine[]} */
    const lines = await ask("logs", subject);
    const none = empty("No lines", "What its replicas print will show here.");
    update(view, lines.length > 0 ? lines.map(drawLine) : none);
    view.scrollTop = view.scrollHeight;
  });
  return card("Logs", alert, view);
}
