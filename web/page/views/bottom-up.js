// Where CPU time went, as a tree of callers or of callees.

import { h } from "../dom.js";
import { seconds } from "../format.js";
import { noSamples, treeTools, useTree } from "../parts/hotspots.js";
import { indented, numberColumn, table, textColumn } from "../parts/table.js";
import { bar, card, coverage, notices, passesFilter, picker } from "../parts/widgets.js";
import { currentRun, state, update } from "../state.js";

/** @type {Set<string>} */
const expanded = new Set();

/** With a filter: the nodes that match, and those above them. Else what has been opened.
 * @param {TreeNode[]} nodes */
function visibleNodes(nodes) {
  const matches = nodes.map((node) => passesFilter(node.name, node.module));
  const rows = [];
  let matchedUntil = 0;
  for (let i = 0; i < nodes.length;) {
    const node = nodes[i];
    const matched = i < matchedUntil || matches[i];
    const leads = !matched && matches.slice(i, node.end).includes(true);
    const open = leads || expanded.has(node.key);
    if (matched) matchedUntil = Math.max(matchedUntil, node.end);
    if (matched || leads) rows.push({ ...node, open, branches: node.end > i + 1 });
    i = (matched || leads) && open ? i + 1 : node.end;
  }
  return rows;
}

/** Opens a node, and on down for as long as there is only one way to go.
 * @param {TreeNode[]} nodes @param {string} key */
function toggle(nodes, key) {
  if (!expanded.delete(key)) {
    let i = nodes.findIndex((node) => node.key === key);
    do expanded.add(nodes[i++].key);
    while (i < nodes[i - 1].end && nodes[i].end === nodes[i - 1].end);
  }
  update();
}

/** Right opens a row, or goes into it. Left closes it, or goes to the one that holds it.
 * @param {KeyboardEvent} event @param {TreeNode[]} nodes
 * @param {ReturnType<typeof visibleNodes>} rows @param {number} index */
function onKey(event, nodes, rows, index) {
  const { key, depth, open, branches } = rows[index];
  const right = event.key === "ArrowRight";
  if (!right && event.key !== "ArrowLeft") return;
  event.preventDefault();
  if (branches && open !== right) return toggle(nodes, key);
  const parent = rows.slice(0, index).map((row) => row.depth).lastIndexOf(depth - 1);
  const elements = document.querySelectorAll("#tree tbody tr");
  const next = elements[right ? index + Number(branches) : parent];
  if (next instanceof HTMLElement) next.focus();
}

/** @param {Tree} tree */
function treeTable({ nodes, total_s }) {
  const { topDown } = state;
  const rows = visibleNodes(nodes);
  if (!rows.length) {
    return h("p.quiet", null, state.filter ? "Nothing matches." : "No samples in this range.");
  }
  const self = numberColumn("Self", (/** @type {TreeNode} */ row) => row.self_s, seconds);
  return table("tree", rows, [
    { title: topDown ? "Function and its callees" : "Function and its callers", kind: "name",
      cell: (row) => indented(row.depth,
        h("span.twisty", { "aria-expanded": row.branches ? row.open : null }),
        h("span", { title: row.name }, row.name)) },
    textColumn("Module", (row) => row.module ?? ""),
    ...(topDown ? [self] : []),
    numberColumn("CPU time", (row) => row.total_s, seconds),
    numberColumn("Share", (row) => row.total_s / (total_s ?? 1),
      (share) => bar(share)),
  ], { limit: 200, fixedOrder: true, onpick: (row) => toggle(nodes, row.key),
    onkey: (event, _, index) => onKey(event, nodes, rows, index) });
}

export function bottomUpView() {
  if (!currentRun().has_cpu) return noSamples();
  const { topDown } = state;
  const tree = useTree(topDown);
  const direction = picker("Direction", [["up", "Bottom-up"], ["down", "Top-down"]],
    topDown ? "down" : "up", (value) => update({ topDown: value === "down" }));
  return [coverage(tree),
    card("CPU time", { wide: true, tools: treeTools(direction) }, tree && treeTable(tree)),
    notices("cpu")];
}
