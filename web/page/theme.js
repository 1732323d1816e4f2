// Light or dark: the system's choice, until the user makes one.

import { update } from "./state.js";

const root = document.documentElement;
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
/** @type {Map<string, string>} */
const colors = new Map();
/** @type {Map<string, number>} */
const tints = new Map();
const TINT_COUNT = 8;

/** Storage is refused in a sandboxed frame, where a bug tracker may show a saved page.
 * @param {(storage: Storage) => string | null | void} action */
function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    return null;
  }
}

/** @param {string} theme */
function apply(theme) {
  root.dataset.theme = theme;
  colors.clear();
  update();
}

export function startTheme() {
  const follow = () => apply(withStorage((storage) => storage.getItem("gputop-theme")) ??
    (prefersDark.matches ? "dark" : "light"));
  prefersDark.addEventListener("change", follow);
  follow();
}

export function toggleTheme() {
  const theme = root.dataset.theme === "dark" ? "light" : "dark";
  withStorage((storage) => storage.setItem("gputop-theme", theme));
  apply(theme);
}

/** One of the style sheet's variables, for a canvas. @param {string} name */
export function color(name) {
  const found = colors.get(name) ?? getComputedStyle(root).getPropertyValue(`--${name}`).trim();
  colors.set(name, found);
  return found;
}

/** The variable that a pass, task or module is always drawn in. @param {string} name */
export function tint(name) {
  if (!tints.has(name)) tints.set(name, tints.size % TINT_COUNT);
  return `tint-${tints.get(name)}`;
}

export const CANVAS_FONT = "11px Inter, system-ui, sans-serif";
