// Sections and tables that are drawn anew as the figures come.
import { live } from "page/live/server.js";
import { rowOf } from "page/ui/cells.js";
import { el, note } from "page/ui/dom.js";
import { duration } from "page/ui/format.js";

/** @typedef {import("page/ui/cells.js").Column} Column */

/** @param {Column[]} columns @param {import("page/model/data.js").Row[]} rows */
export function plainTable(columns, rows) {
  if (!rows.length) return note("None.");
  return el("div", { className: "table" }, el("table", {}, el("thead", {}, el("tr", {}, ...columns.map(({ heading, kind = "" }) => el("th", { className: kind }, heading)))),
    el("tbody", {}, ...rows.map((row) => rowOf(columns, row)))));
}

/** @param {string} heading @param {string} key @returns {Column} */
export function timeColumn(heading, key) {
  return { heading, cell: (row) => (row[key] === null ? "-" : duration(row[key])) };
}

/** @param {string} heading @param {(row: import("page/model/data.js").Row) => string} textOf @returns {Column} */
export function nameColumn(heading, textOf) {
  return { heading, kind: "name", cell: (row) => el("span", { title: textOf(row) }, textOf(row)) };
}

/** @param {string} heading @returns {Column} */
export function agoColumn(heading) {
  return { heading, cell: ({ time_ns }) => `${((live.seconds.at(-1)?.time_ns - time_ns) / 1e9).toFixed(1)} s ago` };
}

/** @param {string} id @param {string} title @param {...import("page/ui/dom.js").Child} children */
export function part(id, title, ...children) {
  return el("div", { id }, el("h3", {}, title), ...children);
}
