// What floats above the charts: the tooltip, and the cursor or the range being dragged out.

import { createDiv, h, patch } from "../dom.js";

const tooltip = createDiv("tooltip");
const band = createDiv("band");
document.body.append(tooltip, band);

export function hideOverlay() {
  tooltip.hidden = band.hidden = true;
}

hideOverlay();
addEventListener("scroll", hideOverlay, true);

/** @param {MouseEvent} event @param {(string | false)[]} lines the first is the title */
export function showTooltip(event, lines) {
  tooltip.hidden = !lines.length;
  patch(tooltip, lines.map((line) => line && h("div", null, line)));
  const x = Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20);
  const below = event.clientY + 18 + tooltip.offsetHeight < innerHeight;
  const y = below ? event.clientY + 18 : event.clientY - 10 - tooltip.offsetHeight;
  tooltip.style.translate = `${Math.max(0, x)}px ${y}px`;
}

/** Marks from one x to another, over all the charts that share an axis with this one.
 * @param {HTMLElement} element @param {number} x1 @param {number} x2 */
export function showBand(element, x1, x2) {
  const { top, bottom } = (element.closest(".tracks") ?? element).getBoundingClientRect();
  const visibleTop = Math.max(top, element.closest("main")?.getBoundingClientRect().top ?? top);
  band.hidden = false;
  Object.assign(band.style, { left: `${Math.min(x1, x2)}px`, width: `${Math.abs(x2 - x1)}px`,
    top: `${visibleTop}px`, height: `${bottom - visibleTop}px` });
}
