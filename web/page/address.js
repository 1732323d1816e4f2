// The view is kept in the address, so that it can be copied, reloaded and gone back to.

import { currentStream, state, update } from "./state.js";

const DEFAULTS = { run: 0, window: 30, by: "function", slow: false, topDown: false };
export const GROUPINGS = ["function", "module", "thread", "task", "line"];

let written = "";

/** @param {URLSearchParams} query @param {string} name */
function numberIn(query, name) {
  const value = Number(query.get(name) || NaN);
  return Number.isFinite(value) ? value : null;
}

export function readAddress() {
  const [tab, rest] = location.hash.slice(1).split("?");
  const query = new URLSearchParams(rest);
  const [from_s, to_s] = [numberIn(query, "from"), numberIn(query, "to")];
  written = "";
  update({
    tab,
    zoom: from_s !== null && to_s !== null && from_s < to_s ? { from_s, to_s } : null,
    frame: numberIn(query, "frame"),
    stream: numberIn(query, "stream"),
    run: Number(query.get("run") === "1"),
    window: Math.max(0, numberIn(query, "window") ?? DEFAULTS.window),
    by: GROUPINGS.find((name) => name === query.get("by")) ?? DEFAULTS.by,
    slow: query.get("slow") === "true",
    topDown: query.get("topDown") === "true",
  });
}

/** After a paint. */
export function writeAddress() {
  const { zoom, frame } = state;
  const query = new URLSearchParams();
  const stream = zoom || frame !== null ? currentStream()?.id : state.stream;
  const numbers = { from: zoom?.from_s, to: zoom?.to_s, frame, stream };
  for (const [name, value] of Object.entries(numbers)) {
    if (value != null) query.set(name, String(Number(value.toFixed(9))));
  }
  for (const [name, usual] of Object.entries(DEFAULTS)) {
    const value = Reflect.get(state, name);
    if (value !== usual) query.set(name, String(value));
  }
  const hash = `#${state.tab}?${query}`.replace(/\?$/, "");
  try {
    const method = written && !state.amending ? "pushState" : "replaceState";
    if (hash !== written) history[method](null, "", hash);
    written = hash;
  } catch {
    // Browsers limit how often the address may change. The next paint tries again.
  }
  state.amending = false;
}
