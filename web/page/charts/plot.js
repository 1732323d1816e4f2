// A value over time. Each point is drawn across the time that it covers, up to its maximum.

import uPlot from "uplot";
import { canOpenFrame } from "../data.js";
import { count, ms, terse, value } from "../format.js";
import { state, update } from "../state.js";
import { CANVAS_FONT, color } from "../theme.js";
import { GUTTER, TimeChart } from "./time-chart.js";

/**
 * @typedef {object} PlotInput
 * @property {Track} track
 * @property {Span} range
 * @property {number} height
 * @property {string} [color]
 * @property {number} [top] of the y axis, to match another plot
 * @property {Hitch[]} [hitches]
 * @property {Span | null} [highlight] dims the rest
 * @property {(frame: number) => void} [onpick]
 */

const PICK_PIXELS = 5;
const MAX_LABELS = 12;
const POWERS_OF_TWO = Array.from({ length: 60 }, (_, i) => 2 ** i);

/** A frame-time scale that one huge spike does not flatten; such spikes run off its top.
 * @param {Track} track @param {Span} range */
export function scaleTop(track, range) {
  const peaks = (track.points ?? []).filter(([begin, end]) =>
    end >= range.from_s && begin <= range.to_s).map((point) => point[4]).sort((a, b) => a - b);
  const highest = peaks.at(-1) ?? 0;
  if (track.unit === "%") return Math.max(100, highest);
  const clip = track.unit === "ms" && !state.fullScale && peaks.length > 30;
  const limit = clip ? 4 * peaks[Math.floor(peaks.length * 0.9)] : Infinity;
  return Math.min(highest, limit) * 1.15 || 1;
}

/** @param {number} frame */
const clickHint = (frame) =>
  (canOpenFrame(frame) ? "Click for details" : "This saved page does not hold its details");

/** @param {PlotInput} input */
const isStacked = (input) => input.track.group === "frames" && !input.color;

/**
 * @typedef {object} Layer
 * @property {string} name of its colour
 * @property {(point: Point) => number} of its height, or NaN for nothing
 * @property {number} [alpha]
 * @property {boolean} [line] only its top edge
 */

/** Back to front. A bar that is cut off at `top` gets a cap, and its parts keep their shares.
 * @param {PlotInput} input @param {number} top @returns {Layer[]} */
function layers(input, top) {
  const name = input.color ?? "accent";
  /** @type {Layer} */
  const cap = { name: "bad", of: (point) => (point[4] > top ? top : NaN), line: true };
  const fit = (/** @type {Point} */ point) => Math.min(1, top / point[4]);
  if (isStacked(input)) {
    return [{ name: "frame", of: (point) => point[4] },
      { name: "swap", of: (point) => fit(point) * (point[6] + point[7] + point[8]) },
      { name: "wait", of: (point) => fit(point) * (point[6] + point[7]) },
      { name: "cpu", of: (point) => fit(point) * point[6] }, cap];
  }
  return [{ name, of: (point) => point[4], alpha: 0.35 },
    { name, of: (point) => point[3], line: true }, cap];
}

/** @extends {TimeChart<PlotInput>} */
export class Plot extends TimeChart {
  /** @type {uPlot | undefined} */
  #plot;
  #top = 1;

  dependencies() {
    const { track, range, hitches, highlight, top } = this.input;
    return [track, range.from_s, range.to_s, hitches, highlight?.from_s, highlight?.to_s, top,
      state.frame, state.fullScale];
  }

  /** Filling is most of what a zoom costs. So neighbours of one height become one box, and boxes
   * are filled one by one, which a canvas with no GPU does far faster than a path of them all.
   * @param {uPlot} plot @param {Layer} layer */
  #fill(plot, { name, of, alpha = 1, line }) {
    const { range, track } = this.input;
    const { left: start, width: room } = plot.bbox;
    const floor = Math.round(plot.valToPos(0, "y", true));
    const perUnit = (floor - plot.valToPos(this.#top, "y", true)) / this.#top;
    const perSecond = room / (range.to_s - range.from_s);
    const gap = Number(isStacked(this.input));
    /** @type {{ left: number, right: number, y: number }[]} */
    const boxes = [];
    for (const point of track.points ?? []) {
      const [begin, end] = point;
      if (end < range.from_s || begin > range.to_s || Number.isNaN(of(point))) continue;
      const left = Math.round(start + Math.max(0, (begin - range.from_s) * perSecond));
      const edge = Math.round(start + Math.min(room, (end - range.from_s) * perSecond));
      const right = edge - left > 5 ? edge - gap : Math.max(edge, left + 1);
      const y = Math.round(Math.max(plot.bbox.top, floor - of(point) * perUnit));
      const last = boxes.at(-1);
      if (last?.y === y && last.right >= left) last.right = right;
      else boxes.push({ left, right, y });
    }
    const ctx = Object.assign(plot.ctx, { fillStyle: color(name), globalAlpha: alpha });
    for (const { left, right, y } of boxes) {
      if (line) ctx.fillRect(left, y - devicePixelRatio, right - left, 2 * devicePixelRatio);
      else ctx.fillRect(left, y, right - left, floor - y);
    }
    ctx.globalAlpha = 1;
  }

  /** The worst come first, and so get the room for their marks and labels. @param {uPlot} plot */
  #markHitches(plot) {
    const { ctx, bbox } = plot;
    const size = 4 * devicePixelRatio;
    const top = bbox.top - 1.75 * size;
    const [marks, labels] = [0, 1].map(() => new Uint8Array(ctx.canvas.width + 1));
    /** @type {(taken: Uint8Array, x: number, room: number) => boolean} */
    const claim = (taken, x, room) =>
      !taken[Math.floor(x)] && Boolean(taken.fill(1, Math.max(0, x - room), x + room));
    let labelled = 0;
    Object.assign(ctx, { textAlign: "center", textBaseline: "bottom",
      font: CANVAS_FONT.replace("11", String(11 * devicePixelRatio)) });
    for (const hitch of this.input.hitches ?? []) {
      const x = plot.valToPos(hitch.begin_s + hitch.duration_ms / 2000, "x", true);
      const right = bbox.left + bbox.width;
      if (x < bbox.left || x > right || !claim(marks, x, 2 * size)) continue;
      ctx.fillStyle = color(hitch.loading ? "muted" : "bad");
      ctx.beginPath();
      ctx.moveTo(x - size, top);
      ctx.lineTo(x + size, top);
      ctx.lineTo(x, top + 1.5 * size);
      ctx.fill();
      if (top > size && labelled < MAX_LABELS && claim(labels, x, 14 * size)) {
        labelled++;
        ctx.fillText(ms(hitch.duration_ms), Math.min(x, right - 6 * size), top);
      }
    }
  }

