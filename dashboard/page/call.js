// A form that calls a function, and shows its reply as text.

import { ask, messageOf } from "./api.js";
import { h, update } from "./dom.js";
import { millis } from "./format.js";
import { card } from "./parts.js";

/** @param {CallReply} reply */
const drawReply = (reply) => [
  h(
    "p",
    {},
    h("span", { class: `badge ${reply.status < 400 ? "ready" : "failing"}` }, `${reply.status}`),
    ` in ${millis(reply.millis)}`,
    reply.isCut && ". Only the start of the body is shown.",
  ),
  reply.body && h("pre", { class: "log", tabindex: 0 }, reply.body),
  h("details", {}, h("summary", {}, "Headers"), h("pre", {}, reply.headers.join("\n"))),
];

/** @param {Subject} subject */
export function callCard({ name, namespace }) {
  const methods = ["POST", "GET", "PUT", "PATCH", "DELETE"].map((each) => h("option", {}, each));
  const method = h("select", {}, methods);
  const path = h("input", { placeholder: "/path?query", spellcheck: "false" });
  const type = h("input", { value: "text/plain", spellcheck: "false" });
  const body = h("textarea", { rows: 3, spellcheck: "false" });
  const queued = h("input", { type: "checkbox" });
  const result = h("div", { role: "status" });
  let isCalling = false;

  /** @param {Event} event */
  async function send(event) {
    event.preventDefault();
    if (isCalling) return;
    isCalling = true;
    update(result, h("p", { class: "quiet" }, "Calling…"));
    const call = {
      functionName: name,
      namespace,
      method: method.value,
      path: path.value.trim(),
      contentType: type.value,
      body: body.value,
      queued: queued.checked,
    };
    try {
      update(result, drawReply(await ask("call", {}, call)));
    } catch (error) {
      update(result, h("p", { class: "banner failing" }, messageOf(error)));
    }
    isCalling = false;
  }

  const form = h(
    "form",
    { onsubmit: send },
    h("label", {}, "Method", method),
    h("label", {}, "Path", path),
    h("label", {}, "Content type", type),
    h("label", { class: "wide" }, "Body", body),
    h(
      "div",
      { class: "wide actions" },
      h("button", { class: "primary" }, "Call"),
      h("label", {}, queued, "Through the queue"),
    ),
  );
  return card("Call it", form, result);
}
