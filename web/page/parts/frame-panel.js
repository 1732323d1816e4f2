// The chosen frame: where its time went, and for a hitch, why.

import { useSlot } from "../data.js";
import { h } from "../dom.js";
import { count, moment, ms, number, value } from "../format.js";
import { currentSession, currentStream, state, update } from "../state.js";
import { zoomAround } from "../zoom.js";
import { callTable } from "./frames.js";
import { indented, numberColumn, table } from "./table.js";
import { facts, swatch } from "./widgets.js";

/** @param {Hitch} hitch */
function explanation(hitch) {
  return h("div.finding.bad", null,
    h("strong", null, `Hitch: ${hitch.cause}`),
    h("p", null, hitch.description),
    h("p", null, `Its neighbours took ${ms(hitch.typical_ms)}.`),
    h("p.quiet", null, currentSession().cause_advice[hitch.cause]));
}

/** @param {Frame} frame */
function parts(frame) {
  /** @type {[string, string, number | null][]} */
  const list = [["cpu", "CPU", frame.cpu_ms], ["wait", "Wait", frame.wait_ms],
    ["swap", "Swap", frame.swap_ms]];
  return frame.swap_ms !== null && [
    h("div.stacked", null, list.map(([name, , time]) =>
      h("i", { style: { "flex-grow": String((time ?? 0) * 1e3), background: `var(--${name})` } }))),
    h("div.legend", null, list.map(([name, text, time]) => swatch(name, `${text} ${ms(time)}`))),
  ];
}

/** @param {Frame} frame @param {Stream} stream */
function breakdown(frame, stream) {
  const { hitch, time_s, frame_ms } = frame;
  const unit = (/** @type {string} */ name) =>
    stream.counters.find((counter) => counter.name === name)?.unit ?? "";
  const counters = Object.entries(frame.counters);
  const zoom = () => {
    update({ tab: "timeline" });
    zoomAround(time_s - (frame_ms ?? 1) / 1000, time_s);
  };
  return [
    h("div.frame-time", null, h("strong", null, ms(frame_ms)),
      h("button", { id: "zoom-to-frame", onclick: zoom }, "Zoom to this frame")),
    parts(frame),
    hitch && explanation(hitch),
    hitch?.stack.length ? [h("h3", null, "Hot stack, innermost first"),
      h("ol.stack", null, hitch.stack.map((name) => h("li", { title: name }, name)))] : null,
    facts([["Ended at", moment(time_s)], ["GPU time", ms(frame.gpu_ms)],
      ["Draws", number(frame.draws)], ["Dispatches", number(frame.dispatches)]]),
    frame.calls.length > 0 && [h("h3", null, "GL calls"), callTable("frame-calls", frame.calls)],
    frame.passes.length > 0 && [h("h3", null, "Passes"), table("frame-passes", frame.passes, [
      { title: "Pass", kind: "name", cell: (row) => indented(row.depth, row.name) },
      numberColumn("CPU", (row) => row.cpu_ms, ms),
      numberColumn("GPU", (row) => row.gpu_ms, ms),
    ], { fixedOrder: true })],
    counters.length > 0 && [h("h3", null, "Counters"),
      facts(counters.map(([name, amount]) => [name, value(amount, unit(name))]))],
  ];
}

/** @param {number} step */
export function stepFrame(step) {
  if (state.frame !== null) update({ frame: Math.max(1, state.frame + step) });
}

export function framePanel() {
  const stream = currentStream();
  if (state.frame === null || !stream) return null;
  const { data, error } = useSlot("frame", "frame",
    { run: state.run, stream: stream.id, frame: state.frame }, Infinity);
  // Until the answer comes, which it may never do, the figures are those of the last frame.
  const shown = (!error && data?.frame) || state.frame;
  /** @type {(name: string, text: string, onclick: () => void) => import("../dom.js").Content} */
  const button = (name, text, onclick) =>
    h("button.icon", { title: name, "aria-label": name, onclick }, text);
  return h("aside", { id: "frame", "aria-label": "Frame" },
    h("header", null, h("h2", null, `Frame ${count(shown)}`),
      button("Previous frame (,)", "‹", () => stepFrame(-1)),
      button("Next frame (.)", "›", () => stepFrame(1)),
      button("Close (Esc)", "×", () => update({ frame: null }))),
    error ? h("p.notice", null, error) : data && breakdown(data, stream));
}
