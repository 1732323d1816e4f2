// Changes to the running program that show what limits it, and what each did to the frame time.

import { control, rangeParams, use } from "../data.js";
import { h } from "../dom.js";
import { count, label, ms } from "../format.js";
import { numberColumn, table, textColumn } from "../parts/table.js";
import { card, checkbox, coverage, empty, notices } from "../parts/widgets.js";
import { currentSession, currentStream, isRunning, state } from "../state.js";

/** The change in frame time is left to the effects, which drift does not fool.
 * @param {Experiment[]} results @param {Stream} stream */
function resultTable(results, stream) {
  /** @param {Experiment} row */
  const name = (row) => currentSession().experiments.filter(({ key }) => Reflect.get(row, key))
    .map((each) => each.label).join(", ");
  return table("experiment-results", results, [
    textColumn("Rendering", (row) => name(row) || "unchanged"),
    numberColumn("Frames", (row) => row.frames, count),
    numberColumn("Frame time", (row) => row.mean_frame_ms, ms),
    ...(stream.gpu_time_doubt ? []
      : [numberColumn("GPU time", (/** @type {Experiment} */ row) => row.mean_gpu_ms, ms)]),
  ], { fixedOrder: true });
}

/** @param {Stream} stream */
function switches(stream) {
  return currentSession().experiments.map(({ key, label: name, purpose, alternates }) =>
    h("div.experiment", { id: key },
      checkbox(label(name), stream.experiments[key], (on) => {
        stream.experiments[key] = on;
        control("experiments", { stream: stream.id, [key]: Number(on) });
      }, !isRunning(stream)),
      h("p.quiet", null, purpose,
        alternates && " It goes on and off in turn, so the picture blinks.")));
}

export function experimentsView() {
  const stream = currentStream();
  if (!stream) return empty("No context", "Experiments change a running program.");
  if (stream.info.api === "vulkan") return empty("Experiments work on OpenGL only");
  /** The whole run, as the frames from before an experiment soon leave a live page's window.
   * @type {Summary | undefined} */
  const summary = use(`experiments ${state.run}`, "summary", { ...rangeParams(), last: undefined });
  const frames = summary?.contexts.find((each) => each.stream === stream.id);
  const results = frames?.experiments ?? [];
  const effects = currentSession().experiments.map(({ key, label: name }) => {
    const effect = frames?.experiment_effects[key];
    return effect && h("p.experiment", null,
      h("strong", null, `With ${name}, ${effect.description}`));
  });
  return [
    coverage(summary),
    card("Experiments", {}, switches(stream),
      h("p.quiet", null, isRunning(stream)
        ? "These change what the program draws, and the capture records that."
        : "These can be switched only while the program runs.")),
    summary && card("Results",
      { tools: h("small", null, state.zoom ? "means in this range" : "means over the whole run") },
      effects,
      results.length ? resultTable(results, stream) : h("p.quiet", null, "No frames here.")),
    notices("experiments"),
  ];
}
