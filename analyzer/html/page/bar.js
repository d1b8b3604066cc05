// The bar at the top: the title, the range, the search and the theme.
import { extent, recordingName, wholeSpan } from "page/model/data.js";
import { hitsOf } from "page/model/search.js";
import { showHit } from "page/moves.js";
import { el, fill, textBox } from "page/ui/dom.js";
import { counted, duration, spanText } from "page/ui/format.js";
import { forgetLooks } from "page/ui/looks.js";
import { adjust, redraw, update, view, watch } from "page/view.js";

function themeButton() {
  const system = matchMedia("(prefers-color-scheme: dark)"), isDark = () => (view.theme ? view.theme === "dark" : system.matches);
  const button = el("button", { id: "theme", onclick: () => update({ theme: isDark() ? "light" : "dark" }) });
  system.onchange = () => redraw(["theme"]);
  watch(["theme"], () => {
    document.documentElement.dataset.theme = isDark() ? "dark" : "light";
    forgetLooks();
    fill(button, isDark() ? "Light" : "Dark");
  });
  return button;
}

function rangeLabel() {
  const label = el("span", { id: "range" }), clear = el("button", { "aria-label": "Clear the range", onclick: () => update({ range: [], zoom: [], finding: [] }) }, "✕");
  watch(["range"], () => {
    const [from, to] = view.range;
    label.className = view.range.length ? "is-set" : "";
    if (view.range.length) fill(label, `${spanText(view.range)} (${duration(to - from)}) `, clear);
    else fill(label, extent.is_window ? `This page has ${spanText(wholeSpan)}` : "");
  });
  return label;
}

/** Goes to the next hit, or to the one before. @param {number} by 1 or -1. */
function stepHits(by) {
  const hits = hitsOf(view.search), hit = ((view.hit[0] ?? (by > 0 ? -1 : 0)) + by + hits.length) % hits.length;
  if (hits.length) showHit(hits[hit], { hit: [hit] });
}

function search() {
  const box = textBox("search", "Search threads, jobs, functions, marks", (text) => adjust({ search: text, hit: [] }));
  const count = el("span", { id: "hits", "aria-live": "polite" });
  const steps = [-1, 1].map((by) => el("button", { "aria-label": by > 0 ? "Next hit" : "Previous hit", onclick: () => stepHits(by) }, by > 0 ? "›" : "‹"));
  box.addEventListener("keydown", (event) => event.key === "Enter" && stepHits(event.shiftKey ? -1 : 1));
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    box.select();
  });
  watch(["search", "hit"], () => {
    const hits = hitsOf(view.search), hit = hits[view.hit[0]];
    box.value = view.search;
    for (const step of steps) step.hidden = !hits.length;
    fill(count, view.search && (hit ? `${counted(view.hit[0] + 1)} of ${counted(hits.length)}: a ${hit.kind}` : `${counted(hits.length)} found`));
  });
  return el("span", { className: "search" }, count, ...steps, box);
}

/** Make it before all that is painted, which takes its colours from the theme. */
export function bar() {
  return el("header", { id: "bar" }, el("b", {}, "percept"), el("h1", { title: recordingName() }, recordingName()), rangeLabel(), search(), themeButton());
}
