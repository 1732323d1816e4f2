// The chosen frame: where its time went, and for a hitch, why.

import { canOpenFrame, useSlot } from "../data.js";
import { h } from "../dom.js";
import { count, moment, ms, value } from "../format.js";
import { currentSession, currentStream, state, update } from "../state.js";
import { zoomAround } from "../zoom.js";
import { callTable, doubtNote, gpuTitle } from "./frames.js";
import { indented, numberColumn, table } from "./table.js";
import { facts, swatch } from "./widgets.js";

const IN_THE_BAR = ["frame_ms", "cpu_ms", "wait_ms", "swap_ms"];
const KINDS = { spike: "Hitch", stretch: "Slow stretch", hang: "Hang" };

/** @param {Hitch} hitch */
function explanation(hitch) {
  return h("div.finding.bad", null,
    h("strong", null, `${KINDS[hitch.kind]}: ${hitch.cause}`),
    hitch.loading && h("small", null, "in start-up"),
    h("p", null, hitch.description),
    h("p", null, `Its neighbours took ${ms(hitch.typical_ms)}.`),
    h("p.quiet", null, hitch.advice));
}

/** What a log does not tell is drawn as unknown. @param {Frame} frame */
function parts({ frame_ms, cpu_ms, wait_ms, swap_ms }) {
  /** @type {[string, string, Known][]} */
  const all = [["cpu", "CPU", cpu_ms], ["wait", "Wait", wait_ms], ["swap", "Swap", swap_ms]];
  const list = all.filter(([, , time]) => time !== null);
  if (!list.length || frame_ms === null) return null;
  const rest = Math.max(0, list.reduce((left, [, , time]) => left - (time ?? 0), frame_ms));
  if (list.length < all.length) list.unshift(["frame", "Unknown", rest]);
  return [
    h("div.stacked", null, list.map(([name, , time]) =>
      h("i", { style: { "flex-grow": String((time ?? 0) * 1e3), background: `var(--${name})` } }))),
    h("div.legend", null, list.map(([name, text, time]) => swatch(name, `${text} ${ms(time)}`))),
  ];
}

/** Those that are not in the bar, and that this frame has. @param {Frame} frame
 * @returns {[string, string][]} */
function figures(frame) {
  return currentSession().figures
    .filter(({ key }) => !IN_THE_BAR.includes(key) && Reflect.get(frame, key) !== null &&
      (Reflect.get(frame, key) > 0 || key === "draws"))
    .map(({ key, kind, label, unit }) =>
      [kind === "gpu_time" ? gpuTitle(label) : label, value(Reflect.get(frame, key), unit)]);
}

/** @param {Frame} frame */
function drawTable({ timed_draws }) {
  return table("frame-draws", [...timed_draws].sort((a, b) => (b.gpu_ms ?? 0) - (a.gpu_ms ?? 0)), [
    { title: "Shader and target", kind: "name", by: (row) => row.shader,
      cell: (row) => h("span", { title: row.call }, row.shader ?? row.call, " ",
        h("small", null, row.target)) },
    numberColumn("Vertices", (row) => row.vertices, count),
    numberColumn(gpuTitle(), (row) => row.gpu_ms, ms),
  ], { limit: 10 });
}

/** @param {Frame} frame @param {Stream} stream */
function breakdown(frame, stream) {
  const { hitch, time_s, frame_ms } = frame;
  const unit = (/** @type {string} */ name) =>
    stream.counters.find((counter) => counter.name === name)?.unit ?? "";
  const counters = Object.entries(frame.counters);
  const zoom = () => {
    update({ tab: "timeline" });
    if (hitch) zoomAround(hitch.begin_s, hitch.begin_s + hitch.duration_ms / 1000);
    else zoomAround(time_s - (frame_ms ?? 1) / 1000, time_s);
  };
  return [
    h("div.frame-time", null, h("strong", null, ms(frame_ms)),
      h("button", { id: "zoom-to-frame", onclick: zoom }, "Zoom to this frame")),
    parts(frame),
    hitch && explanation(hitch),
    frame.idle && h("p.notice", null, "The program was idle: it waited for events."),
    hitch?.stack.length ? [h("h3", null, "Stack, innermost first"),
      h("ol.stack", null, hitch.stack.map((name) => h("li", { title: name }, name)))] : null,
    facts([["Ended at", [moment(time_s), frame.time_of_day && ` (${frame.time_of_day})`]],
      ...figures(frame)]),
    frame.gpu_ms !== null && doubtNote(),
    frame.timed_draws.length > 0 && [h("h3", null, "Costliest draws"), drawTable(frame)],
    frame.calls.length > 0 && [h("h3", null, "Calls"),
      callTable("frame-calls", [...frame.calls].sort((a, b) => b.total_ms - a.total_ms))],
    frame.passes.length > 0 && [h("h3", null, "Passes"), table("frame-passes", frame.passes, [
      { title: "Pass", kind: "name", cell: (row) => indented(row.depth, row.name) },
      numberColumn("Elapsed", (row) => row.cpu_ms, ms),
      numberColumn(gpuTitle(), (row) => row.gpu_ms, ms),
    ], { fixedOrder: true })],
    counters.length > 0 && [h("h3", null, "Counters"),
      facts(counters.map(([name, amount]) => [name, value(amount, unit(name))]))],
  ];
}

/** @param {number} step */
export function stepFrame(step) {
  const frame = Math.max(1, (state.frame ?? 0) + step);
  if (canOpenFrame(frame)) update({ frame, amending: state.frame !== null });
}

export function framePanel() {
  const stream = currentStream();
  if (state.frame === null || !stream) return null;
  const { data, error } = useSlot("frame", "frame",
    { run: state.run, stream: stream.id, frame: state.frame }, Infinity);
  // Until the answer comes, which it may never do, the figures are those of the last frame.
  const shown = (!error && data?.frame) || state.frame;
  const { frame } = state;
  /** @param {string} name @param {string} text @param {() => void} onclick */
  const button = (name, text, onclick, disabled = false) =>
    h("button.icon", { title: name, "aria-label": name, onclick, disabled }, text);
  return h("aside", { id: "frame", tabindex: 0, "aria-label": "Frame" },
    h("header", null, h("h2", null, `Frame ${count(shown)}`),
      button("Previous frame (,)", "‹", () => stepFrame(-1),
        frame <= 1 || !canOpenFrame(frame - 1)),
      button("Next frame (.)", "›", () => stepFrame(1), !canOpenFrame(frame + 1)),
      button("Close (Esc)", "×", () => update({ frame: null }))),
    error ? h("p.notice", null, error) : data && breakdown(data, stream));
}
