// Everything that happened, on one axis.

import { useStreamSummary, useSummary, useTimeline } from "../data.js";
import { h } from "../dom.js";
import { label } from "../format.js";
import { callCard, hitchCard, passCard } from "../parts/frames.js";
import { hotspotCard, taskCard } from "../parts/hotspots.js";
import { frameLegend, timeAxis, trackChart, trackRow } from "../parts/tracks.js";
import { checkbox, coverage, empty, swatch } from "../parts/widgets.js";
import { currentRun, currentStream, state, update } from "../state.js";
import { shownRange } from "../zoom.js";

/** A group with more tracks than this starts closed, or shows only its first. */
const MANY = 16;

/** @type {Map<string, boolean>} */
const opened = new Map();
/** @type {Set<string>} */
const shownInFull = new Set();

function sections() {
  const { devices, has_cpu } = currentRun();
  const stream = currentStream();
  const counters = stream?.counters.length ?? 0;
  const systemCounters = devices.flatMap((device) => device.readings)
    .filter((reading) => reading.kind === "counter").length;
  return [
    { title: "Frames", groups: ["frames", "metrics"], size: Number(Boolean(stream?.frames)) },
    { title: "Passes", groups: ["passes"], size: Number(Boolean(stream?.frames)) },
    { title: "Calls", groups: ["calls"], size: Number(Boolean(stream?.frames)) },
    { title: "Threads and tasks", groups: ["threads"], size: Number(has_cpu) },
    { title: "Counters", groups: ["counters"], size: counters },
    { title: "GPU memory", groups: ["memory"], size: useSummary()?.gpu_memory.length ?? 0 },
    { title: "Devices", groups: ["devices"], size: Number(devices.length > 0) },
    { title: "System-wide counters", groups: ["device_counters"], size: systemCounters },
  ].filter(({ size }) => size)
    .map((section) => ({ ...section, open: opened.get(section.title) ?? section.size <= MANY }));
}

/** @param {Track} track @param {Span} range */
function row(track, range) {
  if (track.group === "frames") {
    const hitches = useStreamSummary()?.hitches;
    return trackRow(track.name, trackChart("timeline", track, range, { height: 140, hitches }),
      [frameLegend(track),
        checkbox("Fit spikes", state.fullScale, (fullScale) => update({ fullScale }))]);
  }
  const { devices } = currentRun();
  const gpu = track.group === "metrics" && track.unit === "ms";
  const color = gpu || track.device ? "gpu" : "accent";
  const detail = [gpu && currentStream()?.gpu_time_doubt && "unreliable here",
    devices.length > 1 && devices.find((device) => device.number === track.device)?.name];
  const name = ["calls", "devices"].includes(track.group) ? label(track.name) : track.name;
  return trackRow(track.tid ? `${name} (${track.tid})` : name,
    trackChart("timeline", track, range, { color }), h("small", null, detail));
}

/** @param {ReturnType<typeof sections>[0]} section @param {Track[]} all @param {Span} range */
function group({ title, groups, open }, all, range) {
  const tracks = open ? all.filter((track) => groups.includes(track.group)) : [];
  const shown = shownInFull.has(title) ? tracks : tracks.slice(0, MANY);
  const toggle = () => opened.set(title, !open) && update();
  return h("section", { "aria-label": title },
    h("button.group", { "aria-expanded": open, onclick: toggle }, title,
      open && !tracks.length && h("small", null, "nothing in this range"),
      tracks.some((track) => track.tid) && h("small", null, swatch("running", "Running"), " ",
        swatch("preempted", "Ready, but with no CPU"))),
    shown.map((track) => row(track, range)),
    shown.length < tracks.length &&
      h("button.more", { onclick: () => shownInFull.add(title) && update() },
        `Show ${tracks.length - shown.length} more`));
}

export function timelineView() {
  const all = sections();
  if (!all.length) return empty("Nothing has been measured yet");
  const timeline = useTimeline("timeline", all.flatMap(({ open, groups }) => (open ? groups : [])));
  if (!timeline) return null;
  const range = shownRange(timeline);
  const summary = useSummary();
  const frames = useStreamSummary();
  return [
    h("div.card.tracks.wide", { id: "tracks" },
      h("div.track.ruler", null, h("div"), timeAxis(range, timeline.marks)),
      all.map((section) => group(section, timeline.tracks, range))),
    coverage(summary),
    frames && [hitchCard(frames), passCard(frames), callCard(frames)],
    summary?.cpu && [hotspotCard(summary), taskCard(summary)],
  ];
}
