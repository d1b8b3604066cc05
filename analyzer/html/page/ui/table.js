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

/** It shows the first rows, and more on request. @param {Column[]} columns @param {Row[]} rows @param {{order?: string, shown?: number}} [options] */
export function tableOf(columns, rows, { order = "", shown = FIRST_ROWS } = {}) {
  if (!rows.length) return note("None.");
  const chosen = columns.some(({ key }) => key === view.sort.replace("-", "")) ? view.sort : order, key = chosen.replace("-", ""), sign = chosen === key ? 1 : -1;
  const sorted = key ? [...rows].sort((a, b) => sign * (a[key] < b[key] ? -1 : Number(a[key] > b[key]))) : rows, holder = el("div", { className: "table" });
  const draw = (/** @type {number} */ most) => fill(holder,
    el("table", {}, el("thead", {}, el("tr", {}, ...columns.map((column) => headingOf(column, chosen)))),
      el("tbody", {}, ...sorted.slice(0, most).map((row) => el("tr", {}, ...columns.map(({ cell, kind = "" }) => el("td", { className: kind }, cell(row))))))),
    rows.length > most && note(link(`Show more of the ${counted(rows.length)}`, () => draw(most + MORE_ROWS))));
  draw(shown);
  return holder;
}
