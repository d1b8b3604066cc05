// Builds elements. Text only ever becomes text nodes, so no name can turn into markup.

/** @typedef {Node | string | number | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, any>} properties "style" is an object; "aria-…", "data-…" and "role" are attributes.
 * @param {...Child} children
 * @returns {HTMLElementTagNameMap[K]}
 */
export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  for (const [key, value] of Object.entries(properties)) {
    if (key === "style") Object.assign(element.style, value);
    else if (key === "role" || key.includes("-")) element.setAttribute(key, value);
    else Object.assign(element, { [key]: value });
  }
  fill(element, ...children);
  return element;
}

/** If the focus was within it, it goes to the new element of the same id. @param {Element} element @param {...Child} children */
export function fill(element, ...children) {
  const focused = element.contains(document.activeElement) && document.activeElement?.id;
  element.replaceChildren(...children.flatMap((child) => (child || child === 0 ? [child instanceof Node ? child : String(child)] : [])));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

/** @param {string} text @param {() => void} onclick @param {Record<string, any>} [properties] */
export function link(text, onclick, properties) {
  return el("button", { className: "link", title: text, onclick, ...properties }, text);
}

/** @param {...Child} children */
export function note(...children) {
  return el("p", { className: "note" }, ...children);
}

/** @param {string} label @param {string} id @param {string[][]} options Values and their texts. @param {(value: string) => void} choose */
export function menu(label, id, options, choose) {
  const select = el("select", { id, onchange: () => choose(select.value) }, ...options.map(([value, text]) => el("option", { value }, text)));
  return { select, element: el("label", {}, `${label} `, select) };
}

/** @param {string} id @param {string} placeholder @param {(text: string) => void} type */
export function textBox(id, placeholder, type) {
  const box = el("input", { id, type: "search", placeholder, "aria-label": placeholder, oninput: () => type(box.value) });
  return box;
}
