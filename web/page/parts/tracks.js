// Rows of charts over one time axis.

import { chart } from "../charts/chart.js";
import { Lane, laneHeight } from "../charts/lane.js";
import { Plot } from "../charts/plot.js";
import { h } from "../dom.js";
import { moment } from "../format.js";
import { swatch } from "./widgets.js";

/** A name has the room up to the next mark. @param {Mark[]} all @param {Span} range */
function markFlags(all, { from_s, to_s }) {
  const marks = all.filter(({ time_s }) => time_s >= from_s && time_s <= to_s);
  const share = (/** @type {number} */ time) => (100 * time) / (to_s - from_s);
  let next_s = to_s;
  return marks.reverse().map(({ name, kind, time_s, count }) => {
    const room = share(next_s - time_s);
    if (kind !== "output") next_s = time_s;
    return h("span.mark", { class: kind,
      title: `${moment(time_s)}: ${name}${count > 1 ? `, and ${count - 1} more` : ""}`,
      style: { left: `${share(time_s - from_s)}%`, "max-width": `${room}%` } },
    kind !== "output" && name);
  });
}

/** @param {Span} range @param {Mark[]} [marks] @param {number} [most] ticks */
export function timeAxis({ from_s, to_s }, marks = [], most = innerWidth / 130) {
  const length = to_s - from_s;
  const power = 10 ** Math.floor(Math.log10(length / most));
  const step = power * ([1, 2, 5].find((n) => length / (power * n) <= most) ?? 10);
  const first = Math.ceil(from_s / step);
  const ticks = Array.from({ length: Math.floor(to_s / step) - first + 1 },
    (_, i) => (first + i) * step);
  // A label that the end would cut short could be read as another number.
  const fits = (/** @type {number} */ time) => to_s - time > (0.45 * length) / most;
  return h("div", null,
    h("div.axis", { "aria-hidden": true }, ticks.filter(fits).map((time) =>
      h("span", { style: { left: `${((time - from_s) / length) * 100}%` } }, moment(time, step)))),
    marks.length > 0 && h("div.axis.marks", { "aria-label": "Marks" },
      markFlags(marks, { from_s, to_s })));
}

/** @param {Track} track */
export function frameLegend(track) {
  const points = track.points ?? [];
  const parts = ["CPU", "Wait", "Swap"]
    .filter((_, i) => points.some((point) => point[6 + i] !== null));
  return parts.length > 0 && h("span.legend", null,
    parts.map((name) => swatch(name.toLowerCase(), name)),
    parts.length < 3 && swatch("frame", "Unknown"));
}

/**
 * @param {string} scope keeps apart the charts of one track in two places
 * @param {Track} track
 * @param {Span} range
 * @param {Partial<import("../charts/plot.js").PlotInput>} [options]
 */
export function trackChart(scope, track, range, options) {
  const { group, stream, device, pid, tid, name } = track;
  const key = JSON.stringify([scope, group, stream, device, pid, tid, name, Boolean(track.points)]);
  const input = { track, range, height: 48, ...options };
  const height = track.slices ? laneHeight(track) : input.height;
  if (track.note) return h("div.track-note", null, track.note);
  return h("div.track-chart", { role: "img", "aria-label": name, style: { height: `${height}px` } },
    track.slices ? chart(key, Lane, input) : chart(key, Plot, input));
}

/** @param {import("../dom.js").Content} name @param {import("../dom.js").Content} content
 * @param {import("../dom.js").Content} [detail] */
export function trackRow(name, content, detail) {
  return h("div.track", null,
    h("div.track-name", null, h("span", { title: typeof name === "string" && name }, name), detail),
    content);
}
