// Numbers for people, as model/format.c writes them for the terminal.

/** @typedef {number | null | undefined} Maybe */

const UNKNOWN = "n/a";

/** @param {number} n */
function digits(n) {
  const size = Math.abs(n);
  const decimals = [99.95, 9.995, 0.9995, 0.09995, 0].findIndex((limit) => size >= limit);
  return n.toFixed(size === 0 ? 0 : decimals);
}

/** @param {number} n @param {number} step @param {string[]} suffixes @returns {string} */
function scaled(n, step, [suffix, ...larger]) {
  if (Math.abs(n) >= step - 0.5 && larger.length) return scaled(n / step, step, larger);
  return digits(n) + suffix;
}

/** @param {Maybe} n */
export function number(n) {
  if (n == null) return UNKNOWN;
  if (Math.abs(n) >= 9999.5) return scaled(n, 1000, ["", "k", "M", "G", "T"]);
  return Number.isInteger(n) ? String(n) : digits(n);
}

// Made once: toLocaleString() sets one up on each call, which shows in a zoom.
const GROUPED = new Intl.NumberFormat("en-US");

/** @param {Maybe} n */
export function count(n) {
  return n == null ? UNKNOWN : GROUPED.format(n);
}

/** @param {number} n @param {string} one @param {string} [many] */
export function plural(n, one, many = `${one}s`) {
  return `${count(n)} ${n === 1 ? one : many}`;
}

/** @param {Maybe} n */
export function ms(n) {
  if (n == null) return UNKNOWN;
  return n === 0 ? "0 ms" : scaled(n * 1e6, 1000, [" ns", " µs", " ms", " s"]);
}

/** @param {Maybe} n */
export function seconds(n) {
  return ms(n == null ? n : n * 1000);
}

/** @param {Maybe} n */
export function bytes(n) {
  if (n == null) return UNKNOWN;
  if (Math.abs(n) < 1023.5) return `${n.toFixed(0)} B`;
  return scaled(n, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]);
}

/** @param {Maybe} n */
export function percent(n) {
  return n == null ? UNKNOWN : `${n.toFixed(1)}%`;
}

/** @param {Maybe} n */
export function change(n) {
  return n == null ? UNKNOWN : (n > 0 ? "+" : "") + percent(n);
}

const MS_IN = new Map([["ns", 1e-6], ["us", 1e-3], ["ms", 1], ["s", 1e3]]);

/** @param {Maybe} n @param {string} unit @param {boolean} [perSecond] @returns {string} */
export function value(n, unit, perSecond) {
  if (n == null) return UNKNOWN;
  if (perSecond) return `${value(n, unit)}/s`;
  const factor = MS_IN.get(unit);
  if (factor) return ms(n * factor);
  if (unit === "%") return percent(n);
  if (unit === "B") return bytes(n);
  if (unit === "Hz") return scaled(n, 1000, [" Hz", " kHz", " MHz", " GHz"]);
  return `${number(n)} ${unit === "C" ? "°C" : unit}`.trimEnd();
}

/** For an axis: "0.500 ms" becomes "0.5 ms". @param {string} text */
export function terse(text) {
  return text.replace(/\d+\.\d+/, (figure) => String(Number(figure)));
}

/** A time in the run, with enough decimals to tell steps apart.
 * @param {number} time @param {number} [step] */
export function moment(time, step = 0.001) {
  return `${time.toFixed(Math.min(9, Math.max(0, Math.ceil(-Math.log10(step) - 1e-9))))} s`;
}

/** @param {Span} range */
export function span({ from_s, to_s }) {
  const step = (to_s - from_s) / 100;
  return `${moment(from_s, step)} – ${moment(to_s, step)}`;
}

/** "render_node" becomes "Render node". @param {string} key */
export function label(key) {
  const words = key.replaceAll("_", " ").replace(".", ": ")
    .replace(/\b(cpu|gpu|os|pci|id|uuid|bdf|api)\b/g, (word) => word.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}
