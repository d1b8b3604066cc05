// Builds elements. Text only ever becomes text nodes, so no name can turn into markup.
import { payload } from "./data.js";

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

/** @param {Element} element @param {...Child} children */
export function fill(element, ...children) {
  element.replaceChildren(...children.flatMap((child) => (child || child === 0 ? [child instanceof Node ? child : String(child)] : [])));
}

/** @param {string} text @param {() => void} onclick */
export function link(text, onclick) {
  return el("button", { className: "link", title: text, onclick }, text);
}

/** @param {...Child} children */
export function note(...children) {
  return el("p", { className: "note" }, ...children);
}

/** @param {...string} names Of tables. */
export function sqlOf(...names) {
  return el("details", {}, el("summary", {}, "SQL"), ...names.map((name) => el("pre", {}, payload.tables[name]?.sql ?? name)));
}

/** @param {string} colour A variable of page.css, or "hatched". @param {Record<string, any>} properties */
export function swatchStyle(colour, properties = {}) {
  if (colour === "hatched") return { ...properties, className: "hatched" };
  return { ...properties, style: { ...properties.style, background: `var(--${colour})` } };
}

/** @param {string[][]} entries Pairs of a colour and its meaning. */
export function legend(entries) {
  return el("div", { className: "legend" }, ...entries.map(([colour, text]) => el("span", {}, el("i", swatchStyle(colour)), text)));
}

/** A bar in a table's cell. @param {number} offset @param {...[string, number]} parts Colours and shares. */
export function track(offset, ...parts) {
  const bars = parts.filter(([, share]) => share > 0).map(([colour, share]) => el("div", swatchStyle(colour, { style: { width: `${100 * share}%` } })));
  return el("div", { className: "track" }, el("span", { style: { width: `${100 * offset}%` } }), ...bars);
}

/** @typedef {[Child, string?]} Heading A heading, and the class of its column. */

/** @param {Heading[]} headings @param {Child[][]} rows */
export function tableOf(headings, rows) {
  const cells = (/** @type {"th" | "td"} */ tag, /** @type {Child[]} */ row) =>
    el("tr", {}, ...row.map((cell, i) => el(tag, { className: headings[i][1] ?? "" }, cell)));
  if (!rows.length) return note("None.");
  return el("table", {}, el("thead", {}, cells("th", headings.map(([text]) => text))), el("tbody", {}, ...rows.map((row) => cells("td", row))));
}

/** @param {string} id */
export function reveal(id) {
  document.getElementById(id)?.scrollIntoView({ block: "start" });
}

/** As the command line prints them. @param {number | null} ns */
export function duration(ns) {
  if (ns === null || Number.isNaN(ns)) return "unknown";
  if (ns < 0) return `-${magnitude(-ns)}`;
  return magnitude(ns);
}

/** @param {number} ns */
function magnitude(ns) {
  if (ns < 999.5) return ns ? `${Math.round(ns)}ns` : "0";
  if (ns >= 999.5e6) return `${(ns / 1e9).toFixed(2)}s`;
  const [value, unit] = ns < 999.5e3 ? [ns / 1e3, "us"] : [ns / 1e6, "ms"];
  return `${value.toPrecision(3)}${unit}`;
}

/** A time, with as many digits as tell it from one `step` away. @param {number} ns @param {number} step */
export function moment(ns, step) {
  const digits = Math.min(Math.max(Math.ceil(9 - Math.log10(Math.max(step, 1)) - 1e-9), 0), 9);
  return `${(ns / 1e9).toFixed(digits)}s`;
}

/** @param {number} value */
export function counted(value) {
  return value.toLocaleString("en-US");
}

/** @param {number} share */
export function percent(share) {
  return `${(100 * share).toFixed(1)}%`;
}
