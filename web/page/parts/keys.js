// The keyboard, and the help that lists it.

import { useStreamSummary } from "../data.js";
import { h } from "../dom.js";
import { isLive, state, update } from "../state.js";
import { toggleTheme } from "../theme.js";
import { timeDraws } from "../views/shaders.js";
import { nudge, resetZoom, togglePause, undoZoom } from "../zoom.js";
import { stepFrame } from "./frame-panel.js";
import { canOpenHitch, shownHitches } from "./frames.js";
import { mark } from "./header.js";
import { facts } from "./widgets.js";

/** Goes through the hitches, worst first. @param {number} step */
function stepHitch(step) {
  const summary = useStreamSummary();
  const hitches = summary ? shownHitches(summary).filter(canOpenHitch) : [];
  const at = hitches.findIndex((hitch) => hitch.frame === state.frame);
  update({ frame: hitches.at(at < 0 ? 0 : (at + step) % hitches.length)?.frame ?? null });
}

export function showHelp() {
  document.querySelector("dialog")?.showModal();
}

/** @type {[string[], string, (index: number) => void][]} the action learns which key it was */
const BINDINGS = [
  [["w", "+", "="], "Zoom in", () => nudge(0.6, 0)],
  [["s", "-"], "Zoom out", () => nudge(1 / 0.6, 0)],
  [["a", "d"], "Pan left, right", (right) => nudge(1, right ? 0.2 : -0.2)],
  [["u"], "Undo the zoom", undoZoom],
  [["r", "0"], "Reset the zoom", resetZoom],
  [["p"], "Pause or resume a live run", () => isLive() && togglePause()],
  [["n", "N"], "Next, previous hitch", (back) => stepHitch(back ? -1 : 1)],
  [[",", "."], "Previous, next frame", (next) => stepFrame(next ? 1 : -1)],
  [["g"], "Go to a frame by its number", () => document.getElementById("go-to-frame")?.focus()],
  [["m"], "Mark this moment of a live run", mark],
  [["D"], "Time every draw of the next frame", timeDraws],
  [["z"], "Zoom to the chosen frame", () => document.getElementById("zoom-to-frame")?.click()],
  [["Escape"], "Close the frame", () => update({ frame: null })],
  [["/"], "Filter", () => document.getElementById("filter")?.focus()],
  [["t"], "Light or dark", toggleTheme],
  [["?"], "This help", showHelp],
];

/** With nothing in focus, the arrows go to a tree or the flame graph, and else scroll the view.
 * @param {KeyboardEvent} event */
function enterView(event) {
  const walkable = event.key.startsWith("Arrow") &&
    document.querySelector("#flame-graph, #tree tbody tr");
  const target = walkable || document.querySelector("main");
  if (target instanceof HTMLElement) target.focus();
  if (walkable) event.preventDefault();
}

/** @param {(index: number) => void} openTab @param {(step: number) => void} stepTab */
export function listenToKeys(openTab, stepTab) {
  addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    const typing = target.matches("input:not([type=checkbox]), select, dialog, dialog *");
    if (event.key === "Escape") target.blur();
    if (typing || !state.session || event.ctrlKey || event.metaKey || event.altKey) return;
    if (/^(Arrow|Page|Home|End)/.test(event.key) && target.matches("body, main, nav *")) {
      enterView(event);
    }
    const binding = BINDINGS.find(([keys]) => keys.includes(event.key));
    if (/^[1-9]$/.test(event.key)) openTab(Number(event.key) - 1);
    else if (event.key === "[" || event.key === "]") stepTab(event.key === "]" ? 1 : -1);
    else if (binding) binding[2](binding[0].indexOf(event.key));
    else return;
    event.preventDefault();
  });
}

export function helpDialog() {
  return h("dialog", { "aria-label": "Help" },
    h("h2", null, "On any graph"),
    facts([["Drag", "Zoom; every table follows"], ["Click", "Explain a frame, or zoom to a slice"],
      ["Ctrl + wheel", "Zoom at the pointer"], ["Shift + wheel", "Pan"]]),
    h("h2", null, "Keys"),
    facts([["1 to 9", "Open a view"], ["[  ]", "The view before, the next"],
      ["Arrows", "Scroll, or walk a tree or the flame graph"], ...BINDINGS.map(([keys, text]) =>
      /** @type {[string, string]} */ ([keys.join("  "), text]))]),
    h("form", { method: "dialog" }, h("button", null, "Close")));
}
