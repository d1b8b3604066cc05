// The tabs below the timeline. Only the one in sight is drawn.
import { baselinePanel } from "page/panels/baseline.js";
import { callsPanel } from "page/panels/calls.js";
import { flamePanel } from "page/panels/flame.js";
import { latencyPanel } from "page/panels/latency.js";
import { servicePanel, whatifPanel } from "page/panels/outlook.js";
import { summaryPanel } from "page/panels/summary.js";
import { processesPanel, threadsPanel } from "page/panels/tasks.js";
import { waitsPanel } from "page/panels/waits.js";
import { el, fill } from "page/ui/dom.js";
import { update, view, watch } from "page/view.js";

/** A page that was made for a comparison opens on it. */
const PANELS = [baselinePanel, summaryPanel, servicePanel, flamePanel, threadsPanel, processesPanel, waitsPanel, latencyPanel, callsPanel, whatifPanel]
  .filter(({ isWanted }) => isWanted);

function currentPanel() {
  return PANELS.find(({ id }) => id === view.tab) ?? PANELS[0];
}

export function tabs() {
  const list = el("div", { role: "tablist" }), body = el("div", { role: "tabpanel", className: "panel" });
  const draw = () => {
    const parts = currentPanel().draw();
    // Tools that stay are left in place, so that a box keeps its caret.
    const kept = parts[0] === body.firstChild ? 1 : 0, rest = el("div");
    if (!kept) return fill(body, ...parts);
    fill(rest, ...parts.slice(kept));
    while (body.childNodes.length > kept) body.lastChild?.remove();
    body.append(...rest.childNodes);
  };
  watch(["tab"], () => {
    fill(list, ...PANELS.map(({ id, title }) =>
      el("button", { id: `tab-${id}`, role: "tab", "aria-selected": id === currentPanel().id, onclick: () => update({ tab: id }) }, title)));
    body.id = currentPanel().id;
    body.scrollTop = 0;
  });
  watch(["tab", "range", ...PANELS.flatMap(({ keys }) => keys)], (changed) => {
    if (!changed || ["tab", "range", ...currentPanel().keys].some((key) => changed.includes(key))) draw();
  });
  return el("div", { id: "tabs" }, list, body);
}
