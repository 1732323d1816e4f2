// The bar at the top, the range controls, and the strip that shows the whole run.

import { control, useSlot, useSummary, useTimeline } from "../data.js";
import { h } from "../dom.js";
import { moment, seconds, span } from "../format.js";
import { currentRun, currentStream, hasExperiment, isFollowing, isLive, say, state,
  update } from "../state.js";
import { toggleTheme } from "../theme.js";
import { resetZoom, shownRange, togglePause, undoZoom, wholeRange } from "../zoom.js";
import { saveButton } from "./saving.js";
import { timeAxis, trackChart } from "./tracks.js";
import { picker, streamName } from "./widgets.js";

/** @type {[number, string][]} */
const WINDOWS = [[5, "Last 5 s"], [30, "Last 30 s"], [300, "Last 5 min"], [0, "Whole run"]];

export function runTitle() {
  const run = currentRun();
  return currentStream()?.info.command ?? run.properties.command ?? run.name ?? "This machine";
}

/** @returns {[string, string]} the words, and how they look */
function condition() {
  const { name, notices, properties: { ending } } = currentRun();
  const stream = currentStream();
  if (state.link === "saved") return ["Saved report", ""];
  if (state.link === "connecting") return ["Connecting", ""];
  if (state.link === "lost") return ["Reconnecting", "bad"];
  if (state.link === "locked") return ["Locked out", "bad"];
  if (name !== null) return state.link === "ended" ? ["Disconnected", "bad"] : ["Capture", ""];
  if (/^killed by SIG(SEGV|BUS|ILL|FPE|ABRT|TRAP|SYS)/.test(ending)) {
    return [`Crashed: ${ending}`, "bad"];
  }
  if (!isLive() || state.link === "ended") return [ending ? `Ended: ${ending}` : "Ended", ""];
  const abrupt = `pid ${stream?.pid} ended without`;
  if (stream?.ended && notices.some(({ text }) => text.startsWith(abrupt))) {
    return ["Crashed or killed", "bad"];
  }
  if (stream?.ended) return ["The program has ended", "warn"];
  if (stream?.silent_s && stream.idle) return ["Idle", ""];
  if (stream?.silent_s) return [`No frame for ${Math.floor(stream.silent_s)} s`, "bad"];
  return isFollowing() ? ["Live", "good"] : ["Paused", "warn"];
}

function status() {
  const [text, look] = condition();
  return h("span.status", { id: "status", role: "status", class: look }, text);
}

/** @param {() => void} showHelp */
export function topBar(showHelp) {
  const { streams, name } = currentRun();
  const runs = state.session?.runs ?? [];
  const stream = currentStream();
  const file = (name ?? runTitle()).replace(/\.(gputop|csv)$/, "");
  return h("header.top", null,
    h("span.logo", null, "gputop"),
    h("h1", null, runTitle()),
    h("span.renderer", null, stream?.info.renderer),
    runs.length > 1 && state.tab !== "compare" && picker("Run",
      runs.map((run, i) => [i, `${i ? "New" : "Base"}: ${run.name}`]), state.run,
      (run) => update({ run: Number(run), stream: null, frame: null })),
    stream && streams.length > 1 && picker("Context",
      streams.map((each) => [each.id,
        streamName(each) + (hasExperiment(each) ? ", experiment on" : "")]), stream.id,
      (id) => update({ stream: Number(id), frame: null })),
    streams.some(hasExperiment) && h("span.tag.bad", { id: "experiment-on" }, "Experiment on"),
    status(),
    saveButton(file),
    h("button", { id: "theme", title: "Light or dark (T)", onclick: toggleTheme }, "Theme"),
    h("button", { title: "Keys and gestures (?)", onclick: showHelp }, "Help"));
}

export async function mark() {
  const answer = isLive() && await control("mark", {});
  if (answer) say(`Marked this moment as “${answer.name}”.`);
}

/** @param {Event} event */
function goToFrame(event) {
  const input = /** @type {HTMLInputElement} */ (event.target);
  const frame = Number(input.value.replaceAll(",", ""));
  if (Number.isSafeInteger(frame) && frame > 0) update({ frame });
  else if (input.value) say("A frame is a whole number, from 1.");
  input.value = "";
  document.querySelector("main")?.focus();
}

export function rangeControls() {
  const range = shownRange();
  const length = seconds(range.to_s - range.from_s);
  return h("div.range", null,
    isFollowing()
      ? picker("How much to follow", WINDOWS, state.window, (n) => update({ window: Number(n) }))
      : h("span", { id: "range", class: state.zoom && "zoomed" },
        state.zoom ? `${span(range)} (${length})` : `Whole run (${length})`),
    currentStream()?.frames ? h("input", { id: "go-to-frame", type: "text", inputmode: "numeric",
      placeholder: "Frame  G", "aria-label": "Go to frame", onchange: goToFrame }) : null,
    isLive() && h("button", { id: "mark", title: "Mark this moment (M)", onclick: mark }, "Mark"),
    isLive() && h("button", { id: "pause", title: "P", onclick: togglePause },
      isFollowing() ? "Pause" : "Resume"),
    h("button", { id: "undo", title: "U", disabled: !state.undo.length, onclick: undoZoom },
      "Undo"),
    h("button", { id: "reset", title: "R", disabled: !state.zoom, onclick: resetZoom },
      "Reset zoom"));
}

/** The strip shows the whole run, whatever the rest of the page does. */
function useOverviewHitches() {
  const { run, zoom, window } = state;
  /** @type {Summary | undefined} */
  const summary = zoom || (isLive() && window)
    ? useSlot(`overview hitches ${run}`, "summary", { run }, 2000).data : useSummary();
  return summary?.contexts.find((context) => context.stream === currentStream()?.id)?.hitches;
}

/** Frame times for the whole run, or for a run with none, the load of its CPUs or its GPU. */
export function overview() {
  const stream = currentStream();
  const others = currentRun().has_cpu ? "threads" : "devices";
  const timeline = useTimeline("overview", [stream?.frames ? "frames" : others],
    { range: { run: state.run }, refreshMs: 950 });
  const track = timeline?.tracks.find((each) => each.points);
  if (!timeline || !track?.points) return null;
  const { to_s } = isLive() ? timeline : wholeRange();
  const range = { from_s: Math.max(timeline.from_s, stream?.kept_from_s ?? -Infinity), to_s };
  const shown = shownRange(timeline);
  const highlight = state.zoom ?? (shown.from_s > range.from_s ? shown : null);
  const hitches = track.group === "frames" ? useOverviewHitches() : undefined;
  return h("div.overview.track", { id: "overview" },
    h("div.track-name", null, h("span", null, track.name), h("small", null, "Drag to zoom")),
    h("div", null, trackChart("overview", track, range, { height: 46, highlight, hitches }),
      timeAxis(range, timeline.marks)));
}

/** A live run keeps only its latest frames, though its totals cover them all. */
export function memoryNote() {
  const kept = currentStream()?.kept_from_s;
  const totals = !state.zoom && (!isLive() || !state.window);
  return kept != null && !totals && shownRange().from_s < kept && h("p.notice.wide", null,
    `Frames before ${moment(kept, 0.1)} have left memory, so this covers the time since. ` +
    "“Whole run” still counts them, and gputop record keeps them all.");
}
