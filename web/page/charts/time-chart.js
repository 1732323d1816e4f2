// What all charts over time share: drag to zoom, the wheel, hovering and clicking.

import { moment, seconds } from "../format.js";
import { nudge, zoomTo } from "../zoom.js";
import { Chart } from "./chart.js";
import { hideOverlay, showBand, showTooltip } from "./overlay.js";

/** The room for a y axis, which every chart leaves so that they line up. As --gutter. */
export const GUTTER = 62;
const DRAG_PIXELS = 4;

/** @template {{ range: Span }} Input @extends {Chart<Input>} */
export class TimeChart extends Chart {
  /** @type {{ x: number, time: number } | null} */
  #press = null;

  /** @param {Input} input */
  constructor(input) {
    super(input);
    const { element } = this;
    element.classList.add("time-chart");
    element.onpointerdown = (event) => {
      if (event.button !== 0) return;
      element.setPointerCapture(event.pointerId);
      this.#press = { x: event.clientX, time: this.#timeAt(event) };
    };
    element.onpointermove = (event) => this.#move(event);
    element.onpointerup = (event) => this.#release(event);
    element.onpointercancel = element.onpointerleave = () => {
      this.#press = null;
      hideOverlay();
    };
    element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  get secondsPerPixel() {
    return (this.input.range.to_s - this.input.range.from_s) / (this.width - GUTTER);
  }

  /** @param {MouseEvent} event */
  #shareAt(event) {
    const x = event.clientX - this.element.getBoundingClientRect().left - GUTTER;
    return Math.min(1, Math.max(0, x / (this.width - GUTTER)));
  }

  /** @param {MouseEvent} event */
  #timeAt(event) {
    const { from_s, to_s } = this.input.range;
    return from_s + this.#shareAt(event) * (to_s - from_s);
  }

  /** @param {MouseEvent} event */
  #yAt(event) {
    return event.clientY - this.element.getBoundingClientRect().top;
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const time = this.#timeAt(event);
    const press = this.#press;
    showBand(this.element, press?.x ?? event.clientX, event.clientX);
    if (press) showTooltip(event, [seconds(Math.abs(time - press.time))]);
    else showTooltip(event, [...this.describe(time, this.#yAt(event)),
      `at ${moment(time, this.secondsPerPixel)}`]);
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const time = this.#timeAt(event);
    const press = this.#press;
    this.#press = null;
    hideOverlay();
    if (!press) return;
    if (Math.abs(event.clientX - press.x) < DRAG_PIXELS) this.pick(time, this.#yAt(event));
    else if (time !== press.time) zoomTo(Math.min(time, press.time), Math.max(time, press.time));
  }

  /** The plain wheel still scrolls the page. @param {WheelEvent} event */
  #wheel(event) {
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (!event.ctrlKey && !event.metaKey && !sideways) return;
    event.preventDefault();
    if (sideways) nudge(1, (event.deltaX || event.deltaY) / this.width);
    else nudge(Math.exp(event.deltaY / 300), 0, this.#shareAt(event));
  }

  /** The tooltip's lines. @type {(time: number, y: number) => (string | false)[]} */
  describe() {
    return [];
  }

  /** A click. @type {(time: number, y: number) => void} */
  pick() {}
}
