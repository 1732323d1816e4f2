// Where answers come from: the server, or a snapshot (web/snapshot.h) that stands in for it.

/** @typedef {Record<string, string | number | undefined>} Params */
/**
 * @typedef {object} Saved
 * @property {string} route
 * @property {Params} match
 * @property {[number, number]} [range] absent for the whole run
 * @property {string} [data] packed
 * @property {any} [answer] instead, one that the page had when its server ended
 * @property {Promise<any>} [unpacked]
 */

// It stays in the address: a cookie would go to every other port of this host too.
export const token = new URLSearchParams(location.search).get("token") ?? undefined;

/** @param {string} route @param {Params} [params] */
export function routeUrl(route, params) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries({ ...params, token })) {
    if (value !== undefined) query.set(name, String(value));
  }
  return `api/${route}?${query}`;
}

/** @param {string} route @param {Params} params @param {string} [method] */
export async function request(route, params, method = "GET") {
  const response = await fetch(routeUrl(route, params), { method });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response;
}

/** @param {string} route @param {Params} params */
export async function askServer(route, params) {
  return (await request(route, params)).json();
}

/** @param {string} base64 */
function unpack(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length).map((_, i) => text.charCodeAt(i));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

/** @param {Saved} entry */
const length = ({ range }) => (range ? range[1] - range[0] : Infinity);

/** @param {Saved} entry @param {Params} params */
function covers({ range, match }, params) {
  if (Object.entries(match).some(([name, value]) => params[name] !== value)) return false;
  if (!range) return true;
  const slack = (range[1] - range[0]) / 100;
  return Number(params.from) >= range[0] - slack && Number(params.to) <= range[1] + slack;
}

/** @param {Saved[]} snapshot @param {string} route @param {Params} params */
export function savedAnswers(snapshot, route, params) {
  return snapshot.filter((entry) => entry.route === route && covers(entry, params));
}

/**
 * Answers with the shortest saved range that holds the one asked for.
 * @param {Saved[]} snapshot @param {string} route @param {Params} params
 */
export async function askSnapshot(snapshot, route, params) {
  const fitting = savedAnswers(snapshot, route, params);
  if (!fitting.length) {
    throw new Error("This saved page does not hold that. " +
      "Open the capture with gputop view --remote to see all of it.");
  }
  const best = fitting.reduce((a, b) => (length(b) < length(a) ? b : a));
  return best.answer ?? (best.unpacked ??= unpack(best.data ?? ""));
}

/** @returns {Saved[] | null} */
export function embeddedSnapshot() {
  return JSON.parse(document.getElementById("snapshot")?.textContent || "null");
}

/**
 * Follows the server's events, and reconnects. A hidden tab stays on to the end of its run, but
 * waits to be seen before it joins another: a browser allows only six connections to one server.
 * @param {{ tick(server: string): void, end(snapshot: Saved[] | null): void,
 *   lost(locked: boolean): void }} on
 */
export function listen(on) {
  /** @type {EventSource | undefined} */
  let events;
  const connect = () => {
    if (events && (document.hidden || events.readyState !== EventSource.CLOSED)) return;
    events = new EventSource(routeUrl("events", { page: 1 }));
    events.addEventListener("tick", (event) => on.tick(JSON.parse(event.data).server));
    events.addEventListener("end", (event) => on.end(JSON.parse(event.data)));
    events.onerror = async () => {
      // An EventSource does not tell its status. It closes by itself only if it got an answer.
      const refused = events?.readyState === EventSource.CLOSED;
      events?.close();
      const locked = refused &&
        (await fetch(routeUrl("session")).catch(() => null))?.status === 401;
      on.lost(locked);
      setTimeout(connect, locked ? 10000 : 1000);
    };
  };
  document.addEventListener("visibilitychange", connect);
  connect();
}
