// What the views of CPU samples share.

import { GROUPINGS } from "../address.js";
import { rangeParams, use } from "../data.js";
import { h } from "../dom.js";
import { count, seconds } from "../format.js";
import { currentRun, state, update } from "../state.js";
import { numberColumn, table, textColumn } from "./table.js";
import { bar, card, checkbox, code, empty, filterBox, notices, picker } from "./widgets.js";

/** @param {boolean} topDown @returns {Tree | undefined} */
export function useTree(topDown) {
  return use(`tree ${state.run} ${topDown}`, "tree",
    { ...rangeParams(), by: state.by, top_down: Number(topDown), slow: Number(state.slow) });
}

/** @param {import("../dom.js").Content} [more] */
export function treeTools(more) {
  return h("div.tools", null, more,
    checkbox("Hitches only", state.slow, (slow) => update({ slow })),
    picker("Grouping", GROUPINGS.map((name) => [name, `By ${name}`]), state.by,
      (by) => update({ by })),
    filterBox());
}

export function noSamples() {
  const hint = !currentRun().properties.options?.includes("--cpu") &&
    ["Add ", code("--cpu"), " to sample stacks: ",
    code("gputop --remote --cpu PROGRAM")];
  return [empty("This run has no CPU samples", hint), notices("cpu")];
}

/** @param {Summary} summary */
export function hotspotCard({ hotspots, cpu }) {
  const sampled_s = cpu?.sampled_s ?? Infinity;
  return hotspots.length > 0 && card("Top hotspots", {}, table("hotspots", hotspots, [
    textColumn("Function", (row) => row.function, "name"),
    textColumn("Module", (row) => row.module),
    numberColumn("Self", (row) => row.self_s,
      (time) => bar((time ?? 0) / sampled_s, seconds(time))),
    numberColumn("Total", (row) => row.total_s, seconds),
  ], { limit: 8 }));
}

/** @param {Summary} summary */
export function driverCard({ cpu }) {
  return Boolean(cpu?.driver.length) && card("The driver's CPU time", {},
    table("driver", cpu?.driver ?? [], [
      textColumn("Function", (row) => row.function, "name"),
      textColumn("Called from", (row) => row.caller ?? ""),
      numberColumn("Total", (row) => row.total_s, seconds),
    ], { limit: 8 }));
}

/** @param {Summary} summary */
export function taskCard({ tasks }) {
  return tasks.length > 0 && card("Top tasks", {}, table("tasks", tasks, [
    textColumn("Task", (row) => row.name, "name"),
    textColumn("Domain", (row) => row.domain),
    numberColumn("Count", (row) => row.count, count),
    numberColumn("Total", (row) => row.total_s, seconds),
  ], { limit: 8 }));
}
