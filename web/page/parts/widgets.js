// Small pieces that every view uses.

import { h } from "../dom.js";
import { label, percent, span } from "../format.js";
import { currentRun, state, update } from "../state.js";

/** @typedef {import("../dom.js").Content} Content */

/** @param {string} title @param {{ wide?: boolean, tools?: Content }} options
 * @param {Content[]} content */
export function card(title, { wide, tools }, ...content) {
  return h("section.card", { class: wide && "wide", "aria-label": title },
    h("header", null, h("h2", null, title), tools), content);
}

/** @param {string} title @param {Content[]} content */
export function empty(title, ...content) {
  return h("div.empty.wide", null, h("h2", null, title),
    content.map((line) => line && h("p", null, line)));
}

/** @param {string} text */
export function code(text) {
  return h("code", null, text);
}

/** @param {string} name @param {string} figure @param {string | false} [detail] */
export function tile(name, figure, detail) {
  return h("div.tile", { "aria-label": name }, h("span", null, name), h("strong", null, figure),
    h("small", null, detail));
}

/** @param {[string, Content][]} pairs */
export function facts(pairs) {
  return h("dl.facts", null,
    pairs.map(([name, text]) => [h("dt", null, name), h("dd", null, text)]));
}

/** @param {Record<string, string>} properties */
export function propertyList(properties) {
  return facts(Object.entries(properties).map(([key, text]) => [label(key), text]));
}

/** @param {number | null | undefined} share from 0 to 1 @param {string} [text] */
export function bar(share, text = percent(share == null ? null : share * 100)) {
  const width = `${Math.min(1, Math.max(0, share ?? 0)) * 100}%`;
  return h("span.bar", null, h("span.trough", null, h("i", { style: { width } })), text);
}

/** @param {string} name a colour variable @param {string} text */
export function swatch(name, text) {
  return h("span.swatch", null, h("i", { style: { background: `var(--${name})` } }), text);
}

/**
 * @param {string} name
 * @param {[string | number, string][]} options values and their labels
 * @param {string | number} value
 * @param {(value: string) => void} choose
 */
export function picker(name, options, value, choose, disabled = false) {
  const onchange = (/** @type {any} */ event) => choose(event.target.value);
  return h("select", { "aria-label": name, title: name, value: String(value), disabled, onchange },
    options.map(([each, text]) => h("option", { value: String(each) }, text)));
}

/** @param {string} text @param {boolean} checked @param {(checked: boolean) => void} set */
export function checkbox(text, checked, set, disabled = false) {
  const onchange = (/** @type {any} */ event) => set(event.target.checked);
  return h("label.check", null, h("input", { type: "checkbox", checked, disabled, onchange }),
    text);
}

export function filterBox() {
  return h("input", { id: "filter", type: "search", placeholder: "Filter  /",
    "aria-label": "Filter", value: state.filter,
    oninput: (/** @type {any} */ event) => update({ filter: event.target.value }) });
}

/** @param {(string | null | undefined)[]} texts */
export function passesFilter(...texts) {
  return texts.some((text) => text?.toLowerCase().includes(state.filter.toLowerCase()));
}

/** The run's notices on one topic, which say why something is missing. @param {string} topic */
export function notices(topic) {
  return currentRun().notices.filter((notice) => notice.topic === topic)
    .map((notice) => h("p.notice.wide", null, notice.text));
}

/** Says so when a saved page has no figures for exactly the zoom. @param {Span} [answer] */
export function coverage(answer) {
  const { zoom, snapshot } = state;
  if (!snapshot || !zoom || !answer) return null;
  if (answer.to_s - answer.from_s < 1.02 * (zoom.to_s - zoom.from_s)) return null;
  return h("p.notice.wide", null,
    `These tables cover ${span(answer)}, the closest range that this saved page holds.`);
}

/** @param {Stream} stream */
export function streamName({ info, pid, context, id }) {
  const siblings = currentRun().streams.filter((s) => s.pid === pid && s.context === context);
  const window =
    siblings.length > 1 ? `, window ${siblings.findIndex((s) => s.id === id) + 1}` : "";
  return `${info.command ?? "unnamed"}${pid ? ` (${pid})` : ""}, context ${context}${window}`;
}
