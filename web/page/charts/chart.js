// Charts own their canvases, so they last from one paint to the next.

import { createDiv } from "../dom.js";

/** @template Input */
export class Chart {
  element = createDiv("chart");
  /** @type {Input} */
  input;
  width = 0;
  #drawn = /** @type {unknown[]} */ ([]);
  #observer = new ResizeObserver(() => this.refresh());

  /** @param {Input} input */
  constructor(input) {
    this.input = input;
    this.#observer.observe(this.element);
  }

  /** Draws it, if anything that it shows has changed. */
  refresh() {
    this.width = this.element.clientWidth;
    const now = [this.width, document.documentElement.dataset.theme, ...this.dependencies()];
    if (!this.width || now.every((item, i) => item === this.#drawn[i])) return;
    this.#drawn = now;
    this.draw();
  }

  /** @returns {unknown[]} */
  dependencies() {
    return [this.input];
  }

  draw() {}

  destroy() {
    this.#observer.disconnect();
  }
}

/** @type {Map<string, Chart<any>>} */
const charts = new Map();

/**
 * Returns the element of the chart with this key, which is made if it is new.
 * @template Input
 * @param {string} key @param {new (input: Input) => Chart<Input>} Kind @param {Input} input
 */
export function chart(key, Kind, input) {
  const found = charts.get(key) ?? new Kind(input);
  found.input = input;
  charts.set(key, found);
  return found.element;
}

/** After a paint: draws the charts that are on the page, and drops the others. */
export function drawCharts() {
  for (const [key, each] of charts) {
    if (each.element.isConnected) {
      each.refresh();
    } else {
      each.destroy();
      charts.delete(key);
    }
  }
}
