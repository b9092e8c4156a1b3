// A function's calls over the last minutes. The server keeps only totals, so the page takes their
// differences, from the moment that it is opened.

import { ask } from "./api.js";
import { h, update } from "./dom.js";
import { clock, millis, number, percent } from "./format.js";
import { tile } from "./parts.js";
import { colour } from "./theme.js";

const keptMillis = 5 * 60_000;
const leastShownMillis = 30_000;
const recentMillis = 30_000;

/** @typedef {Traffic & {at: number}} Sample */
/** @typedef {ReturnType<typeof between>} Span */

/** @param {number[]} values */
const sum = (values) => values.reduce((a, b) => a + b, 0);

/**
 * @param {Sample} first
 * @param {Sample} last
 * @param {number[]} bounds Of the buckets, in milliseconds.
 */
function between(first, last, bounds) {
  const buckets = last.buckets.map((count, i) => count - first.buckets[i]);
  const calls = sum(buckets);
  const errors = last.errors - first.errors;
  const seconds = Math.max(last.at - first.at, 1) / 1000;
  let within = 0;
  const bucket = buckets.findIndex((count) => (within += count) >= 0.95 * calls);
  return {
    ...last,
    rate: calls / seconds,
    errorRate: errors / seconds,
    errorShare: calls > 0 ? errors / calls : 0,
    mean: calls > 0 ? (last.microseconds - first.microseconds) / calls / 1000 : null,
    bound: calls > 0 ? (bounds[bucket] ?? null) : null,
  };
}

/** @typedef {{label: string, colour: string, of: (span: Span) => number | null}} Line */

/** @type {{title: string, whole?: boolean, lines: Line[]}[]} */
const plots = [
  {
    title: "Calls a second",
    lines: [
      { label: "All", colour: "accent", of: (span) => span.rate },
      { label: "Errors", colour: "failing", of: (span) => span.errorRate },
    ],
  },
  {
    title: "Latency in ms",
    lines: [
      { label: "Mean", colour: "accent", of: (span) => span.mean },
      { label: "95% within", colour: "changing", of: (span) => span.bound },
    ],
  },
  {
    title: "Replicas",
    whole: true,
    lines: [
      { label: "Ready", colour: "ready", of: (span) => span.ready },
      { label: "Wanted", colour: "quiet", of: (span) => span.desired },
    ],
  },
];

/**
 * @param {(typeof plots)[number]} plot
 * @param {Span[]} spans
 * @param {number} now
 * @returns {import("chart.js").ChartConfiguration<"line">}
 */
function chartOf({ whole, lines }, spans, now) {
  const text = { color: colour("quiet") };
  const datasets = lines.map((line) => ({
    label: line.label,
    data: spans.map((span) => ({ x: span.at, y: line.of(span) ?? NaN })),
    borderColor: colour(line.colour),
    backgroundColor: colour(line.colour),
    borderWidth: 2,
    pointRadius: 1,
    stepped: whole,
  }));
  return {
    type: "line",
    data: { datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      plugins: {
        legend: { align: "end", labels: { ...text, boxWidth: 10, boxHeight: 2 } },
        tooltip: { callbacks: { title: ([point]) => clock(point.parsed.x) } },
      },
      scales: {
        x: {
          type: "linear",
          min: Math.min(spans[0]?.at ?? now, now - leastShownMillis),
          max: now,
          grid: { display: false },
          ticks: { ...text, count: 3, maxRotation: 0, callback: (at) => clock(Number(at)) },
        },
        y: {
          min: 0,
          grace: "10%",
          grid: { color: colour("line"), drawBorder: false },
          ticks: { ...text, maxTicksLimit: 5, precision: whole ? 0 : undefined },
        },
      },
    },
  };
}

export class TrafficPanel {
  /** @type {Sample[]} */
  #samples = [];
  #tiles = h("dl", { class: "tiles" });
  #bounds;
  #charts;

  /** @param {Visit} visit */
  constructor({ session, signal }) {
    this.#bounds = session.bucketMillis;
    const canvases = plots.map(({ title }) => h("canvas", { role: "img", "aria-label": title }));
    const figures = plots.map(({ title }, i) =>
      h("figure", { class: "card" }, h("figcaption", {}, title), h("div", {}, canvases[i])),
    );
    this.element = h("div", {}, this.#tiles, h("div", { class: "charts" }, figures));
    this.#charts = plots.map((plot, i) => new Chart(canvases[i], chartOf(plot, [], Date.now())));
    addEventListener("themechange", () => this.#draw(), { signal });
    signal.addEventListener("abort", () => this.#charts.forEach((chart) => chart.destroy()));
  }

  /** @param {Subject} subject */
  async refresh({ name, namespace }) {
    /** @type {Sample} */
    const latest = { ...(await ask("traffic", { name, namespace })), at: Date.now() };
    // Totals fall when the leader changes, and the earlier ones then say nothing of these.
    const isComparable = (/** @type {Sample} */ sample) =>
      sample.errors <= latest.errors && sample.buckets.every((n, i) => n <= latest.buckets[i]);
    const kept = this.#samples.every(isComparable) ? this.#samples : [];
    this.#samples = [...kept.filter((sample) => latest.at - sample.at < keptMillis), latest];
    this.#draw();
  }

  /** Each replica's share of the recent calls, or of all if there were none. */
  shares() {
    const [first, last] = this.#recent();
    const totals = Object.entries(last.byReplica);
    const since = (/** @type {[string, number]} */ [name, calls]) =>
      Math.max(calls - (first.byReplica[name] ?? 0), 0);
    const counts = sum(totals.map(since)) > 0 ? totals.map(since) : totals.map(([, n]) => n);
    const all = sum(counts);
    return new Map(all > 0 ? totals.map(([name], i) => [name, counts[i] / all]) : []);
  }

  #recent() {
    const last = this.#samples[this.#samples.length - 1];
    return [this.#samples.find((sample) => last.at - sample.at <= recentMillis) ?? last, last];
  }

  #draw() {
    if (this.#samples.length === 0) return;
    const [first, last] = this.#recent();
    const now = between(first, last, this.#bounds);
    update(
      this.#tiles,
      tile("Calls a second", number(now.rate), `${number(sum(last.buckets))} in all`),
      tile("Errors", percent(now.errorShare), `${number(last.errors)} in all`),
      tile(
        "Mean latency",
        now.mean === null ? "–" : millis(now.mean),
        now.bound === null ? "" : `95% within ${millis(now.bound)}`,
      ),
      tile("Replicas", `${last.ready} / ${last.desired}`, "ready / wanted"),
    );
    const spans = this.#samples
      .slice(1)
      .map((sample, i) => between(this.#samples[i], sample, this.#bounds));
    for (const [i, chart] of this.#charts.entries()) {
      if (!chart.canvas) return;
      const { data, options } = chartOf(plots[i], spans, last.at);
      // A line that the user has hidden stays hidden only if its dataset is the same object.
      data.datasets.forEach((line, j) => Object.assign(chart.data.datasets[j], line));
      Object.assign(chart, { options }).update();
    }
  }
}
