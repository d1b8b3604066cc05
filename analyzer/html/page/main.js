// Puts the panels together. html.c navLinks this module after all the others.
import { callsPanel } from "./calls.js";
import { extent, payload, scope, summary } from "./data.js";
import { duration, el, fill, link, moment, note, reveal } from "./dom.js";
import { latencyPanel } from "./latency.js";
import { baselinePanel, scalingPanel } from "./outlook.js";
import { overviewPanel } from "./overview.js";
import { processPanel } from "./process.js";
import { processesPanel } from "./processes.js";
import { timelinePanel } from "./timeline.js";
import { followFragment, redraw, update, view, watch } from "./view.js";
import { waitsPanel } from "./waits.js";

function themeButton() {
  const system = matchMedia("(prefers-color-scheme: dark)"), isDark = () => (view.theme ? view.theme === "dark" : system.matches);
  const button = el("button", { id: "theme", onclick: () => update({ theme: isDark() ? "light" : "dark" }) });
  system.onchange = () => redraw(["theme"]);
  watch(["theme"], () => {
    document.documentElement.dataset.theme = isDark() ? "dark" : "light";
    fill(button, isDark() ? "Light" : "Dark");
  });
  return button;
}

function rangeLabel() {
  const label = el("span", { id: "range" });
  watch(["range"], () => {
    const [from, to] = view.range, step = (to - from) / 100;
    if (!view.range.length) return fill(label);
    fill(label, `${moment(from, step)} to ${moment(to, step)} (${duration(to - from)}) `, el("button", { onclick: () => update({ range: [], zoom: [] }) }, "Clear"));
  });
  return label;
}

// The theme comes first: what is painted takes its colours from it.
const theme = themeButton();
const details = scope.length ? [timelinePanel, processesPanel, processPanel, latencyPanel, waitsPanel, callsPanel, scalingPanel] : [];
const panels = [overviewPanel, baselinePanel, ...details].map((make) => make());
const navLinks = panels.flatMap((panel) => (panel && panel.id !== "process" ? [link(panel.id[0].toUpperCase() + panel.id.slice(1), () => reveal(panel.id))] : []));

document.title = `percept: ${summary.command ?? summary.hostname ?? "a recording"}`;
fill(document.getElementById("bar") ?? document.body, el("b", {}, "percept"), el("nav", {}, ...navLinks), rangeLabel(), theme);
fill(document.getElementById("main") ?? document.body, ...panels,
  note([`Made by percept ${payload.version}`, summary.hostname, extent.kernel && `Linux ${extent.kernel}`].filter(Boolean).join(" · ")));
addEventListener("resize", () => redraw(["size"]));
followFragment();
redraw();
