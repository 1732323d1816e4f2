// Where CPU time went, as boxes: each function is as wide as its time, above those that it calls.

import { hideOverlay, showTooltip } from "../charts/overlay.js";
import { h } from "../dom.js";
import { percent, seconds } from "../format.js";
import { noSamples, treeTools, useTree } from "../parts/hotspots.js";
import { card, coverage, notices, passesFilter, swatch } from "../parts/widgets.js";
import { currentRun, state, update } from "../state.js";
import { tint } from "../theme.js";

/** @typedef {TreeNode & { start_s: number, parent?: Box, children: Box[] }} Box */

const ROW = 20;
const MAX_LEGEND = 8;
let focusKey = "";

/** @param {Tree} tree @returns {Box[]} the root, then its descendants */
function boxesOf({ nodes, total_s }) {
  /** @type {Box[]} */
  const path = [{ name: "All", module: null, key: "", depth: 0, end: 0, total_s: total_s ?? 0,
    self_s: 0, start_s: 0, children: [] }];
  return [path[0], ...nodes.map((node) => {
    const parent = path[node.depth];
    const before = parent.children.at(-1);
    const start_s = before ? before.start_s + before.total_s : parent.start_s;
    const box = { ...node, depth: node.depth + 1, start_s, parent, children: [] };
    parent.children.push(box);
    return (path[box.depth] = box);
  })];
}

/** @param {Box | undefined} box */
function focusOn(box) {
  focusKey = box?.key ?? focusKey;
  update();
}

/** @param {KeyboardEvent} event @param {Box} focus */
function onKey(event, focus) {
  const siblings = focus.parent?.children ?? [];
  const at = siblings.indexOf(focus);
  if (!event.key.startsWith("Arrow")) return;
  event.preventDefault();
  focusOn({ ArrowUp: focus.parent, ArrowDown: focus.children[0], ArrowLeft: siblings[at - 1],
    ArrowRight: siblings[at + 1] }[event.key]);
  queueMicrotask(() => document.querySelector(".widened")?.scrollIntoView({ block: "nearest" }));
}

/** @param {Box} box */
const colorOf = ({ module }) => (module ? tint(module) : "neutral");

/** The modules with most time of their own. @param {Box[]} boxes @param {Box} focus */
function legend(boxes, focus) {
  /** @type {Map<string, number>} */
  const times = new Map();
  for (const { module, self_s } of boxes) {
    if (module) times.set(module, (times.get(module) ?? 0) + self_s);
  }
  return h("div.legend", { id: "flame-legend" },
    [...times].sort((a, b) => b[1] - a[1]).slice(0, MAX_LEGEND)
      .map(([module]) => swatch(tint(module), module)),
    state.filter ? swatch("grid", "no match")
      : focus.depth > 0 && swatch("grid", `callers of ${focus.name}`));
}

/** @param {Box} box @param {Box} focus @param {number} total_s */
function paintBox(box, focus, total_s) {
  const left = Math.max(0, (box.start_s - focus.start_s) / focus.total_s);
  const right = Math.min(1, (box.start_s + box.total_s - focus.start_s) / focus.total_s);
  const faded = state.filter ? !passesFilter(box.name, box.module) : box.depth < focus.depth;
  return right - left > 0.0009 && h("div", {
    class: [faded && "faded", box === focus && "widened"].filter(Boolean).join(" "),
    style: { left: `${left * 100}%`, width: `${(right - left) * 100}%`, top: `${box.depth * ROW}px`,
      background: `var(--${faded ? "grid" : colorOf(box)})` },
    onclick: () => focusOn(box),
    onmousemove: (/** @type {MouseEvent} */ event) => showTooltip(event, [box.name,
      box.module ?? false, `${seconds(box.total_s)} (${percent((100 * box.total_s) / total_s)})`,
      box.module !== null && `${seconds(box.self_s)} in its own code`]),
  }, right - left > 0.015 && box.name);
}

/** @param {Tree} tree */
function flameGraph(tree) {
  if (!tree.nodes.length) return h("p.quiet", null, "No samples in this range.");
  const boxes = boxesOf(tree);
  const focus = boxes.find((box) => box.key === focusKey) ?? boxes[0];
  const depth = boxes.reduce((deepest, box) => Math.max(deepest, box.depth), 0);
  return [
    h("p.quiet", { id: "flame-focus" }, `${focus.name}: ${seconds(focus.total_s)}. ` +
      "Click a box, or use the arrow keys, to widen it."),
    legend(boxes, focus),
    h("div.flame", { id: "flame-graph", tabindex: 0, role: "group", "aria-label": "Flame graph",
      style: { height: `${(depth + 1) * ROW}px` }, onmouseleave: hideOverlay,
      onkeydown: (/** @type {KeyboardEvent} */ event) => onKey(event, focus) },
    boxes.map((box) => paintBox(box, focus, boxes[0].total_s))),
  ];
}

export function flameView() {
  if (!currentRun().has_cpu) return noSamples();
  const tree = useTree(true);
  return [coverage(tree),
    card("Flame graph", { wide: true, tools: treeTools() }, tree && flameGraph(tree)),
    notices("cpu")];
}
