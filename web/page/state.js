// What the user has chosen, and what the page knows of the server.

export const state = {
  /** @type {"connecting" | "connected" | "lost" | "ended" | "saved"} */
  link: "connecting",
  /** @type {import("./source.js").Saved[] | null} */
  snapshot: null,
  /** @type {Session | undefined} */
  session: undefined,
  tab: location.hash.slice(1),
  run: 0,
  /** @type {number | null} */
  stream: null,
  /** @type {Span | null} null: the whole run, or the latest of a live one */
  zoom: null,
  /** @type {(Span | null)[]} */
  undo: [],
  /** How many seconds of a live run to follow; 0 for all. */
  window: 30,
  /** @type {number | null} */
  frame: null,
  filter: "",
  fullScale: false,
  message: "",
};

let paint = () => {};
let pending = false;

/** @param {() => void} painter */
export function paintWith(painter) {
  paint = painter;
}

/** Applies changes, and repaints once for all that come together.
 * @param {Partial<typeof state>} [changes] */
export function update(changes) {
  Object.assign(state, changes);
  if (pending) return;
  pending = true;
  queueMicrotask(() => {
    pending = false;
    paint();
  });
}

/** Only once the session has arrived. */
export function currentSession() {
  return /** @type {Session} */ (state.session);
}

export function currentRun() {
  return currentSession().runs[state.run];
}

/** The chosen stream, or else the running one with the most frames. */
export function currentStream() {
  const { streams } = currentRun();
  /** @param {Stream} stream */
  const rank = (stream) => Number(stream.frames > 0) + Number(stream.frames > 0 && !stream.ended);
  return streams.find((stream) => stream.id === state.stream) ??
    [...streams].sort((a, b) => rank(b) - rank(a) || b.frames - a.frames).at(0);
}

export function isLive() {
  return Boolean(state.session?.live) && !state.snapshot;
}

export function isFollowing() {
  return isLive() && !state.zoom;
}

/** Can a control reach this stream? @param {Stream} stream */
export function isRunning(stream) {
  return isLive() && state.link === "connected" && !stream.ended;
}
