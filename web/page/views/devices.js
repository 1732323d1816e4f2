// The machine's GPUs, and the processes that use them.

import { useSummary, useTimeline } from "../data.js";
import { h } from "../dom.js";
import { bytes, label, number, percent, value } from "../format.js";
import { minor, numberColumn, table, textColumn } from "../parts/table.js";
import { timeAxis, trackChart, trackRow } from "../parts/tracks.js";
import { bar, card, coverage, empty, facts, filterBox, notices, passesFilter, propertyList,
  tile } from "../parts/widgets.js";
import { currentRun, isFollowing } from "../state.js";
import { shownRange } from "../zoom.js";

/** @typedef {Reading & Level} Row */

/** While following, the present; for a range, its mean. @param {Row} row */
function figure(row) {
  return value(isFollowing() ? row.latest : row.mean, row.unit, row.per_second);
}

/** @param {number} pid */
function frameRate(pid) {
  const rates = useSummary()?.contexts.filter((context) => context.pid === pid && context.fps);
  return rates?.length ? Math.max(...rates.map((context) => context.fps ?? 0)) : null;
}

/** @param {Device} device @param {Process[]} all */
function processTable(device, all) {
  const rows = all.filter((row) => passesFilter(row.command, String(row.pid)));
  if (!all.length) return h("p.quiet", null, "No process is known to be using it.");
  return table(`processes-${device.number}`, rows, [
    numberColumn("PID", (row) => row.pid, String),
    textColumn("Process", (row) => row.command ?? "", "name"),
    minor(textColumn("User", (row) => row.user ?? "")),
    minor(textColumn("Engines", (row) => row.engines ?? "")),
    numberColumn("fps", (row) => frameRate(row.pid), (fps) => (fps == null ? "" : number(fps))),
    numberColumn("Busy", (row) => row.busy_pct, (n) => bar((n ?? 0) / 100, percent(n))),
    numberColumn("Memory", (row) => row.memory_bytes, bytes),
    minor(numberColumn("Shared", (row) => row.shared_bytes, bytes)),
    minor(numberColumn("CPU", (row) => row.cpu_pct, percent)),
    minor(numberColumn("Host memory", (row) => row.host_memory_bytes, bytes)),
  ]);
}

/** @param {Device} device @param {Row[]} rows */
function readingTable(device, rows) {
  /** @type {(n: number | null | undefined, row: Row) => string} */
  const format = (n, row) => value(n, row.unit, row.per_second);
  return table(`readings-${device.number}`, rows, [
    textColumn("Reading", (row) => row.name),
    numberColumn("Mean", (row) => row.mean, format),
    numberColumn("Min", (row) => row.min, format),
    numberColumn("Max", (row) => row.max, format),
    minor(textColumn("Source", (row) => row.source)),
    textColumn("Description", (row) => row.problem || row.description, "words"),
  ], { limit: 200 });
}

/** @param {Device} device @param {number} index */
function deviceCard(device, index) {
  const timeline = useTimeline("devices", ["devices"], { refreshMs: 450 });
  const summary = useSummary()?.devices.at(index);
  const rows = device.readings.map((reading, i) => ({ ...reading, ...summary?.levels[i] }))
    .filter((row) => row.kind !== "counter");
  const drawn = rows.filter((row) => (row.main && row.kind !== "memory_total") ||
    row.kind === "busy").map((row) => row.name);
  const tracks = timeline?.tracks.filter((track) =>
    track.device === device.number && drawn.includes(track.name)) ?? [];
  const range = shownRange(timeline);
  const main = rows.filter((row) => row.main);
  const problems = new Set(main.map((row) => row.problem).filter(Boolean));
  const tools = h("div.tools", null, h("small", null, device.info.bdf, " ", device.info.driver),
    h("span.tag", { class: device.state === "lost" && "bad" }, device.state),
    !index && filterBox());
  return card(device.name, { wide: true, tools },
    h("div.tiles", null, main.map((row) => tile(label(row.name), figure(row),
      row.max != null && `peak ${value(row.max, row.unit)}`))),
    [...problems, device.info.note].filter(Boolean).map((text) => h("p.notice", null, text)),
    processTable(device, (isFollowing() ? device : summary)?.processes ?? []),
    tracks.length > 0 && h("div.tracks", null,
      tracks.map((track) =>
        trackRow(label(track.name), trackChart("devices", track, range, { color: "gpu" }))),
      h("div.track", null, h("div"), timeAxis(range, timeline?.marks))),
    h("details", null, h("summary", null, "All readings"), readingTable(device, rows)),
    h("details", null, h("summary", null, "Properties"), propertyList(device.info)));
}

export function devicesView() {
  const { devices, device_sources } = currentRun();
  const sources = Object.entries(device_sources);
  return [
    coverage(useSummary()),
    devices.length ? devices.map(deviceCard) : empty("No GPU readings",
      sources.length ? "No source below found a GPU." : "This run has none."),
    notices("devices"),
    sources.length > 0 && card("Sources", { wide: true },
      facts(sources.map(([name, problem]) => [name, problem || "works"]))),
  ];
}
