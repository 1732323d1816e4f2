// What the user has chosen, and what the page knows of the server.

const MESSAGE_MS = 6000;

export const state = {
  /** @type {"connecting" | "connected" | "lost" | "locked" | "ended" | "saved"} */
  link: "connecting",
  /** @type {import("./source.js").Saved[] | null} */
  snapshot: null,
  /** @type {Session | undefined} */
  session: undefined,
  /** Another run is being served, while this page holds the end of its own. */
  superseded: false,
  tab: "",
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
  /** How CPU samples are shown. */
  by: "function",
  slow: false,
  topDown: false,
  /** The next change of address replaces the last one in the history. */
  amending: false,
  filter: "",
  fullScale: false,
  message: "",
};

let paint = () => {};
let pending = false;
let messageTimer = 0;
/** The stream that the page chose, while the user has chosen none. @type {number | undefined} */
let followed;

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

/** Shows a message for a few seconds. @param {string} message */
export function say(message) {
  clearTimeout(messageTimer);
  messageTimer = setTimeout(() => update({ message: "" }), MESSAGE_MS);
  update({ message });
}

/** Only once the session has arrived. */
export function currentSession() {
  return /** @type {Session} */ (state.session);
}

export function currentRun() {
  return currentSession().runs[state.run];
}

/** @param {Stream} stream */
export function hasExperiment(stream) {
  return isRunning(stream) && Object.values(stream.experiments).some(Boolean);
}

/** The chosen stream. Else the page picks the busiest, and stays for as long as that is in use. */
export function currentStream() {
  const { streams } = currentRun();
  const chosen = streams.find((stream) => stream.id === state.stream);
  if (chosen) return chosen;
  const draws = (/** @type {Stream} */ { frames, ended, silent_s }) =>
    frames > 0 && !ended && !silent_s;
  const last = streams.find((stream) => stream.id === followed);
  const inUse = last && isLive() &&
    (draws(last) || hasExperiment(last) || state.zoom || state.frame !== null);
  const stream = inUse ? last : [...streams]
    .sort((a, b) => Number(draws(b)) - Number(draws(a)) || b.frames - a.frames).at(0);
  followed = stream?.id;
  return stream;
}

/** Can a request get an answer? */
export function isReachable() {
  return Boolean(state.snapshot) || state.link === "connected" || state.link === "connecting";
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
