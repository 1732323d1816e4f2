// Changes to the running program that show what limits it, and what each did to the frame time.

import { control, useStreamSummary, useSummary } from "../data.js";
import { h } from "../dom.js";
import { change, count, ms } from "../format.js";
import { numberColumn, table, textColumn } from "../parts/table.js";
import { card, checkbox, coverage, empty, notices } from "../parts/widgets.js";
import { currentStream, isRunning } from "../state.js";

const EXPERIMENTS = /** @type {const} */ ([
  { key: "scissor", name: "1×1 scissor", text: "Draws one pixel only. If frames get much faster, " +
    "the cost is in pixels: fragment shaders, blending or bandwidth." },
  { key: "no_vsync", name: "Vsync off",
    text: "Swaps without waiting for the display, which shows how much room there is." },
]);

/** @param {Experiment[]} results */
function resultTable(results) {
  /** @param {Experiment} row */
  const name = (row) =>
    EXPERIMENTS.filter(({ key }) => row[key]).map((each) => each.name).join(", ");
  const normal = results.find((row) => !name(row))?.mean_frame_ms;
  return table("experiment-results", results, [
    textColumn("Experiment", (row) => name(row) || "None"),
    numberColumn("Frames", (row) => row.frames, count),
    numberColumn("Frame time", (row) => row.mean_frame_ms, ms),
    numberColumn("Change",
      (row) => (row.mean_frame_ms && normal ? 100 * (row.mean_frame_ms / normal - 1) : null),
      (n, row) => (name(row) ? change(n) : "")),
    numberColumn("GPU time", (row) => row.mean_gpu_ms, ms),
  ], { fixedOrder: true });
}

export function experimentsView() {
  const stream = currentStream();
  if (!stream) return empty("No GL context", "Experiments change a running GL program.");
  const results = useStreamSummary()?.experiments ?? [];
  return [
    coverage(useSummary()),
    card("Experiments", {},
      EXPERIMENTS.map(({ key, name, text }) => h("div.experiment", { id: key },
        checkbox(name, stream.experiments[key], (on) => {
          stream.experiments[key] = on;
          control("experiments", { stream: stream.id, [key]: Number(on) });
        }, !isRunning(stream)),
        h("p.quiet", null, text))),
      h("p.quiet", null, isRunning(stream)
        ? "These change what the program draws, and the capture records that."
        : "These can be switched only while the program runs.")),
    card("Results", { tools: h("small", null, "means") },
      results.length ? resultTable(results) : h("p.quiet", null, "No frames in this range.")),
    notices("experiments"),
  ];
}
