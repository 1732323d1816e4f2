// A value over time. Each point is drawn across the time that it covers, up to its maximum.

import uPlot from "uplot";
import { count, ms, value } from "../format.js";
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

/** The colour and height of each layer, back to front.
 * @param {PlotInput} input @returns {[string, (point: Point) => number, number][]} */
function layers(input) {
  const own = input.color ?? "accent";
  if (input.track.group !== "frames" || input.color) {
    return [[own, (point) => point[4], 0.3], [own, (point) => point[3], 0.6]];
  }
  /** @type {(parts: number) => (point: Point) => number} */
  const stacked = (parts) => (point) => point.slice(6, 6 + parts).reduce((a, b) => a + b, 0);
  return [["frame", (point) => point[4], 1], ["swap", stacked(3), 1], ["wait", stacked(2), 1],
    ["cpu", stacked(1), 1]];
}

/** @extends {TimeChart<PlotInput>} */
export class Plot extends TimeChart {
  /** @type {uPlot | undefined} */
  #plot;
  #top = 1;

  dependencies() {
    const { track, range, hitches, highlight, top } = this.input;
    return [track, range.from_s, range.to_s, hitches, highlight, top, state.frame, state.fullScale];
  }

  /** @param {uPlot} plot @param {number} layer */
  #bars(plot, layer) {
    const fill = new Path2D();
    const floor = plot.valToPos(0, "y", true);
    (this.input.track.points ?? []).forEach(([begin, end], i) => {
      const left = Math.round(Math.max(-9, plot.valToPos(begin, "x", true)));
      const right = Math.round(Math.min(plot.ctx.canvas.width + 9, plot.valToPos(end, "x", true)));
      const y = Math.max(-9, plot.valToPos(plot.data[layer][i] ?? 0, "y", true));
      const gap = this.input.track.stream && right - left > 5 ? 1 : 0;
      fill.rect(left, y, Math.max(1, right - left - gap), floor - y);
    });
    return { fill, stroke: null, clip: null };
  }

  /** @param {uPlot} plot */
  #markHitches(plot) {
    const { ctx, bbox } = plot;
    const size = 4 * devicePixelRatio;
    /** @type {number[]} */
    const labelled = [];
    for (const hitch of this.input.hitches ?? []) {
      const x = plot.valToPos(hitch.time_s - hitch.frame_ms / 2000, "x", true);
      if (x < bbox.left || x > bbox.left + bbox.width) continue;
      ctx.fillStyle = color("bad");
      ctx.fill(new Path2D(`M${x - size} 0h${2 * size}l${-size} ${1.6 * size}z`));
      if (this.input.height < 80 || labelled.some((other) => Math.abs(other - x) < 16 * size)) {
        continue;
      }
      labelled.push(x);
      ctx.textAlign = x > bbox.left + bbox.width - 14 * size ? "right" : "left";
      ctx.textBaseline = "top";
      ctx.font = CANVAS_FONT.replace("11", String(11 * devicePixelRatio));
      ctx.fillText(ms(hitch.frame_ms), x + (ctx.textAlign === "left" ? 1.5 : -1.5) * size, 0);
    }
  }

  /** @param {uPlot} plot */
  #decorate(plot) {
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
      padding: [7, 0, 1, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: {
        x: { time: false, range: () => [this.input.range.from_s, this.input.range.to_s] },
        y: { range: () => [lowest(), this.#top] },
      },
      axes: [{ show: false }, {
        size: GUTTER, gap: 4, space: height > 80 ? 26 : 16, font: CANVAS_FONT,
        ticks: { show: false }, stroke: () => color("muted"),
        grid: { stroke: () => color("grid"), width: 1 },
        values: (_, ticks) => ticks.map((tick) =>
          (tick ? value(tick, this.input.track.unit ?? "").replace(/\.0+(?!\d)/, "") : "")),
      }],
      series: [{}, ...layers(this.input).map(([name, , alpha]) => ({
        alpha, fill: () => color(name), points: { show: false },
        paths: /** @type {uPlot.Series.PathBuilder} */ ((plot, layer) => this.#bars(plot, layer)),
      }))],
      hooks: { draw: [(plot) => this.#decorate(plot)] },
    };
  }

  draw() {
    const { track, range, height, top } = this.input;
    const points = track.points ?? [];
    /** @type {uPlot.AlignedData} */
    const data = [points.map((point) => point[1]),
      ...layers(this.input).map(([, heightOf]) => points.map(heightOf))];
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
      time >= hitch.time_s - hitch.frame_ms / 1000 - slack && time <= hitch.time_s + slack);
  }

  /** @param {number} time */
  describe(time) {
    const { name, unit = "", per_second } = this.input.track;
    const hitch = this.#hitchAt(time);
    const point = this.#pointAt(time);
    if (hitch) return [`Hitch: ${hitch.cause}`, hitch.description, "Click for details"];
    if (!point) return [];
    const [min, mean, max] = point.slice(2, 5).map((n) => value(n, unit, per_second));
    const spread = point[2] !== point[4] && `${min} to ${max} here, ${mean} on average`;
    if (point.length === 5) return [`${name}: ${mean}`, spread];
    return [`Frame ${count(point[5])}: ${max}`, point[8] !== null &&
      `CPU ${ms(point[6])}, wait ${ms(point[7])}, swap ${ms(point[8])}`, spread];
  }

  /** @param {number} time */
  pick(time) {
    const frame = this.#hitchAt(time)?.frame ?? this.#pointAt(time)?.[5];
    if (frame === undefined) return;
    this.input.onpick?.(frame);
    update({ frame });
  }

  destroy() {
    this.#plot?.destroy();
    super.destroy();
  }
}
