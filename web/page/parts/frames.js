// Tables and charts about a stream's frames, which several views share.

import { chart } from "../charts/chart.js";
import { Histogram } from "../charts/histogram.js";
import { canOpenFrame } from "../data.js";
import { h } from "../dom.js";
import { bytes, count, moment, ms, number, plural, terse } from "../format.js";
import { currentSession, currentStream, state, update } from "../state.js";
import { indented, minor, numberColumn, table, textColumn } from "./table.js";
import { bar, card, notices } from "./widgets.js";

/** A pattern stands for its hitches. A saved page's summary can cover more than the zoom.
 * @param {StreamSummary} summary */
export function shownHitches({ hitches, patterns }) {
  const { zoom } = state;
  return hitches.filter(({ frame, recurs, begin_s, duration_ms }) =>
    (!recurs || patterns.some((pattern) => pattern.example_frame === frame)) &&
    (!zoom || (begin_s + duration_ms / 1000 >= zoom.from_s && begin_s < zoom.to_s)));
}

/** A hang that no frame ended has none to open. @param {Hitch} hitch */
export function canOpenHitch({ frame, frames }) {
  return frames > 0 && canOpenFrame(frame);
}

/** @param {Hitch} hitch */
function culprit({ call, object, wait, cause, stack, pass }) {
  if (call) return `${call} ${object ?? ""}`;
  if (wait?.call && cause === "wait") return `${wait.call} ${wait.target ?? ""}`;
  return stack.at(0) ?? (pass ? `pass ${pass}` : "");
}

/** @param {StreamSummary} summary */
export function hitchCard(summary) {
  const hitches = shownHitches(summary);
  const cut = summary.hitch_count > summary.hitches.length;
  const tools = cut && hitches.length > 0 &&
    h("small", null, `of the worst ${count(summary.hitches.length)}`);
  /** @param {Hitch} hitch */
  const kind = ({ frame, loading, kind: name }) => {
    const pattern = summary.patterns.find((each) => each.example_frame === frame);
    if (pattern) return plural(pattern.count, "time");
    return loading ? "start-up" : name !== "spike" && name;
  };
  return card("Hitches", { tools },
    hitches.length ? table("hitches", hitches, [
      numberColumn("Frame", (row) => row.frame, count),
      minor(numberColumn("At", (row) => row.begin_s, (time) => moment(time ?? 0, 0.01))),
      numberColumn("Took", (row) => row.duration_ms, ms),
      { title: "Cause", by: (row) => row.cause, cell: (row) => [
        h(row.loading ? "span.tag" : "span.tag.bad", null, row.cause), " ",
        h("small", null, kind(row))] },
      textColumn("In", culprit, "name"),
    ], { limit: 8, onpick: (row) => update({ frame: row.frame }),
      pickable: canOpenHitch, chosen: (row) => row.frame === state.frame })
      : h("p.quiet", null, cut ? "None of the worst hitches, which this page holds, is here."
        : "None: a hitch takes twice as long as its neighbours, and at least 4 ms more."));
}

/** @template {{ sampled: boolean }} Row
 * @param {number | null | undefined} time @param {Row} row */
export function estimate(time, { sampled }) {
  if (time && time < 0.001) return "<1 µs";
  return (sampled && time != null ? "~" : "") + ms(time);
}

/** @param {{ sampled: boolean }[]} rows */
export function sampledNote(rows) {
  return rows.some((row) => row.sampled) &&
    h("p.footnote", null, "~ Estimated from samples. --detail full times everything.");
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
      { title: "Pass", kind: "name", cell: (row) =>
        indented(row.depth, row.label, row.only_at_start && h("small", null, " (start-up)")) },
      numberColumn("Elapsed", (row) => row.cpu_ms_per_frame, estimate),
      numberColumn(gpuTitle(), (row) => row.gpu_ms_per_frame, estimate),
      minor(numberColumn("GPU p99", (row) => row.gpu_ms?.p99, ms)),
      numberColumn(byGpu ? "Of GPU time" : "Of frame time",
        (row) => (byGpu ? row.gpu_pct : row.cpu_pct), (n) => bar(n == null ? n : n / 100)),
    ], { fixedOrder: true }), doubtNote(), sampledNote(passes), notices("passes"));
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
