// Starts the page, and lays out the views.

import { readAddress, writeAddress } from "./address.js";
import { drawCharts } from "./charts/chart.js";
import { answersShown, forget, painting, refresh, use } from "./data.js";
import { h, patch } from "./dom.js";
import { framePanel } from "./parts/frame-panel.js";
import { memoryNote, overview, rangeControls, runTitle, topBar } from "./parts/header.js";
import { helpDialog, listenToKeys, showHelp } from "./parts/keys.js";
import { empty } from "./parts/widgets.js";
import { embeddedSnapshot, listen } from "./source.js";
import { currentRun, paintWith, say, state, update } from "./state.js";
import { startTheme } from "./theme.js";
import { bottomUpView } from "./views/bottom-up.js";
import { compareView } from "./views/compare.js";
import { countersView } from "./views/counters.js";
import { devicesView } from "./views/devices.js";
import { experimentsView } from "./views/experiments.js";
import { flameView } from "./views/flame.js";
import { logView } from "./views/log.js";
import { memoryView } from "./views/memory.js";
import { shadersView } from "./views/shaders.js";
import { summaryView } from "./views/summary.js";
import { timelineView } from "./views/timeline.js";

const VIEWS = [
  { id: "summary", title: "Summary", paint: summaryView },
  { id: "timeline", title: "Timeline", paint: timelineView },
  { id: "bottom-up", title: "Bottom-up", paint: bottomUpView },
  { id: "flame", title: "Flame graph", paint: flameView },
  { id: "counters", title: "Counters", paint: countersView },
  { id: "devices", title: "Devices", paint: devicesView },
  { id: "log", title: "Log", paint: logView },
  { id: "experiments", title: "Experiments", paint: experimentsView },
  { id: "shaders", title: "Shaders", paint: shadersView },
  { id: "memory", title: "Memory", paint: memoryView },
  { id: "compare", title: "Compare", paint: compareView },
];

const LOCKED = "gputop has been restarted with a new token: open the address that it printed.";

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
let server = "";

function views() {
  return VIEWS.filter(({ id }) => id !== "compare" || state.session?.runs.length === 2);
}

function firstTab() {
  const { streams, properties, has_cpu } = currentRun();
  if (state.session?.runs.length === 2) return "compare";
  return streams.length || properties.command || has_cpu ? "summary" : "devices";
}

/** @param {number} index */
function openTab(index) {
  const view = views().at(index);
  if (view) update({ tab: view.id, filter: "" });
}

function tabs() {
  return h("nav", { "aria-label": "Views" }, views().map(({ id, title }, index) =>
    h("button", { id: `tab-${id}`, title: index < 9 && `Key ${index + 1}`,
      "aria-current": id === state.tab,
      onclick: () => openTab(index) }, title)));
}

function showNewRun() {
  forget();
  update({ snapshot: null, superseded: false, link: "connected", run: 0, stream: null, zoom: null,
    undo: [], frame: null });
}

function newRunNote() {
  return state.superseded && h("p.notice", { id: "new-run" },
    "A new run has started. This page still shows the one that ended. ",
    h("a", { href: location.pathname + location.search, target: "_blank" }, "Open the new one"),
    ", or ", h("button.link", { onclick: showNewRun }, "drop this one for it"), ".");
}

function layout() {
  const view = views().find(({ id }) => id === state.tab) ??
    /** @type {typeof VIEWS[0]} */ (VIEWS.find(({ id }) => id === firstTab()));
  state.tab = view.id;
  document.title = `${runTitle()} – gputop`;
  // The view asks for its data first, and so gets it first.
  const content = view.paint();
  const strip = overview();
  const panel = framePanel();
  const problems = [state.link === "locked" && LOCKED, ...painting.errors].filter(Boolean);
  return [
    topBar(showHelp),
    h("div.tabs", null, tabs(), rangeControls()),
    h("div", null, strip),
    h("div.body", null,
      h("main", { id: view.id + "-view", tabindex: -1 },
        h("div.notes", null, newRunNote(), memoryNote(),
          problems.map((text) => h("p.notice.bad", { role: "alert" }, text))),
        content),
      panel),
    h("p.toast", { id: "message", role: "status", hidden: !state.message }, state.message),
    helpDialog(),
  ];
}

function paint() {
  painting.behind = false;
  painting.errors.clear();
  state.session = use("session", "session", {});
  if (state.session && state.run >= state.session.runs.length) state.run = 0;
  patch(app, state.session ? layout() : empty("Connecting to gputop…", ...painting.errors));
  app.setAttribute("aria-busy", String(painting.behind));
  drawCharts();
  if (state.session) writeAddress();
}

/** @param {string} id */
function onTick(id) {
  const isNew = server && id !== server;
  server = id;
  if (state.snapshot) {
    if (isNew) update({ superseded: true });
    return;
  }
  if (isNew) showNewRun();
  state.link = "connected";
  if (!document.hidden) update();
}

/** @param {import("./source.js").Saved[] | null} snapshot */
function onEnd(snapshot) {
  if (state.snapshot) return update({ superseded: false });
  update({ link: "ended", snapshot: snapshot && [...answersShown(), ...snapshot] });
  if (snapshot) refresh();
}

/** @param {boolean} locked */
function onLost(locked) {
  if (locked && state.snapshot) say(LOCKED);
  else if (locked) update({ link: "locked" });
  else if (state.link !== "ended") update({ link: "lost" });
}

paintWith(paint);
startTheme();
listenToKeys(openTab, (step) =>
  openTab((views().findIndex(({ id }) => id === state.tab) + step) % views().length));
addEventListener("resize", () => update());
addEventListener("popstate", readAddress);
readAddress();
state.snapshot = embeddedSnapshot();
if (state.snapshot) state.link = "saved";
else listen({ tick: onTick, end: onEnd, lost: onLost });
