// Asks the server, once or over and over.

import { h, update } from "./dom.js";

/**
 * Throws the server's own words if it refuses.
 * @param {string} path
 * @param {Record<string, string>} query
 * @param {object} [body] Makes it a POST.
 * @returns {Promise<any>}
 */
export async function ask(path, query = {}, body = undefined) {
  // Not a relative address: fetch refuses one if the page's own holds a password.
  const url = new URL(`api/${path}`, location.origin + location.pathname);
  url.search = String(new URLSearchParams(query));
  const reply = await fetch(url, {
    method: body ? "POST" : "GET",
    headers: { "X-Davit-Dashboard": "1" },
    body: body && JSON.stringify(body),
  }).catch(() => Promise.reject(new Error("Davit does not answer")));
  if (!reply.ok) throw new Error((await reply.text()).trim() || reply.statusText);
  return reply.json();
}

/** @param {unknown} error */
export function messageOf(error) {
  const text = error instanceof Error ? error.message : String(error);
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

/**
 * Runs `refresh` now and every few seconds, while the page is in view. What was shown last stays
 * when it fails.
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} refresh
 * @param {number} pauseMillis
 * @returns {HTMLElement} Where a failure is told.
 */
export function poll(signal, refresh, pauseMillis = 2000) {
  const alert = h("div", { role: "alert" });
  const run = async () => {
    if (signal.aborted) return;
    try {
      if (!document.hidden) await refresh();
      update(alert);
    } catch (error) {
      update(alert, h("p", { class: "banner failing" }, `${messageOf(error)} Trying again.`));
    }
    setTimeout(run, pauseMillis);
  };
  void run();
  return alert;
}
