// Starts the page, and lays out the views.

import { drawCharts } from "./charts/chart.js";
import { forget, painting, refresh, use } from "./data.js";
import { h, patch } from "./dom.js";
import { framePanel } from "./parts/frame-panel.js";
import { memoryNote, overview, rangeControls, runTitle, topBar } from "./parts/header.js";
import { helpDialog, listenToKeys, showHelp } from "./parts/keys.js";
import { empty } from "./parts/widgets.js";
import { embeddedSnapshot, listen, token } from "./source.js";
import { currentRun, paintWith, state, update } from "./state.js";
import { startTheme } from "./theme.js";
import { bottomUpView } from "./views/bottom-up.js";
import { compareView } from "./views/compare.js";
import { countersView } from "./views/counters.js";
import { devicesView } from "./views/devices.js";
import { experimentsView } from "./views/experiments.js";
import { flameView } from "./views/flame.js";
import { logView } from "./views/log.js";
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
  { id: "compare", title: "Compare", paint: compareView },
];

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
    h("button", { id: `tab-${id}`, title: `Key ${index + 1}`, "aria-current": id === state.tab,
      onclick: () => openTab(index) }, title)));
}

function layout() {
  const view = views().find(({ id }) => id === state.tab) ??
    /** @type {typeof VIEWS[0]} */ (VIEWS.find(({ id }) => id === firstTab()));
  state.tab = view.id;
  if (location.hash !== `#${view.id}`) history.replaceState(null, "", `#${view.id}`);
  document.title = `${runTitle()} – gputop`;
  // The view asks for its data first, and so gets it first.
  const content = view.paint();
  const strip = overview();
  const locked = state.link === "lost" && token &&
    "If gputop has been restarted, it has a new token: open the address that it printed.";
  const problems = [state.message, locked, ...painting.errors].filter(Boolean);
  return [
    topBar(showHelp),
    h("div.tabs", null, tabs(), rangeControls()),
    h("div", null, strip),
    h("div.body", null,
      h("main", { id: view.id + "-view", tabindex: -1 },
        h("div.notes", null, memoryNote(),
          problems.map((text) => h("p.notice.bad", { role: "alert" }, text))),
        content),
      framePanel()),
    helpDialog(),
  ];
}

function paint() {
  painting.behind = false;
  painting.errors.clear();
  state.session = use("session", "session", {});
  patch(app, state.session ? layout() : empty("Connecting to gputop…", ...painting.errors));
  app.setAttribute("aria-busy", String(painting.behind));
  drawCharts();
}

/** @param {string} id */
function onTick(id) {
  if (server && id !== server) {
    forget();
    update({ snapshot: null, run: 0, stream: null, zoom: null, undo: [], frame: null,
      message: "" });
  }
  server = id;
  state.link = "connected";
  if (!document.hidden) update();
}

/** @param {import("./source.js").Saved[] | null} snapshot */
function onEnd(snapshot) {
  update({ link: "ended", snapshot });
  if (snapshot) refresh();
}

function onLost() {
  if (state.link !== "ended") update({ link: "lost" });
}

paintWith(paint);
startTheme();
listenToKeys(openTab);
addEventListener("resize", () => update());
addEventListener("hashchange", () => update({ tab: location.hash.slice(1) }));
state.snapshot = embeddedSnapshot();
if (state.snapshot) state.link = "saved";
else listen({ tick: onTick, end: onEnd, lost: onLost });
