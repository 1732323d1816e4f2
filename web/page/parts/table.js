// A table that sorts by any column, and starts with its first rows.

import { h } from "../dom.js";
import { count } from "../format.js";
import { update } from "../state.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => import("../dom.js").Content} cell
 * @property {(row: Row) => number | string | null | undefined} [by] what it sorts by
 * @property {"name" | "number" | "words"} [kind] a name is cut short; words wrap
 * @property {boolean} [minor] a narrow table leaves it out
 */

/** @type {Map<string, { title?: string, descending?: boolean, limit?: number }>} */
const choices = new Map();

/** @template Row @param {string} title @param {(row: Row) => string} get
 * @param {"name" | "words"} [kind] @returns {Column<Row>} */
export function textColumn(title, get, kind) {
  return { title, kind, by: get,
    cell: (row) => (kind === "name" ? h("span", { title: get(row) }, get(row)) : get(row)) };
}

/**
 * @template Row
 * @param {string} title
 * @param {(row: Row) => number | null | undefined} get
 * @param {(n: number | null | undefined, row: Row) => import("../dom.js").Content} format
 * @returns {Column<Row>}
 */
export function numberColumn(title, get, format) {
  return { title, kind: "number", by: get, cell: (row) => format(get(row), row) };
}

/** @template Row @param {Column<Row>} column @returns {Column<Row>} */
export function minor(column) {
  return { ...column, minor: true };
}

/** @template Row @param {Row[]} rows @param {Column<Row>["by"]} by @param {boolean} [descending] */
function sorted(rows, by, descending) {
  if (!by) return rows;
  return [...rows].sort((left, right) => {
    const [a, b] = [by(left), by(right)];
    if (a == null || b == null) return Number(a == null) - Number(b == null);
    return (Number(a > b) - Number(a < b)) * (descending ? -1 : 1);
  });
}

/** The arrows move between the rows that can be chosen. @param {KeyboardEvent} event */
function onRowKey(event) {
  const row = /** @type {HTMLElement} */ (event.currentTarget);
  const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling,
    Home: row.parentElement?.firstElementChild, End: row.parentElement?.lastElementChild,
  }[event.key];
  if (event.key === "Enter" || event.key === " ") row.click();
  else if (next instanceof HTMLElement) next.focus();
  else return;
  event.preventDefault();
}

/**
 * @template Row
 * @param {string} id
 * @param {Row[]} rows
 * @param {Column<Row>[]} columns
 * @param {{ limit?: number, fixedOrder?: boolean, onpick?: (row: Row) => void,
 *   pickable?: (row: Row) => boolean, chosen?: (row: Row) => boolean,
 *   onkey?: (event: KeyboardEvent, row: Row, index: number) => void }} [options]
 */
export function table(id, rows, columns, options = {}) {
  const { limit = 12, fixedOrder, onpick, pickable, chosen, onkey } = options;
  const choice = choices.get(id) ?? {};
  const by = columns.find((column) => column.title === choice.title)?.by;
  const shown = sorted(rows, by, choice.descending).slice(0, choice.limit ?? limit);
  /** @param {typeof choice} changes */
  const choose = (changes) => {
    choices.set(id, { ...choice, ...changes });
    update();
  };
  /** @param {Column<Row>} column */
  const heading = ({ title, kind, minor: isMinor, by: sortable }) => {
    const active = title === choice.title;
    const descending = active ? !choice.descending : kind === "number";
    const order = choice.descending ? "descending" : "ascending";
    return h(isMinor ? "th.minor" : "th", { class: kind, "aria-sort": active ? order : null },
      sortable && !fixedOrder
        ? h("button", { onclick: () => choose({ title, descending }) }, title) : title);
  };
  /** @param {Row} row @param {number} index */
  const rowProps = (row, index) => onpick && { tabindex: index ? -1 : 0,
    ...(pickable?.(row) === false
      ? { class: "closed", title: "This saved page does not hold that frame" }
      : { class: chosen?.(row) ? "pick chosen" : "pick", onclick: () => onpick(row) }),
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      onkey?.(event, row, index);
      onRowKey(event);
    } };
  const left = rows.length - shown.length;
  return h("div.table", { id },
    h("table", null,
      h("thead", null, h("tr", null, columns.map(heading))),
      h("tbody", null, shown.map((row, index) => h("tr", rowProps(row, index),
        columns.map((column) =>
          h(column.minor ? "td.minor" : "td", { class: column.kind }, column.cell(row))))))),
    left > 0 && h("button.more", { onclick: () => choose({ limit: shown.length + 200 }) },
      `Show ${left > 200 ? "200 of " : ""}${count(left)} more`));
}

/** A name in a tree. @param {number} depth @param {import("../dom.js").Content[]} content */
export function indented(depth, ...content) {
  return h("span", { style: { "padding-left": `${depth * 14}px` } }, content);
}
