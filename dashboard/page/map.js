// Replicas in their nodes, and nodes in their zones.

import { h } from "./dom.js";
import { percent } from "./format.js";
import { empty } from "./parts.js";

/** @typedef {Map<string, number>} Shares */

/**
 * @param {Replica[]} replicas
 * @param {Shares} shares
 */
const shareOf = (replicas, shares) =>
  replicas.reduce((sum, { name }) => sum + (shares.get(name) ?? 0), 0);

/**
 * @param {string} name
 * @param {Replica[]} replicas
 * @param {Shares} shares
 */
const label = (name, replicas, shares) =>
  h(
    "div",
    { class: "label" },
    h("span", {}, name),
    shares.size > 0 && h("b", {}, percent(shareOf(replicas, shares))),
  );

/**
 * @param {Replica} replica
 * @param {Shares} shares
 */
function drawReplica(replica, shares) {
  const { name, pool, phase } = replica;
  const notes = [pool && `pool ${pool}`, phase !== "ready" && phase].filter(Boolean);
  return h(
    "li",
    { class: phase === "ready" ? "ready" : "changing" },
    label(name, [replica], shares),
    shares.size > 0 &&
      h("progress", { value: shareOf([replica], shares), "aria-label": "Share of calls" }),
    h("small", {}, notes.join(", ")),
  );
}

/**
 * @param {Host} node
 * @param {Shares} shares
 */
function drawNode({ name, replicas }, shares) {
  const items = replicas.map((replica) => drawReplica(replica, shares));
  return h(
    "div",
    { class: "node", role: "group", "aria-label": name || "No node yet" },
    label(name || "No node yet", replicas, shares),
    items.length > 0 ? h("ul", {}, items) : h("small", {}, "No replica"),
  );
}

/**
 * @param {Portrait} portrait
 * @param {Shares} shares Of the calls, by replica.
 */
export function drawMap({ nodes, state }, shares = new Map()) {
  if (nodes.every((node) => node.replicas.length === 0)) {
    return empty("No replicas", state === "asleep" ? "It is asleep." : "None has been made.");
  }
  const zones = [...new Set(nodes.map((node) => node.zone))].sort().map((zone) => {
    const members = nodes.filter((node) => node.zone === zone);
    const replicas = members.flatMap((node) => node.replicas);
    return h(
      "div",
      { class: zone ? "zone named" : "zone" },
      zone && label(`Zone ${zone}`, replicas, shares),
      h(
        "div",
        { class: "nodes" },
        members.map((node) => drawNode(node, shares)),
      ),
    );
  });
  return h("div", { class: "zones" }, zones);
}
