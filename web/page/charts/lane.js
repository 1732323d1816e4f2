// Named stretches of time, in rows: passes, GL calls, a thread's running time and its tasks.

import { count, ms, percent } from "../format.js";
import { CANVAS_FONT, color, tint } from "../theme.js";
import { zoomAround } from "../zoom.js";
import { GUTTER, TimeChart } from "./time-chart.js";

const ROW = 18;
const MARGIN = 3;
/** A name is cut short only if this many pixels of it show. */
const LEGIBLE = 70;
/** The server's own names, which it uses in a lane's first row. */
const FIXED = new Map([["Running", "running"], ["Preempted", "preempted"], ["Frame", "neutral"],
  ["Swap", "swap-soft"], ["GPU work", "gpu-soft"]]);

/** @param {Track} track */
export function laneHeight(track) {
  return (track.slices ?? []).reduce((rows, slice) => Math.max(rows, slice[2] + 1), 1) * ROW +
    2 * MARGIN;
}

/** @extends {TimeChart<{ track: Track, range: Span }>} */
export class Lane extends TimeChart {
  #canvas = this.element.appendChild(document.createElement("canvas"));

  dependencies() {
    return [this.input.track, this.input.range.from_s, this.input.range.to_s];
  }

  draw() {
    const { track, range } = this.input;
    const height = laneHeight(track);
    const canvas = Object.assign(this.#canvas,
      { width: this.width * devicePixelRatio, height: height * devicePixelRatio });
    Object.assign(canvas.style, { width: `${this.width}px`, height: `${height}px` });
    const ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    ctx.scale(devicePixelRatio, devicePixelRatio);
    ctx.font = CANVAS_FONT;
    ctx.textBaseline = "middle";
    for (const [begin, end, row, index, , busyMs] of track.slices ?? []) {
      if (end < range.from_s || begin > range.to_s) continue;
      const name = track.names?.[index] ?? "";
      const left = GUTTER + Math.max(0, begin - range.from_s) / this.secondsPerPixel;
      const right = GUTTER + (Math.min(end, range.to_s) - range.from_s) / this.secondsPerPixel;
      const top = MARGIN + row * ROW;
      const width = right - left > 6 ? right - left - 1 : Math.max(1, right - left);
      ctx.globalAlpha = 0.2 + 0.8 * Math.min(1, busyMs / 1000 / (end - begin) || 1);
      ctx.fillStyle = color((row === 0 && FIXED.get(name)) || tint(name));
      ctx.fillRect(left, top, width, ROW - 1);
      if (width < ROW || width < Math.min(ctx.measureText(name).width + 6, LEGIBLE)) continue;
      ctx.save();
      ctx.clip(new Path2D(`M${left} ${top}h${width - 3}v${ROW}H${left}z`));
      ctx.globalAlpha = 1;
      ctx.fillStyle = color("text");
      ctx.fillText(name, left + 4, top + ROW / 2);
      ctx.restore();
    }
  }

  /** @param {number} time @param {number} y */
  #sliceAt(time, y) {
    const slack = 2 * this.secondsPerPixel;
    return this.input.track.slices?.filter(([begin, end, row]) =>
      row === Math.floor((y - MARGIN) / ROW) && time >= begin - slack && time <= end + slack)
      .sort((a, b) => b[5] - a[5]).at(0);
  }

  /** @param {number} time @param {number} y */
  describe(time, y) {
    const slice = this.#sliceAt(time, y);
    if (!slice) return [];
    const [begin, end, row, index, merged, busyMs] = slice;
    const name = this.input.track.names?.[index] ?? "";
    if (this.input.track.tid !== undefined && row === 0) {
      return [name, `${ms(busyMs)}: ${percent(busyMs / 10 / (end - begin))} of this stretch`];
    }
    return merged > 1 ? [`${name} and ${count(merged - 1)} more`, `${ms(busyMs)} in all`]
      : [name, ms(busyMs)];
  }

  /** @param {number} time @param {number} y */
  pick(time, y) {
    const slice = this.#sliceAt(time, y);
    if (slice) zoomAround(slice[0], slice[1]);
  }
}
