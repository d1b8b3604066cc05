// Above the timeline: the figures of the range, and the findings.
import { exitText, findings, isJob, summary, verdict } from "page/model/data.js";
import { headlineOf, spanOf, wholeBasis } from "page/model/figures.js";
import { overlap } from "page/model/lists.js";
import { showFinding } from "page/moves.js";
import { el, fill, link } from "page/ui/dom.js";
import { basisTag, figure } from "page/ui/figure.js";
import { counted, duration, kindText } from "page/ui/format.js";
import { update, view, watch } from "page/view.js";

const FINDINGS_SHOWN = 3;

/** @param {import("page/model/data.js").Row} finding */
export function costText({ cost_ns }) {
  return isJob ? `${duration(cost_ns)} to gain` : `held back for ${duration(cost_ns)}`;
}

export function verdictText() {
  if (verdict.reason) return `Cannot tell: ${verdict.reason}. ${verdict.remedy}`;
  const daemon = verdict.daemon_ns ? ` "${verdict.daemon}", which it did not start, worked for it for ${duration(verdict.daemon_ns)}.` : "";
  return `No findings: ${isJob ? "no cause of idle CPUs costs 5% of the wall time" : "nothing held back the work that arrived"}.${daemon}`;
}

/** One that lies beyond the range is dimmed. @param {import("page/model/data.js").Row} finding @param {string} id @param {...import("page/ui/dom.js").Child} more */
export function findingButton(finding, id, ...more) {
  const { rank, kind, text, from, to } = finding, className = `finding${overlap({ from, to }, spanOf(view.range)) ? "" : " elsewhere"}`;
  return el("button", { id, className, title: text, "aria-pressed": view.finding[0] === rank, onclick: () => showFinding(rank) },
    el("b", {}, `${rank} ${kindText(kind)}`), el("span", { className: "cost" }, costText(finding)), el("span", { className: "text" }, text), ...more);
}

function figures() {
  const { row, basis } = headlineOf(view.range), pair = (/** @type {Node | string} */ value, /** @type {string} */ label) => el("div", {}, el("b", {}, value), " ", label);
  return el("div", { className: "figures", "data-basis": basis },
    pair(figure("wall_ns", row.wall_ns), "wall time"), pair(figure("running_ns", row.running_ns), "CPU time"),
    pair(figure("parallelism", row.parallelism, (value) => value?.toFixed(2) ?? "unknown"), `of ${summary.cpus} CPU${summary.cpus === 1 ? "" : "s"} used`),
    pair(figure("runnable_ns", row.runnable_ns), "queued"), pair(figure("processes", row.processes, counted), row.processes === 1 ? "process" : "processes"),
    row.failed > 0 && pair(figure("failed", row.failed, counted), "failed"), !view.range.length && exitText(summary) && pair(exitText(summary), ""), basisTag(basis));
}

function findingsStrip() {
  const basis = wholeBasis(view.range), rest = findings.length - FINDINGS_SHOWN;
  return el("div", { className: "findings", "data-basis": basis },
    el("div", {}, ...findings.slice(0, FINDINGS_SHOWN).map((finding) => findingButton(finding, `top-finding-${finding.rank}`)), !findings.length && el("p", {}, verdictText())),
    basisTag(basis), rest > 0 && link(`${rest} more`, () => update({ tab: "summary" })));
}

export function headline() {
  const section = el("section", { id: "headline", "aria-label": "Headline" });
  watch(["range", "finding"], () => fill(section, figures(), findingsStrip()));
  return section;
}
