// Views describe what the page should hold, and patch() changes only what differs. So live updates
// leave focus, scrolling and open menus alone. A string always becomes a text node.

/** @typedef {{ tag: string, props: Record<string, any>, children: Child[] }} Described */
/** @typedef {Described | Node | string} Child */
/** @typedef {Child | number | null | undefined | boolean | readonly unknown[]} Content */

/** @type {WeakMap<Node, Described>} */
const described = new WeakMap();

/** @param {readonly any[]} content @returns {Child[]} */
function flatten(content) {
  return content.flatMap((item) => {
    if (Array.isArray(item)) return flatten(item);
    // An empty place keeps those after it from shifting when it is filled.
    if (item == null || typeof item === "boolean") return [""];
    return [typeof item === "number" ? String(item) : item];
  });
}

/**
 * @param {string} selector a tag and its classes: "div.card.wide"
 * @param {Record<string, any> | null} [props] attributes, `on...` handlers, and `style`, an object
 * @param {Content[]} content
 * @returns {Described}
 */
export function h(selector, props, ...content) {
  const [tag, ...classes] = selector.split(".");
  const all = [...classes, props?.class].filter(Boolean).join(" ");
  return { tag, props: { ...props, class: all || null }, children: flatten(content) };
}

/** @param {HTMLElement} element @param {string} name @param {any} value @param {any} old */
function setProp(element, name, value, old) {
  if (name === "style") {
    for (const key of Object.keys({ ...old, ...value })) {
      if (value?.[key] !== old?.[key]) element.style.setProperty(key, value?.[key] ?? null);
    }
  } else if (name.startsWith("on") || name === "value" || name === "checked") {
    if (Reflect.get(element, name) !== value) Reflect.set(element, name, value ?? null);
  } else if (value == null || (value === false && !name.startsWith("aria-"))) {
    element.removeAttribute(name);
  } else if (value !== old) {
    element.setAttribute(name, String(value));
  }
}

/** @param {Node | undefined} node @param {Child} child @returns {Node} */
function reconcile(node, child) {
  if (child instanceof Node) return child;
  if (typeof child === "string") {
    if (!(node instanceof Text)) return new Text(child);
    if (node.data !== child) node.data = child;
    return node;
  }
  const before = node && described.get(node);
  const old = before?.tag === child.tag && before.props.id === child.props.id ? before : undefined;
  const element = old && node instanceof HTMLElement ? node : document.createElement(child.tag);
  patch(element, child.children);
  for (const name of Object.keys({ ...old?.props, ...child.props })) {
    setProp(element, name, child.props[name], old?.props[name]);
  }
  described.set(element, child);
  return element;
}

/** @param {Node} parent @param {Content} content */
export function patch(parent, content) {
  const old = [...parent.childNodes];
  const nodes = flatten([content]).map((child, i) => reconcile(old[i], child));
  const kept = new Set(nodes);
  for (const node of old) {
    if (!kept.has(node) && node.parentNode === parent) node.remove();
  }
  /** @type {Node | null} */
  let next = parent.firstChild;
  for (const node of nodes) {
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  }
}

/** @param {string} className */
export function createDiv(className) {
  return Object.assign(document.createElement("div"), { className });
}
