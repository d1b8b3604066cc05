// Tables that sort, and that show more on request.
import { rowOf, withScrollSign } from "page/ui/cells.js";
import { el, fill, link, note } from "page/ui/dom.js";
import { counted } from "page/ui/format.js";
import { update, view } from "page/view.js";

/** @typedef {import("page/model/data.js").Row} Row */
/** @typedef {import("page/ui/cells.js").Column} Column */

const FIRST_ROWS = 50, MORE_ROWS = 500;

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
      el("tbody", {}, ...sorted.slice(0, most).map((row) => rowOf(columns, row)))),
    rows.length > most && note(link(`Show more of the ${counted(rows.length)}`, () => draw(most + MORE_ROWS))));
  draw(shown);
  return withScrollSign(holder);
}
