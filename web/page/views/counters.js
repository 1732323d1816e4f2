// Counters, for the context and system-wide: pick a set, then a counter to see it over time.

import { control, useStreamSummary, useSummary, useTimeline } from "../data.js";
import { h } from "../dom.js";
import { value } from "../format.js";
import { numberColumn, table, textColumn } from "../parts/table.js";
import { timeAxis, trackChart } from "../parts/tracks.js";
import { bar, card, code, coverage, empty, filterBox, notices, passesFilter,
  picker } from "../parts/widgets.js";
import { currentRun, currentStream, isFollowing, isLive, isRunning, update } from "../state.js";
import { shownRange } from "../zoom.js";

/** @typedef {Counter & Level} Row */

/** The chosen counter of each table. @type {Map<string, string>} */
const chosen = new Map();

/** @param {Row[]} all @param {number} [device] */
function counterTable(all, device) {
  const id = `counters-${device ?? "frame"}`;
  const rows = all.filter((row) => passesFilter(row.name, row.description));
  const picked = rows.find((row) => row.name === chosen.get(id)) ?? rows.at(0);
  const timeline = picked && useTimeline(id, [device ? "device_counters" : "counters"],
    { counter: picked.name, refreshMs: 350 });
  const track = timeline?.tracks.find((each) =>
    each.device === device && each.name === picked?.name);
  const range = shownRange(timeline);
  /** @type {(n: number | null | undefined, row: Row) => string} */
  const format = (n, row) => value(n, row.unit, row.per_second);
  /** @type {(n: number | null | undefined, row: Row) => import("../dom.js").Content} */
  const gauge = (n, row) => {
    const maximum = row.unit === "%" ? 100 : row.maximum;
    return maximum ? bar((n ?? 0) / maximum, format(n, row)) : format(n, row);
  };
  return [
    picked && h("div.history", null, h("h3", null, picked.name),
      track && trackChart(id, track, range, { height: 120 }), timeAxis(range, timeline?.marks)),
    table(id, rows, [
      textColumn("Counter", (row) => row.name),
      numberColumn("Mean", (row) => row.mean, gauge),
      numberColumn("Min", (row) => row.min, format),
      numberColumn("Max", (row) => row.max, format),
      textColumn("Description", (row) => row.description, "words"),
    ], { limit: 20, chosen: (row) => row === picked,
      onpick: (row) => chosen.set(id, row.name) && update() }),
  ];
}

/** @param {{ sets: CounterSet[], set: string | null }} owner @param {boolean} running
 * @param {import("../source.js").Params} params */
function setPicker({ sets, set }, running, params) {
  /** @type {[string, string][]} */
  const options = sets.map(({ name }) => [name, name]);
  return sets.length > 0 && picker("Counter set", [["", "No counter set"], ...options],
    set ?? "", (name) => control("counter-set", { ...params, set: name }), !running);
}

/** @param {Stream} stream */
function contextCard(stream) {
  const stats = useStreamSummary()?.counters ?? {};
  // The last seconds of a live run can hold an earlier set, which the picker no longer names.
  const running = isFollowing() && isRunning(stream) &&
    (stream.sets.find(({ name }) => name === stream.set)?.counters ?? []);
  const rows = stream.counters.filter((counter, index) =>
    Object.hasOwn(stats, counter.name) && (!running || running.includes(index)))
    .map((counter) => ({ ...counter, ...stats[counter.name] }));
  const tools = h("div.tools", null, setPicker(stream, isRunning(stream), { stream: stream.id }),
    filterBox());
  const offer = !currentRun().properties.options?.includes("--counters") &&
    [code("--counters auto"), " collects them."];
  const waiting = stream.set ? "Waiting for this set's first results."
    : "Pick a counter set to start collecting it.";
  const hint = running && stream.sets.length ? waiting
    : ["No counters were collected in this range. ", offer];
  return card("Per frame", { wide: true, tools }, rows.length
    ? counterTable(rows)
    : h("p.quiet", null, hint));
}

/** @param {Device} device @param {number} index */
function deviceCard(device, index) {
  const levels = useSummary()?.devices.at(index)?.levels;
  const rows = device.readings.map((reading, i) => ({ ...reading, ...levels?.[i] }))
    .filter((row) => row.kind === "counter" && row.mean != null && (row.current || !isLive()));
  if (!rows.length && !device.sets.length && !device.set_problem) return null;
  const tools = setPicker(device, isLive(), { device: device.number });
  return card(`System-wide: ${device.name}`, { wide: true, tools },
    device.set_problem && h("p.notice", null, device.set_problem),
    h("p.quiet", null, device.sets.find(({ name }) => name === device.set)?.description ??
      "Pick a counter set to measure the whole GPU."),
    rows.length > 0 && counterTable(rows, device.number));
}

export function countersView() {
  const stream = currentStream();
  const cards = [stream && contextCard(stream), ...currentRun().devices.map(deviceCard)];
  return [coverage(useSummary()), cards.some(Boolean) ? cards : empty("No counters",
    "They come from a profiled GL context, or system-wide from an Intel GPU."),
      notices("counters")];
}