  /** @param {uPlot} plot */
  #paint(plot) {
    const { ctx, bbox } = plot;
    const { highlight, track } = this.input;
    /** @param {number} time */
    const xOf = (time) =>
      Math.min(bbox.left + bbox.width, Math.max(bbox.left, plot.valToPos(time, "x", true)));
    /** @type {(from: number, to: number, name: string) => void} */
    const shade = (from, to, name) => {
      ctx.fillStyle = color(name);
      ctx.fillRect(xOf(from) - 1, 0, xOf(to) - xOf(from) + 2, ctx.canvas.height);
    };
    ctx.save();
    for (const layer of layers(this.input, this.#top)) this.#fill(plot, layer);
    const chosen = track.points?.find((point) => point[5] === state.frame);
    if (chosen) shade(chosen[0], chosen[1], "selection");
    this.#markHitches(plot);
    if (highlight) {
      shade(-Infinity, highlight.from_s, "veil");
      shade(highlight.to_s, Infinity, "veil");
      shade(highlight.from_s, highlight.from_s, "accent");
      shade(highlight.to_s, highlight.to_s, "accent");
    }
    ctx.restore();
  }

  /** @returns {uPlot.Options} */
  #options() {
    const { height } = this.input;
    const lowest = () => Math.min(0, ...(this.input.track.points ?? []).map((point) => point[2]));
    return {
      width: this.width,
      height,
      padding: [height > 80 && this.input.track.group === "frames" ? 22 : 7, 0, 1, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: {
        x: { time: false, range: () => [this.input.range.from_s, this.input.range.to_s] },
        y: { range: () => [lowest(), this.#top] },
      },
      axes: [{ show: false }, {
        size: GUTTER, gap: 4, space: height > 80 ? 26 : 16, font: CANVAS_FONT,
        incrs: this.input.track.unit === "B" ? POWERS_OF_TWO : undefined,
        ticks: { show: false }, stroke: () => color("muted"),
        grid: { stroke: () => color("grid"), width: 1 },
        values: (_, ticks) => ticks.map((tick) =>
          (tick ? terse(value(tick, this.input.track.unit ?? "")) : "")),
      }],
      series: [{}, { paths: () => null, points: { show: false } }],
      hooks: { draw: [(plot) => this.#paint(plot)] },
    };
  }

  draw() {
    const { track, range, height, top } = this.input;
    /** uPlot draws only the scales and the grid. @type {uPlot.AlignedData} */
    const data = [[range.from_s, range.to_s], [0, 0]];
    this.#top = top ?? scaleTop(track, range);
    const plot = (this.#plot ??= new uPlot(this.#options(), data, this.element));
    plot.batch(() => {
      if (plot.width !== this.width) plot.setSize({ width: this.width, height });
      plot.setData(data);
    });
  }

  /** @param {number} time */
  #pointAt(time) {
    const near = (this.input.track.points ?? []).filter(([begin, end]) =>
      time >= begin - 2 * this.secondsPerPixel && time <= end + 2 * this.secondsPerPixel);
    return near.sort((a, b) => b[4] - a[4]).at(0);
  }

  /** @param {number} time */
  #hitchAt(time) {
    const slack = PICK_PIXELS * this.secondsPerPixel;
    return this.input.hitches?.find((hitch) =>
      time >= hitch.begin_s - slack && time <= hitch.begin_s + hitch.duration_ms / 1000 + slack);
  }

  /** @param {number} time */
  describe(time) {
    const { name, unit = "", per_second } = this.input.track;
    const hitch = this.#hitchAt(time);
    const point = this.#pointAt(time);
    if (hitch) return [`Hitch: ${hitch.cause}`, hitch.description,
      hitch.frames > 0 && clickHint(hitch.frame)];
    if (!point) return [];
    const [min, mean, max] = point.slice(2, 5).map((n) => value(n, unit, per_second));
    const spread = point[2] !== point[4] && `${min} to ${max} here, ${mean} on average`;
    if (point.length === 5) return [`${name}: ${mean}`, spread];
    return [`Frame ${count(point[5])}: ${max}`, point[8] !== null &&
      `CPU ${ms(point[6])}, wait ${ms(point[7])}, swap ${ms(point[8])}`, spread,
    clickHint(point[5])];
  }

  /** @param {number} time */
  pick(time) {
    const hitch = this.#hitchAt(time);
    const frame = hitch?.frames ? hitch.frame : this.#pointAt(time)?.[5];
    if (frame === undefined || !canOpenFrame(frame)) return;
    this.input.onpick?.(frame);
    update({ frame });
  }

  destroy() {
    this.#plot?.destroy();
    super.destroy();
  }
}
