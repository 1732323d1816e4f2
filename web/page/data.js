// Views ask for data as they paint. They get the latest answer at once, and are painted again when
// a better one arrives.

import { askServer, askSnapshot, request, savedAnswers } from "./source.js";
import { currentStream, isFollowing, isLive, isReachable, say, state, update } from "./state.js";

/** @typedef {import("./source.js").Params} Params */
/**
 * @typedef {object} Slot
 * @property {any} [data]
 * @property {string} [error]
 * @property {string} [key] of the request that `data` or `error` answers
 * @property {{ route: string, params: Params }} [request]
 * @property {boolean} [stale] it is asked again, and shown until then
 * @property {number} askedAt
 * @property {number} tookMs
 * @property {boolean} [loading]
 */

// The server answers one request at a time, so tables wait until the graphs have stopped moving.
const SETTLE_MS = 120;
const UNREACHABLE = "gputop is no longer serving this run, so this cannot be shown.";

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
  Object.assign(slot, { loading: true, stale: false, askedAt: performance.now() });
  const { snapshot } = state;
  try {
    const data = await (snapshot ? askSnapshot(snapshot, route, params) : askServer(route, params));
    Object.assign(slot, { data, error: undefined, key, request: { route, params } });
  } catch (error) {
    // A TypeError is the network failing: ask again when it is back.
    if (!snapshot && (error instanceof TypeError || !isReachable())) {
      slot.stale = true;
      if (state.link === "connected" || state.link === "connecting") state.link = "lost";
    } else {
      Object.assign(slot, { error: /** @type {Error} */ (error).message, key, request: undefined });
      if (route !== "session") slot.data = undefined;
    }
  }
  slot.stale ||= snapshot !== state.snapshot;
  graphsLoading -= Number(moved);
  Object.assign(slot, { loading: false, tookMs: performance.now() - slot.askedAt });
  update();
}

/** @param {string} route */
function mayLoad(route) {
  if (state.snapshot) return true;
  if (!isReachable()) return false;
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
  const stale = slot.key !== key || slot.stale || (moving && due);
  slots.set(name, slot);
  const start = () => stale && !slot.loading && mayLoad(route) && load(slot, route, params, key);
  // Tables wait for the end of this paint, by when every graph in it has asked.
  if (route === "timeline") start();
  else queueMicrotask(start);
  // A graph is placed by its own times. A table for another range would pass for this one's.
  if (slot.key !== key && !isReachable()) {
    return { data: route === "timeline" ? slot.data : undefined, error: UNREACHABLE };
  }
  painting.behind ||= slot.key !== key || Boolean(slot.stale && isReachable());
  return { data: slot.data, error: slot.error };
}

/** @type {(...request: Parameters<typeof useSlot>) => any} */
export function use(name, route, params, refreshMs) {
  const { data, error } = useSlot(name, route, params, refreshMs);
  if (error) painting.errors.add(error);
  return data;
}

/** Asks for everything again, and shows the old answers until then. */
export function refresh() {
  for (const slot of slots.values()) slot.stale = true;
  update();
}

/** The answers about a zoom or a frame that are on the page, to outlive the server.
 * @returns {import("./source.js").Saved[]} */
export function answersShown() {
  return [...slots.values()].flatMap(({ request: asked, data }) => {
    if (!asked || (asked.params.from ?? asked.params.frame) === undefined) return [];
    const { from, to, ...match } = asked.params;
    return [{ route: asked.route, match, answer: data,
      range: from === undefined ? undefined : [Number(from), Number(to)] }];
  });
}

/** A saved page holds only some frames. @param {Known} frame */
export function canOpenFrame(frame, stream = currentStream()?.id) {
  if (frame === null || !state.snapshot) return frame !== null;
  return savedAnswers(state.snapshot, "frame", { run: state.run, stream, frame }).length > 0;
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

/** Says why a request of the user's failed. @param {string} what @param {unknown} error */
export function sayFailure(what, error) {
  say(`${what}: ${error instanceof TypeError ? "gputop did not answer"
    : /** @type {Error} */ (error).message}.`);
}

/** Sends a control to the server, and returns its answer if it worked.
 * @param {string} route @param {Params} params */
export async function control(route, params) {
  try {
    return await (await request(route, params, "POST")).json();
  } catch (error) {
    return sayFailure("That did not work", error);
  } finally {
    refresh();
  }
}
