// Tables, and the bars in their cells.
import { el, fill, link, note } from "page/ui/dom.js";
import { counted } from "page/ui/format.js";
import { update, view } from "page/view.js";

/** @typedef {import("page/ui/dom.js").Child} Child */
/** @typedef {import("page/model/data.js").Row} Row */
/** @typedef {{heading: string, cell: (row: Row) => Child, kind?: string, key?: string}} Column `kind` is a class; with a `key` it sorts. */

const FIRST_ROWS = 50, MORE_ROWS = 500;

/** @param {number} offset @param {...[string, number]} parts Variables of page.css, and shares. */
export function track(offset, ...parts) {
  const bars = parts.filter(([, share]) => share > 0).map(([colour, share]) => el("div", { style: { width: `${100 * share}%`, background: `var(--${colour})` } }));
  return el("div", { className: "track" }, el("span", { style: { width: `${100 * offset}%` } }), ...bars);
}

/** @param {Column} column @param {string} order */
function headingOf({ heading, key, kind = "" }, order) {
  if (!key) return el("th", { className: kind }, heading);
  const [first, second] = key.endsWith("_ns") ? [`-${key}`, key] : [key, `-${key}`], arrow = order === key ? " ▲" : order === `-${key}` ? " ▼" : "";
  return el("th", { className: kind }, link(heading + arrow, () => update({ sort: order === first ? second : first }), { id: `sort-${key}` }));
}

/** A click anywhere on a row follows its first link. @param {Column[]} columns @param {Row} row */
function rowOf(columns, row) {
  const line = el("tr", {}, ...columns.map(({ cell, kind = "" }) => el("td", { className: kind }, cell(row)))), first = line.querySelector("button");
  if (!first) return line;
  line.className = "leads";
  line.onclick = ({ target }) => {
    if (target instanceof Element && !target.closest("button, input") && !getSelection()?.toString()) first.click();
  };
  return line;
}

/** Shows a sign for as long as there are more columns to the right. @param {HTMLElement} scroller */
function withScrollSign(scroller) {
  const sign = el("div", { className: "more", hidden: true, "aria-hidden": true });
  const follow = () => (sign.hidden = scroller.scrollLeft + scroller.clientWidth >= scroller.scrollWidth - 1);
  scroller.onscroll = follow;
  new ResizeObserver(follow).observe(scroller);
  return el("div", { className: "sideways" }, scroller, sign);
}

/** It shows the first rows, and more on request. @param {Column[]} columns @param {Row[]} rows @param {{order?: string, shown?: number}} [options] */
export function tableOf(columns, rows, { order = "", shown = FIRST_ROWS } = {}) {
  if (!rows.length) return note("None.");
  const chosen = columns.some(({ key }) => key === view.sort.replace("-", "")) ? view.sort : order, key = chosen.replace("-", ""), sign = chosen === key ? 1 : -1;
  const sorted = key ? [...rows].sort((a, b) => sign * (a[key] < b[key] ? -1 : Number(a[key] > b[key]))) : rows, holder = el("div", { className: "table" });
  const draw = (/** @type {number} */ most) => fill(holder,
    el("table", {}, el("thead", {}, el("tr", {}, ...columns.map((column) => headingOf(column, chosen)))),
      el("tbody", {}, ...sorted.slice(0, most).map((row) => rowOf(columns, row)))),
    rows.length > most && note(link(`Show more of the ${counted(rows.length)}`, () => draw(most + MORE_ROWS))));
  draw(shown);
  return withScrollSign(holder);
}
