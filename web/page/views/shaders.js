// GPU time by shader, the chosen one's source, and the timing of every draw of a frame.

import { canOpenFrame, control, use, useStreamSummary, useSummary } from "../data.js";
import { h } from "../dom.js";
import { count, ms, number } from "../format.js";
import { doubtNote, estimate, gpuTitle, sampledNote } from "../parts/frames.js";
import { minor, numberColumn, table, textColumn } from "../parts/table.js";
import { bar, card, code, coverage, empty, filterBox, passesFilter } from "../parts/widgets.js";
import { currentRun, currentStream, isRunning, say, state, update } from "../state.js";

const DRAWS_WAIT_MS = 5000;

let chosenHash = "";

/** Opens the frame when it comes. */
export async function timeDraws() {
  const stream = currentStream();
  if (!stream || !isRunning(stream)) return say("Only a running program can have its draws timed.");
  if (!await control("time-draws", { stream: stream.id })) return;
  const deadline = performance.now() + DRAWS_WAIT_MS;
  say("Timing every draw of the next frame…");
  while (performance.now() < deadline) {
    await new Promise((resolve) => setTimeout(resolve, 200));
    const frame = currentStream()?.timed_frame;
    if (frame && frame !== stream.timed_frame) return update({ frame, message: "" });
  }
  say("No frame came with its draws timed.");
}

/** @param {Shader[]} shaders @param {Shader} [chosen] */
export function shaderTable(shaders, chosen) {
  return [
    table("shaders", shaders, [
      textColumn("Shader", (row) => row.name, "name"),
      numberColumn("Draws", (row) => row.draws, number),
      numberColumn(gpuTitle(), (row) => row.gpu_ms, estimate),
      numberColumn("Of GPU time", (row) => row.gpu_pct, (n) => bar(n == null ? n : n / 100)),
      minor(numberColumn("Built in", (row) => row.build_ms, ms)),
    ], { limit: chosen ? 20 : 8, chosen: (row) => row === chosen, onpick: (row) => {
      chosenHash = row.hash;
      update({ tab: "shaders" });
    } }),
    doubtNote(), sampledNote(shaders),
  ];
}

/** @param {Shader} shader */
function sourceCard({ name, hash, first_frame, passes, pass_count }) {
  /** @type {{ stage: string, text: string }[] | undefined} */
  const stages = use(`shader ${hash}`, "shader", { run: state.run, name: hash }, Infinity)?.stages;
  const more = pass_count > passes.length ? ` and ${count(pass_count - passes.length)} more` : "";
  const none = currentRun().properties.options?.includes("--shader-source")
    ? "The program gave no source for this one."
    : [code("--shader-source"), " keeps each shader's source."];
  return card(name, { tools: h("small", null, hash) },
    h("p", null, `First used in frame ${count(first_frame)}.`,
      passes.length > 0 && ` In passes: ${passes.join(", ")}${more}.`),
    stages?.length === 0 && h("p.quiet", null, none),
    stages?.map(({ stage, text }) =>
      [h("h3", null, stage), h("pre.source", { tabindex: 0 }, text)]));
}

export function shadersView() {
  const stream = currentStream();
  const all = useStreamSummary()?.shaders;
  if (!stream) return empty("No context", "Shaders come from a profiled program.");
  if (!all) return null;
  const shaders = all.filter((row) => passesFilter(row.name, row.hash));
  const chosen = shaders.find((row) => row.hash === chosenHash) ?? shaders.at(0);
  const frame = stream.timed_frame;
  const tools = h("div.tools", null,
    isRunning(stream) && h("button", { id: "time-draws", title: "Shift+D", onclick: timeDraws },
      "Time every draw"),
    canOpenFrame(frame) &&
      h("button", { onclick: () => update({ frame }) }, `Draws of frame ${count(frame)}`),
    filterBox());
  return [
    coverage(useSummary()),
    card("Shaders, mean per frame", { tools },
      all.length ? shaderTable(shaders, chosen) : h("p.quiet", null, "No shader was timed here.")),
    chosen && sourceCard(chosen),
  ];
}
