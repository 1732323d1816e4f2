// The one range of time that every graph shows and every table covers.

import { currentRun, isFollowing, state, update } from "./state.js";

const SHORTEST_S = 1e-6;
const GESTURE_MS = 600;
const MAX_UNDO = 100;

let nudgedAt = -Infinity;

/** @returns {Span} */
export function wholeRange() {
  const runs = state.tab === "compare" ? state.session?.runs ?? [] : [currentRun()];
  return { from_s: Math.min(...runs.map((run) => run.from_s)),
    to_s: Math.max(...runs.map((run) => run.to_s)) };
}

/** @param {Span} [latest] an answer that is newer than the session @returns {Span} */
export function shownRange(latest) {
  if (state.zoom) return state.zoom;
  const whole = wholeRange();
  if (!isFollowing()) return whole;
  const to_s = latest?.to_s ?? whole.to_s;
  return { from_s: Math.max(whole.from_s, to_s - (state.window || Infinity)), to_s };
}

/** @param {Span | null} zoom */
function push(zoom) {
  update({ undo: [...state.undo, state.zoom].slice(-MAX_UNDO), zoom });
}

/** @param {number} from_s @param {number} to_s */
export function zoomTo(from_s, to_s) {
  nudgedAt = -Infinity;
  push({ from_s, to_s: Math.max(to_s, from_s + SHORTEST_S) });
}

/** Shows a stretch with as much again on each side. @param {number} begin @param {number} end */
export function zoomAround(begin, end) {
  zoomTo(2 * begin - end, 2 * end - begin);
}

/**
 * One step of the wheel or a key. A burst of them is undone as one.
 * @param {number} scale of the length @param {number} shift in lengths
 * @param {number} [anchor] the point that stays in place, from 0 to 1
 */
export function nudge(scale, shift, anchor = 0.5) {
  const old = shownRange();
  const whole = wholeRange();
  const oldLength = old.to_s - old.from_s;
  const length = Math.max(SHORTEST_S, oldLength * scale);
  const wanted = old.from_s + (oldLength - length) * anchor + shift * length;
  const from_s = Math.max(whole.from_s, Math.min(wanted, whole.to_s - length));
  const zoom = { from_s, to_s: from_s + length };
  if (length >= whole.to_s - whole.from_s) return resetZoom();
  if (performance.now() - nudgedAt < GESTURE_MS) update({ zoom, amending: true });
  else push(zoom);
  nudgedAt = performance.now();
}

export function undoZoom() {
  nudgedAt = -Infinity;
  if (state.undo.length) update({ zoom: state.undo.pop() });
}

export function resetZoom() {
  nudgedAt = -Infinity;
  if (state.zoom) push(null);
}

/** Pausing is a zoom to what is on the screen. */
export function togglePause() {
  const { from_s, to_s } = shownRange();
  if (isFollowing()) zoomTo(from_s, to_s);
  else resetZoom();
}
