// Keeping the run: as a capture while there is a server, and as a page once there is none.

import { sayFailure } from "../data.js";
import { h } from "../dom.js";
import { request, routeUrl } from "../source.js";
import { state, update } from "../state.js";

let downloading = false;

/** @param {Blob} blob @param {string} download the file's name */
function save(blob, download) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/** A plain link would fail without a word. @param {string} name */
async function downloadCapture(name) {
  if (downloading) return;
  downloading = true;
  update();
  try {
    save(await (await request("capture", { run: state.run })).blob(), `${name}.gputop`);
  } catch (error) {
    sayFailure("The capture could not be downloaded", error);
  }
  downloading = false;
  update();
}

/** The same file that gputop report --html writes. @param {string} name */
function savePage(name) {
  const page = /** @type {HTMLElement} */ (document.documentElement.cloneNode(true));
  const snapshot = state.snapshot?.map((entry) => ({ ...entry, unpacked: undefined }));
  page.querySelector("#app")?.replaceChildren();
  const text = JSON.stringify(snapshot).replaceAll("<", "\\u003c");
  page.querySelector("#snapshot")?.replaceChildren(text);
  for (const floating of page.querySelectorAll(".tooltip, .band")) floating.remove();
  // eslint-disable-next-line no-restricted-properties -- only read
  save(new Blob(["<!doctype html>\n", page.outerHTML], { type: "text/html" }), `${name}.html`);
}

/** @param {string} name */
export function saveButton(name) {
  if (state.link === "ended" && state.snapshot) {
    return h("button", { id: "save-page", onclick: () => savePage(name) }, "Save this page");
  }
  return state.link === "connected" && h("a.button", { id: "download", download: `${name}.gputop`,
    href: routeUrl("capture", { run: state.run }),
    onclick: (/** @type {Event} */ event) => {
      event.preventDefault();
      downloadCapture(name);
    } }, downloading ? "Downloading…" : "Download capture");
}
