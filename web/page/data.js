// Views ask for data as they paint. They get the latest answer at once, and are painted again when
// a better one arrives.

import { askServer, askSnapshot } from "./source.js";
import { currentStream, isFollowing, isLive, state, update } from "./state.js";

/** @typedef {import("./source.js").Params} Params */
/**
 * @typedef {object} Slot
 * @property {any} [data]
 * @property {string} [error]
 * @property {string} [key] of the request that `data` or `error` answers
 * @property {number} askedAt
 * @property {number} tookMs
 * @property {boolean} [loading]
 */

// The server answers one request at a time, so tables wait until the graphs have stopped moving.
const SETTLE_MS = 120;
/** A key that no request has. */
const STALE = "stale";

/** @type {Map<string, Slot>} */
const slots = new Map();
let graphsLoading = 0;
let graphsMovedAt = -Infinity;
let settling = 0;

/** What the paint in progress has met. */
export const painting = { behind: false, errors: new Set() };

/** @param {Slot} slot @param {string} route @param {Params} params @param {string} key */
async function load(slot, route, params, key) {
  const moved = route === "timeline" && slot.key !== key;
  graphsLoading += Number(moved);
  if (moved && slot.key) graphsMovedAt = performance.now();
  Object.assign(slot, { loading: true, askedAt: performance.now() });
  const { snapshot } = state;
  try {
    slot.data = await (snapshot ? askSnapshot(snapshot, route, params) : askServer(route, params));
    slot.error = undefined;
  } catch (error) {
    // A TypeError is the network failing: ask again when it is back.
    if (error instanceof TypeError && !snapshot) {
      key = STALE;
      if (state.link !== "ended") state.link = "lost";
    } else {
      slot.error = /** @type {Error} */ (error).message;
    }
  }
  if (snapshot !== state.snapshot) key = STALE;
  graphsLoading -= Number(moved);
  Object.assign(slot, { loading: false, key, tookMs: performance.now() - slot.askedAt });
  update();
}

/** @param {string} route */
function mayLoad(route) {
  if (state.snapshot) return true;
  if (state.link === "lost" || state.link === "ended") return false;
  if (route === "timeline" || route === "session") return true;
  const wait = graphsMovedAt + SETTLE_MS - performance.now();
  clearTimeout(settling);
  if (wait > 0) settling = setTimeout(() => update(), wait + 1);
  return wait <= 0 && graphsLoading === 0;
}

/**
 * @param {string} name requests with one name replace each other
 * @param {string} route
 * @param {Params} params
 * @param {number} [refreshMs] how often to ask again while following a live run
 */
export function useSlot(name, route, params, refreshMs = 950) {
  const slot = slots.get(name) ?? { askedAt: 0, tookMs: 0 };
  const key = JSON.stringify(params);
  const moving = route === "session" ? isLive() : isFollowing();
  // On a busy machine it asks less often: the page may share its CPUs with the program.
  const due = performance.now() - slot.askedAt > Math.max(refreshMs, 4 * slot.tookMs);
  const stale = slot.key !== key || (moving && due);
  slots.set(name, slot);
  const start = () => stale && !slot.loading && mayLoad(route) && load(slot, route, params, key);
  // Tables wait for the end of this paint, by when every graph in it has asked.
  if (route === "timeline") start();
  else queueMicrotask(start);
  if (slot.key !== key) painting.behind = true;
  return { data: slot.data, error: slot.error, current: slot.key === key };
}

/** @type {(...request: Parameters<typeof useSlot>) => any} */
export function use(name, route, params, refreshMs) {
  const { data, error } = useSlot(name, route, params, refreshMs);
  if (error) painting.errors.add(error);
  return data;
}

/** Asks for everything again, and shows the old answers until then. */
export function refresh() {
  for (const slot of slots.values()) slot.key &&= STALE;
  update();
}

/** Drops every answer: they were about another run. */
export function forget() {
  slots.clear();
}

/** @returns {Params} */
export function rangeParams(run = state.run) {
  if (state.zoom) return { run, from: state.zoom.from_s, to: state.zoom.to_s };
  return { run, last: isLive() && state.window ? state.window : undefined };
}

/** @returns {Summary | undefined} */
export function useSummary(run = state.run) {
  return use(`summary ${run}`, "summary", rangeParams(run));
}

/** The summary of the current stream. */
export function useStreamSummary() {
  return useSummary()?.contexts.find((context) => context.stream === currentStream()?.id);
}

/**
 * @param {string} name
 * @param {string[]} groups
 * @param {{ range?: Params, stream?: number, counter?: string, refreshMs?: number }} [options]
 * @returns {Timeline | undefined}
 */
export function useTimeline(name, groups, options = {}) {
  const { range = rangeParams(), stream = currentStream()?.id, refreshMs = 150 } = options;
  const width = Math.min(4000, Math.ceil(Math.max(innerWidth - 240, 200) / 200) * 200);
  /** @type {Timeline | undefined} */
  const timeline = use(`${name} ${range.run} ${stream}`, "timeline",
    { ...range, stream, width, tracks: groups.join(), counter: options.counter }, refreshMs);
  // A snapshot has every group and stream in one answer.
  return timeline && { ...timeline, tracks: timeline.tracks.filter((track) =>
    groups.includes(track.group) && (track.stream ?? stream) === stream) };
}

/** Sends a control to the server. @param {string} route @param {Params} params */
export async function control(route, params) {
  try {
    await askServer(route, params, "POST");
    state.message = "";
  } catch (error) {
    state.message = /** @type {Error} */ (error).message;
  }
  const session = slots.get("session");
  if (session) session.key = STALE;
  update();
}
