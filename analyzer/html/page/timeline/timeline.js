// The timeline: its minimap, its tools, its lanes and its legend.
import { payload } from "page/model/data.js";
import { path } from "page/model/lanes.js";
import { zoomBy } from "page/moves.js";
import { KEY_HELP } from "page/timeline/keys.js";
import { LanesCanvas } from "page/timeline/lanes_canvas.js";
import { minimap } from "page/timeline/minimap.js";
import { DEFAULT_GROUPING, DEFAULT_ORDER, GROUPINGS, ORDERS } from "page/timeline/tree.js";
import { el, fill, menu, textBox } from "page/ui/dom.js";
import { duration } from "page/ui/format.js";
import { swatch } from "page/ui/looks.js";
import { adjust, update, view, watch } from "page/view.js";

const STATE_LOOKS = [["running", "running"], ["runnable", "queued"], ["outside", "other work"], ["unknown", "unknown"]];
const WAIT_LOOKS = [["task", "a thread"], ["timer", "a timer"], ["disk", "the disk"], ["network", "the network"], ["irq", "an interrupt"], ["asleep", "not known"]];

function keysHelp() {
  return el("details", { id: "keys" }, el("summary", {}, "Keys"), el("dl", {}, ...KEY_HELP.flatMap(([keys, meaning]) => [el("dt", {}, keys), el("dd", {}, meaning)])));
}

/** @param {LanesCanvas} lanes */
function tools(lanes) {
  const filter = textBox("filter", "Filter lanes", (text) => adjust({ filter: text }));
  const group = menu("Group by", "group", GROUPINGS, (value) => update({ group: value, flips: [] })), order = menu("Sort by", "order", ORDERS, (value) => update({ order: value }));
  const showsPath = el("input", { type: "checkbox", id: "path", onchange: () => update({ nopath: showsPath.checked ? "" : "1" }) });
  const measure = el("button", { id: "measure", title: "Then click two points", onclick: () => {
    lanes.isMeasuring = !view.measure.length;
    update({ measure: [] });
  } });
  watch(["filter", "group", "order", "nopath", "measure"], () => {
    [filter.value, showsPath.checked] = [view.filter, !view.nopath];
    [group.select.value, order.select.value] = [view.group || DEFAULT_GROUPING, view.order || DEFAULT_ORDER];
    fill(measure, view.measure.length === 2 ? `Measured ${duration(Math.abs(view.measure[1] - view.measure[0]))} ✕` : "Measure");
  });
  return el("div", { className: "tools" }, filter, group.element, order.element, path.length > 0 && el("label", {}, showsPath, " Critical path"),
    el("span", { className: "gap" }), measure,
    el("button", { "aria-label": "Zoom in", onclick: () => zoomBy(0.5) }, "+"), el("button", { "aria-label": "Zoom out", onclick: () => zoomBy(2) }, "−"),
    el("button", { onclick: () => update({ zoom: [] }) }, "Show all"), keysHelp());
}

function lanesLegend() {
  const legend = el("div", { className: "legend", id: "legend" });
  watch(["theme"], () => fill(legend, ...STATE_LOOKS.map(([look, text]) => swatch(look, text)), path.length > 0 && swatch("path", "critical path"),
    el("b", {}, "Waiting for"), ...WAIT_LOOKS.map(([look, text]) => swatch(look, text)),
    payload.grain_ns > 0 && el("span", { className: "note" }, `Stretches under ${duration(payload.grain_ns)} are blended.`)));
  return legend;
}

export function timeline() {
  const lanes = new LanesCanvas();
  return el("section", { id: "timeline", "aria-label": "Timeline" }, minimap(), tools(lanes), lanes.scroller, lanesLegend(), lanes.tip);
}
