// Figures as people read them.

const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} value */
export const number = (value) =>
  value >= 1000 ? Math.round(value).toLocaleString("en") : threeDigits.format(value);

/** @param {number} share From 0 to 1. */
export const percent = (share) =>
  share > 0 && share < 0.1 ? `${(100 * share).toFixed(1)}%` : `${Math.round(100 * share)}%`;

/** @param {number} value */
export const millis = (value) =>
  value >= 1000 ? `${number(value / 1000)} s` : `${number(value)} ms`;

/** @param {number} seconds */
export function age(seconds) {
  if (seconds < 120) return `${Math.round(seconds)} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}

/** @param {number | null} millicores */
export function cpu(millicores) {
  if (millicores === null) return "–";
  return millicores < 1000 ? `${millicores}m` : number(millicores / 1000);
}

/** @param {number | null} bytes */
export function memory(bytes) {
  if (bytes === null) return "–";
  return bytes < 2 ** 30 ? `${Math.round(bytes / 2 ** 20)}Mi` : `${number(bytes / 2 ** 30)}Gi`;
}

/** @param {string} time */
export const moment = (time) =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** @param {string | number} time */
export const clock = (time) => new Date(time).toLocaleTimeString(undefined, { hourCycle: "h23" });
