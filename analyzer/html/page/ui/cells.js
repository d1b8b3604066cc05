// The parts of a table that need no view: its rows, and the bars in their cells.
import { el } from "page/ui/dom.js";

/** @typedef {import("page/ui/dom.js").Child} Child */
/** @typedef {import("page/model/data.js").Row} Row */
/** @typedef {{heading: string, cell: (row: Row) => Child, kind?: string, key?: string}} Column `kind` is a class; with a `key` it sorts. */

/** @param {number} offset @param {...[string, number]} parts Variables of page.css, and shares. */
export function track(offset, ...parts) {
  const bars = parts.filter(([, share]) => share > 0).map(([colour, share]) => el("div", { style: { width: `${100 * share}%`, background: `var(--${colour})` } }));
  return el("div", { className: "track" }, el("span", { style: { width: `${100 * offset}%` } }), ...bars);
}

/** A click anywhere on a row follows its first link. @param {Column[]} columns @param {Row} row */
export function rowOf(columns, row) {
  const line = el("tr", {}, ...columns.map(({ cell, kind = "" }) => el("td", { className: kind }, cell(row)))), first = line.querySelector("button");
  if (!first) return line;
  line.className = "leads";
  line.onclick = ({ target }) => {
    if (target instanceof Element && !target.closest("button, input") && !getSelection()?.toString()) first.click();
  };
  return line;
}

/** Shows a sign for as long as there are more columns to the right. @param {HTMLElement} scroller */
export function withScrollSign(scroller) {
  const sign = el("div", { className: "more", hidden: true, "aria-hidden": true });
  const follow = () => (sign.hidden = scroller.scrollLeft + scroller.clientWidth >= scroller.scrollWidth - 1);
  scroller.onscroll = follow;
  new ResizeObserver(follow).observe(scroller);
  return el("div", { className: "sideways" }, scroller, sign);
}
