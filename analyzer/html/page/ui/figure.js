// Figures, each in a block that says what time it is about.
import { extent, payload } from "page/model/data.js";
import { el } from "page/ui/dom.js";
import { duration } from "page/ui/format.js";

/** @typedef {import("page/ui/dom.js").Child} Child */

/** @param {...string} names Of tables. */
export function sqlOf(...names) {
  return el("details", {}, el("summary", {}, "SQL"), ...names.map((name) => el("pre", {}, payload.tables[name].sql)));
}

/** A number, with its exact value for whoever inspects the page. @param {string} name @param {any} value @param {(value: any) => string} [format] */
export function figure(name, value, format = duration) {
  return el("span", { "data-figure": name, "data-value": value }, format(value));
}

/** Says that figures are not those of the range. @param {import("page/model/figures.js").Basis} basis */
export function basisTag(basis) {
  if (basis === "exact") return null;
  return el("span", { className: "tag", title: "The command gives the exact figure, with --from and --to." },
    basis === "approximate" ? "approximate" : extent.is_window ? "whole page, not the range" : "whole recording");
}

/** Every figure is within one of these. @param {Child} title @param {import("page/model/figures.js").Basis} basis @param {...Child} children */
export function block(title, basis, ...children) {
  return el("div", { className: "block", "data-basis": basis }, el("h3", {}, title, " ", basisTag(basis)), ...children);
}
