// Puts the page of `percept serve` together.
import { functionsSection } from "page/live/functions.js";
import { machineSections } from "page/live/machine.js";
import { follow, live, urlOf } from "page/live/server.js";
import { el, fill, menu } from "page/ui/dom.js";
import { forgetLooks } from "page/ui/looks.js";

const machine = machineSections(), functions = functionsSection(), status = el("span", { id: "status", role: "status" });
const warnings = el("p", { className: "warning", hidden: true }), dark = matchMedia("(prefers-color-scheme: dark)");
const freeze = el("a", { id: "freeze", target: "_blank", rel: "noopener" }, "Freeze"), download = el("a", { id: "download" }, "Download");
let isDue = false;

/** @param {string} last */
function chooseSpan(last) {
  freeze.href = urlOf("freeze", { last });
  download.href = urlOf("recording", { last });
}

function draw() {
  isDue = false;
  status.textContent = live.trouble || "live";
  status.className = live.trouble ? "failed" : "note";
  document.body.classList.toggle("is-cut-off", Boolean(live.trouble));
  warnings.textContent = [...new Set([...live.seconds.flatMap((second) => second.warnings), ...(live.diagnosis?.warnings ?? [])])].join(" ");
  warnings.hidden = !warnings.textContent;
  machine.draw();
  functions.draw();
}

/** A tab that is out of sight draws nothing. */
function drawSoon() {
  if (!isDue) requestAnimationFrame(draw);
  isDue = true;
}

function followTheme() {
  document.documentElement.dataset.theme = dark.matches ? "dark" : "light";
  forgetLooks();
  drawSoon();
}

fill(document.body,
  el("header", { id: "bar" }, el("b", {}, "percept"), el("h1", {}, location.host), status,
    menu("The last", "span", [["10s", "10 s"], ["3s", "3 s"], ["30s", "30 s"], ["2m", "2 min"]], chooseSpan).element, freeze, download),
  el("main", {}, machine.top, functions.element, machine.tables, warnings));
chooseSpan("10s");
dark.onchange = followTheme;
addEventListener("resize", drawSoon);
followTheme();
follow(drawSoon);
