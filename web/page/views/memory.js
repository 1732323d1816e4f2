// A process's GPU objects: what they take, and what leaks.

import { useSummary, useTimeline } from "../data.js";
import { h } from "../dom.js";
import { bytes, count, label } from "../format.js";
import { numberColumn, table, textColumn } from "../parts/table.js";
import { timeAxis, trackChart, trackRow } from "../parts/tracks.js";
import { bar, card, coverage, empty, tile } from "../parts/widgets.js";
import { currentStream } from "../state.js";
import { shownRange } from "../zoom.js";

const ESTIMATE = "These are estimates from the sizes that the program asked for. The driver adds " +
  "padding, the window's buffers and memory of its own.";

/** @param {string} title @param {MemoryFinding[]} findings @param {string} advice */
function findingCard(title, findings, advice) {
  return findings.length > 0 && card(title, { wide: true }, findings.map(({ text, stack }, index) =>
    (stack.length
      ? h("details", index ? null : { open: true }, h("summary", null, text),
        h("ol.stack", null, stack.map((name) => h("li", { title: name }, name))))
      : h("p", null, text))),
  h("p.quiet", null, advice));
}

/** @param {string} title @param {MemoryShare[]} rows @param {number} total */
function shareCard(title, rows, total) {
  return rows.length > 0 && card(title, {}, table(`memory-${title}`, rows, [
    textColumn("Objects", (row) => row.description, "name"),
    numberColumn("Count", (row) => row.count, count),
    numberColumn("Size", (row) => row.bytes, (n) => (n ? bar(n / total, bytes(n)) : "")),
  ]));
}

/** @param {ProcessMemory} memory */
function totalsCard(memory) {
  const timeline = useTimeline("memory", ["memory"], { refreshMs: 450 });
  const tracks = timeline?.tracks.filter((track) => track.pid === memory.pid) ?? [];
  const range = shownRange(timeline);
  const leaked = memory.leaks.length ? bytes(memory.leaked_bytes) : "none";
  return card(`GPU memory of ${memory.command || "a process"} (${memory.pid})`, { wide: true },
    h("div.tiles", null,
      tile("In use", bytes(memory.bytes), "at the last frame"),
      tile("Peak", bytes(memory.peak_bytes)),
      memory.leaked_bytes === null
        ? tile("Leaked", bytes(null), "too few frames to tell")
        : tile("Leaked", leaked, memory.leaks.length > 0 &&
          `in ${count(memory.leaks.reduce((sum, leak) => sum + leak.count, 0))} objects`),
      memory.driver_bytes !== null && tile("The driver's figure", bytes(memory.driver_bytes))),
    tracks.length > 0 && h("div.tracks", null,
      tracks.map((track) => trackRow(track.name, trackChart("memory", track, range,
        { color: track.device ? "gpu" : "accent", height: 80 }))),
      h("div.track", null, h("div"), timeAxis(range))),
    h("p.quiet", null, ESTIMATE));
}

export function memoryView() {
  const summary = useSummary();
  if (!summary) return null;
  const pid = currentStream()?.pid;
  const memory = summary.gpu_memory.find((each) => each.pid === (pid ?? each.pid));
  if (!memory) return empty("No GPU objects", "This run has no record of any for this process.");
  const kinds = Object.entries(memory.kinds).filter(([, amount]) => amount.count)
    .map(([kind, amount]) => ({ description: label(kind), ...amount }));
  return [
    coverage(summary),
    totalsCard(memory),
    findingCard("Leaks", memory.leaks,
      "Their number grows steadily. Delete them when they are done with, or use them again."),
    findingCard("Churn", memory.churn,
      "These are made and freed in nearly every frame. Make them once, and keep them."),
    shareCard("Kinds", kinds, memory.bytes),
    shareCard("Largest", memory.largest, memory.bytes),
    shareCard("Heaps", memory.heaps, memory.bytes),
  ];
}
