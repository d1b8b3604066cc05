// Flame graphs of the range: of user stacks, of the process tree, or of traced calls.
import { calls } from "page/model/calls.js";
import { scopeThreads } from "page/model/data.js";
import { flameTree } from "page/model/flame.js";
import { path } from "page/model/lanes.js";
import { sumOf } from "page/model/lists.js";
import { hasSamples } from "page/model/samples.js";
import { contains } from "page/model/search.js";
import { el, link, menu, note, textBox } from "page/ui/dom.js";
import { block, figure } from "page/ui/figure.js";
import { duration, percent } from "page/ui/format.js";
import { adjust, update, view } from "page/view.js";

/** @typedef {import("page/model/flame.js").FlameNode} FlameNode */

const FRAME_HEIGHT = 18, LEAST_SHARE = 0.002;
const SOURCES = [...(hasSamples ? [["stacks", "user stacks"]] : []), ...(calls.length ? [["calls", "traced calls"]] : []), ["processes", "processes"]];
const WEIGHTS = [...(path.length ? [["critical", "on the critical path"]] : []), ["running", "running"], ["blocked", "blocked"]];

const source = menu("Of", "source", SOURCES, (value) => update({ source: value, root: [] }));
const weight = menu("Time", "weight", WEIGHTS, (value) => update({ weight: value, root: [] }));
const invert = el("input", { type: "checkbox", id: "invert", onchange: () => update({ invert: invert.checked ? "1" : "", root: [] }) });
const find = textBox("find", "Find a function", (text) => adjust({ find: text }));
const tools = el("div", { className: "tools" }, source.element, weight.element, el("label", {}, invert, " Invert"), find);

/** The time of the frames that match, each counted once. @param {FlameNode} node @returns {number} */
function matchedTime(node) {
  return sumOf(node.children.values(), (child) => (contains(child.name, view.find) ? child.ns : matchedTime(child)));
}

/** The frames down to the one that is zoomed to are as wide as it. @param {FlameNode} root */
function graphOf(root) {
  const graph = el("div", { id: "flame" });
  let deepest = 0;
  const add = (/** @type {FlameNode} */ node, /** @type {string[]} */ names, /** @type {number} */ left, /** @type {number} */ share) => {
    const kind = view.find && names.length && contains(node.name, view.find) ? "found" : node.isRuntime || !names.length ? "runtime" : "";
    deepest = Math.max(deepest, names.length + 1);
    graph.append(el("button", {
      className: kind, title: `${node.name}: ${duration(node.ns)}, ${percent(node.ns / root.ns)}`, tabIndex: share >= 0.05 ? 0 : -1, "data-ns": Math.round(node.ns),
      style: { left: `${100 * left}%`, width: `${100 * share}%`, top: `${names.length * FRAME_HEIGHT}px` }, onclick: () => update({ root: names }),
    }, node.name));
    const zoomed = share === 1 && names.every((name, i) => name === view.root[i]) && node.children.get(view.root[names.length]);
    if (zoomed) return add(zoomed, [...names, zoomed.name], 0, 1);
    for (const child of [...node.children.values()].sort((a, b) => b.ns - a.ns)) {
      if ((share * child.ns) / node.ns >= LEAST_SHARE) add(child, [...names, child.name], left, (share * child.ns) / node.ns);
      left += (share * child.ns) / node.ns;
    }
  };
  add(root, [], 0, 1);
  graph.style.height = `${deepest * FRAME_HEIGHT}px`;
  return graph;
}

function draw() {
  const chosen = (/** @type {string[][]} */ options, /** @type {string} */ value) => (options.find(([key]) => key === value) ?? options[0])[0];
  [source.select.value, weight.select.value, invert.checked, find.value] = [chosen(SOURCES, view.source), chosen(WEIGHTS, view.weight), Boolean(view.invert), view.find];
  weight.element.hidden = source.select.value === "calls";
  const { root, basis } = flameTree(view.range, source.select.value, weight.select.value, invert.checked), matched = view.find && matchedTime(root);
  const title = el("span", {}, figure(weight.element.hidden ? "flame:calls" : `flame:${weight.select.value}`, Math.round(root.ns)), " in all",
    view.find && `; ${duration(Number(matched))} (${percent(Number(matched) / root.ns)}) in what was found`,
    view.root.length > 0 && el("span", {}, " ", link("Zoom out", () => update({ root: [] }))));
  return [tools, block(title, basis, root.ns > 0 ? graphOf(root) : note("There is no such time here.")), !hasSamples && note("For functions, record with --profile +code.")];
}

/** @type {import("page/panels/panel.js").Panel} */
export const flamePanel = { id: "flames", title: "Flame graph", isWanted: scopeThreads.length > 0, keys: ["source", "weight", "invert", "find", "root"], draw };
