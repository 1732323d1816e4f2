// Tables and charts about a stream's frames, which several views share.

import { chart } from "../charts/chart.js";
import { Histogram } from "../charts/histogram.js";
import { canOpenFrame } from "../data.js";
import { h } from "../dom.js";
import { bytes, count, ms, number, plural, terse } from "../format.js";
import { currentSession, currentStream, state, update } from "../state.js";
import { indented, minor, numberColumn, table, textColumn } from "./table.js";
import { bar, card, notices } from "./widgets.js";

/** A saved page's summary can cover more than the zoom. @param {StreamSummary} summary */
export function shownHitches({ hitches }) {
  const { zoom } = state;
  return hitches.filter(({ time_s, frame_ms }) =>
    !zoom || (time_s >= zoom.from_s && time_s - frame_ms / 1000 < zoom.to_s));
}

/** @param {StreamSummary} summary */
export function hitchCard(summary) {
  const hitches = shownHitches(summary);
  const cut = summary.hitch_count > summary.hitches.length;
  const tools = cut && hitches.length > 0 &&
    h("small", null, `the worst ${count(hitches.length)}`);
  return card("Hitches", { tools },
    hitches.length ? table("hitches", hitches, [
      numberColumn("Frame", (row) => row.frame, count),
      numberColumn("Took", (row) => row.frame_ms, ms),
      { title: "Cause", by: (row) => row.cause, cell: (row) => h("span.tag.bad", null, row.cause) },
      textColumn("In",
        (row) => row.call ?? row.stack.at(0) ?? (row.pass ? `pass ${row.pass}` : ""), "name"),
    ], { limit: 8, onpick: (row) => update({ frame: row.frame }),
      pickable: (row) => canOpenFrame(row.frame), chosen: (row) => row.frame === state.frame })
      : h("p.quiet", null, cut ? "None of the worst hitches, which this page holds, is here."
        : "None: a hitch takes twice as long as its neighbours, and at least 4 ms more."));
}

export function gpuTitle(title = "GPU") {
  return currentStream()?.gpu_time_doubt ? `${title}*` : title;
}

/** Explains gpuTitle()'s asterisk. */
export function doubtNote() {
  const doubt = currentStream()?.gpu_time_doubt;
  return doubt && h("p.footnote", null, `* Unreliable: ${doubt}.`);
}

/** @param {StreamSummary} summary */
export function passCard({ passes, gpu_ms, gpu_ms_reliable }) {
  const byGpu = gpu_ms && gpu_ms_reliable;
  return passes.length > 0 && card("Passes", { tools: h("small", null, "mean per frame") },
    table("passes", passes, [
      { title: "Pass", kind: "name", cell: (row) => indented(row.depth, row.label) },
      numberColumn("CPU", (row) => row.cpu_ms?.mean, ms),
      numberColumn(gpuTitle(), (row) => row.gpu_ms?.mean, ms),
      minor(numberColumn("GPU p99", (row) => row.gpu_ms?.p99, ms)),
      numberColumn(byGpu ? "Of GPU time" : "Of frame time",
        (row) => (byGpu ? row.gpu_pct : row.cpu_pct), (n) => bar(n == null ? n : n / 100)),
    ], { fixedOrder: true }), doubtNote(), notices("passes"));
}

/** @param {string} id @param {Call[]} calls */
export function callTable(id, calls) {
  return table(id, calls, [
    textColumn("Function", (row) => `${row.name} ${row.object ?? ""}`.trim(), "name"),
    numberColumn("Calls", (row) => row.count, number),
    numberColumn("Total", (row) => row.total_ms, ms),
    minor(numberColumn("Longest", (row) => row.longest_ms, ms)),
    numberColumn("Data", (row) => row.bytes, (n) => (n == null ? "" : bytes(n))),
  ], { limit: 8 });
}

/** @param {StreamSummary} summary */
export function callCard({ calls }) {
  return calls.length > 0 && card("Calls that can stall", {}, callTable("calls", calls));
}

/** @param {string} key @param {{ histogram: Bin[], color: string, name?: string }[]} runs */
export function frameHistogram(key, runs) {
  const edges = currentSession().histogram_edges_ms;
  const used = runs.flatMap(({ histogram }) => histogram.map((bin) => edges.indexOf(bin.from_ms)));
  if (!used.length) return h("p.quiet", null, "No frame times in this range.");
  const first = Math.max(0, Math.min(...used) - 2);
  const lows = edges.slice(first, Math.min(edges.length - 1, Math.max(...used) + 3));
  return h("div.histogram", { role: "img", "aria-label": "Histogram of frame times" },
    chart(key, Histogram, {
      edges: true,
      ticks: lows.map(ms).map(terse),
      titles: lows.map((low, i) => `${ms(low)} to ${ms(edges[first + i + 1])}`),
      series: runs.map(({ histogram, color, name }) => ({ color,
        amounts: lows.map((low) => histogram.find((bin) => bin.from_ms === low)?.frames ?? 0),
        describe: (/** @type {number} */ n) => (name ? `${name}: ` : "") + plural(n, "frame") })),
    }));
}
