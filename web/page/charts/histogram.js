// Bars over labelled bins, for one run or two.

import uPlot from "uplot";
import { percent } from "../format.js";
import { CANVAS_FONT, color } from "../theme.js";
import { Chart } from "./chart.js";
import { hideOverlay, showTooltip } from "./overlay.js";

/**
 * @typedef {object} HistogramInput
 * @property {string[]} ticks one for each bin
 * @property {string[]} titles
 * @property {{ color: string, amounts: number[], describe(amount: number): string }[]} series
 * @property {boolean} [edges] a tick names its bin's left edge
 */

const HEIGHT = 190;

/** @param {number[]} amounts */
function shares(amounts) {
  const total = amounts.reduce((a, b) => a + b, 0);
  return amounts.map((amount) => (100 * amount) / (total || 1));
}

/** @extends {Chart<HistogramInput>} */
export class Histogram extends Chart {
  /** @type {uPlot | undefined} */
  #plot;

  dependencies() {
    return [JSON.stringify(this.input)];
  }

  /** A bin with anything in it is never too low to see: the rare frames are the point.
   * @param {uPlot} plot @param {number} series */
  #bars(plot, series) {
    const fill = new Path2D();
    const floor = plot.valToPos(0, "y", true);
    const pitch = plot.bbox.width / this.input.ticks.length;
    const width = Math.max(1, (pitch * 0.86) / this.input.series.length);
    [...plot.data[series]].forEach((share, bin) => {
      const height = share ? Math.max(2, floor - plot.valToPos(share, "y", true)) : 0;
      fill.rect(plot.bbox.left + (bin + 0.07) * pitch + (series - 1) * width, floor - height,
        width, height);
    });
    return { fill, stroke: null, clip: null };
  }

  /** @param {uPlot.AlignedData} data */
  #create(data) {
    const axis = { font: CANVAS_FONT, stroke: () => color("muted"), ticks: { show: false } };
    const plot = new uPlot({
      width: this.width,
      height: HEIGHT,
      padding: [8, 22, 0, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: {
        x: { time: false, range: () => {
          const start = this.input.edges ? 0 : -0.5;
          return [start, start + this.input.ticks.length];
        } },
        y: { range: (_plot, _min, max) => [0, max || 1] },
      },
      axes: [
        { ...axis, size: 24, space: 60, incrs: [1, 2, 4, 8, 16, 32, 64], grid: { show: false },
          values: (_, bins) => bins.map((bin) => this.input.ticks[bin] ?? "") },
        { ...axis, size: 44, grid: { stroke: () => color("grid"), width: 1 },
          values: (_, ticks) => ticks.map((tick) => `${tick}%`) },
      ],
      series: [{}, ...this.input.series.map((series) => ({
        width: 0, fill: () => color(series.color), points: { show: false },
        paths: /** @type {uPlot.Series.PathBuilder} */ ((each, index) => this.#bars(each, index)),
      }))],
    }, data, this.element);
    plot.over.onmouseleave = hideOverlay;
    plot.over.onmousemove = (event) => {
      const { titles, series } = this.input;
      const bin = Math.floor((event.offsetX / plot.over.clientWidth) * titles.length);
      showTooltip(event, titles[bin] ? [titles[bin], ...series.map(({ amounts, describe }) =>
        `${describe(amounts[bin])} (${percent(shares(amounts)[bin])})`)] : []);
    };
    return plot;
  }

  draw() {
    const { ticks, series } = this.input;
    /** @type {uPlot.AlignedData} */
    const data = [ticks.map((_, bin) => bin), ...series.map(({ amounts }) => shares(amounts))];
    const plot = (this.#plot ??= this.#create(data));
    plot.batch(() => {
      plot.setSize({ width: this.width, height: HEIGHT });
      plot.setData(data);
    });
  }

  destroy() {
    this.#plot?.destroy();
    super.destroy();
  }
}
