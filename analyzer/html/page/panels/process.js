// For the side of the page: one process, or several side by side.
import { callsIn, hasEveryCall } from "page/model/calls.js";
import { childrenByProcess, exitText, hasEveryThread, isJob, processName, processes, threadsByProcess } from "page/model/data.js";
import { basisOf, figuresOfProcess, spanOf, threadFigures, wholeBasis } from "page/model/figures.js";
import { groupBy, overlap, sumOf } from "page/model/lists.js";
import { functionOf, hasSamples, samplesByThread } from "page/model/samples.js";
import { waitsOf } from "page/model/waits.js";
import { select, showThread } from "page/moves.js";
import { waitsTable } from "page/panels/waits.js";
import { el, link } from "page/ui/dom.js";
import { basisTag, block } from "page/ui/figure.js";
import { countOf, duration, moment } from "page/ui/format.js";
import { tableOf } from "page/ui/table.js";
import { update, view } from "page/view.js";

/** @typedef {import("page/model/data.js").Row} Row */

const TIMES = [["alive_ns", "Alive here"], ["running_ns", "CPU"], ["runnable_ns", "Queued"], ["blocked_ns", "Blocked"]];

/** @param {Row} process */
function utidsOf({ upid }) {
  return (threadsByProcess.get(upid) ?? []).map(({ utid }) => utid);
}

/** @param {Row} process */
function lifeText(process) {
  const { start_ns, end_ns } = process, status = exitText(process);
  const birth = start_ns === null ? "began before the recording" : `began at ${moment(start_ns, 1e6)}`;
  const death = end_ns === null ? "outlived it" : `ended at ${moment(end_ns, 1e6)}${status && ` (${status})`}`;
  return `It ${birth}, and ${start_ns !== null && end_ns === null ? "outlived the recording" : death}.`;
}

/** Its running time in each sampled function; or else the time of its traced calls. @param {Row} process @returns {Map<string, number>} */
function functionTimes(process) {
  const span = spanOf(view.range), utids = new Set(utidsOf(process));
  const parts = hasSamples
    ? [...utids].flatMap((utid) => samplesByThread().get(utid) ?? []).filter(({ is_blocked }) => !is_blocked)
      .map((one) => ({ name: functionOf(one.stack_id), ns: overlap(one, span) }))
    : callsIn(view.range).filter(({ utid, is_recursive }) => utids.has(utid) && !is_recursive).map((call) => ({ name: String(call.function), ns: call.dur ?? 0 }));
  return new Map([...groupBy(parts, ({ name }) => name)].map(([name, own]) => [name, sumOf(own, ({ ns }) => ns)]));
}

/** One column for each process. @param {Row[]} list */
function sideBySide(list) {
  const figures = list.map((process) => figuresOfProcess(process, view.range)), times = list.map(functionTimes);
  const columns = (/** @type {(row: Row, i: number) => number} */ valueOf) => [
    { heading: "", kind: "name", cell: (/** @type {Row} */ { name }) => el("span", { title: name }, name) },
    ...list.map(({ pid }, i) => ({ heading: list.length > 1 ? String(pid) : "", cell: (/** @type {Row} */ row) => duration(valueOf(row, i)) })),
  ];
  const functions = [...new Set(times.flatMap((own) => [...own.keys()]))].map((name) => ({ name, ns: sumOf(times, (own) => own.get(name) ?? 0) })).filter(({ ns }) => ns);
  return [
    block("Time", basisOf(threadFigures(view.range).isExact && hasEveryThread), tableOf(columns(({ key }, i) => figures[i][key]), TIMES.map(([key, name]) => ({ key, name })))),
    functions.length > 0 && block(hasSamples ? "Running, by function" : "In traced calls", basisOf(!hasSamples && hasEveryCall),
      tableOf(columns(({ name }, i) => times[i].get(name) ?? 0), functions.sort((a, b) => b.ns - a.ns), { shown: 8 })),
  ];
}

/** @param {Row} process */
function processLink(process) {
  return link(processName(process), () => select({ process: [process.upid] }));
}

/** @param {Row} process */
export function processDetail(process) {
  const parent = processes.get(process.parent_upid), utids = utidsOf(process), waits = waitsOf(view.range), children = childrenByProcess.get(process.upid) ?? [];
  return [
    el("h3", {}, `Process ${process.pid ?? ""}, with ${countOf(utids.length, "thread")}`), el("pre", {}, process.cmdline ?? process.label),
    el("p", {}, lifeText(process), " Parent: ", parent?.in_focus ? processLink(parent) : (parent?.label ?? "not on this page"), ". ",
      process.cgroup && process.cgroup !== "/" && `Cgroup: ${process.cgroup}. `, utids.length > 0 && link("Show it in the timeline", () => showThread(utids[0]))),
    isJob && process.slack_ns > 0 && el("p", { "data-basis": wholeBasis(view.range) },
      `It could have taken ${duration(process.slack_ns)} longer without delaying the end. `, basisTag(wholeBasis(view.range))),
    ...sideBySide([process]), block("Its waits", waits.basis, waitsTable(waits.rows.filter(({ utid, total_ns }) => total_ns && utids.includes(utid)), true)),
    children.length > 0 && block("Its children", "exact", tableOf([
      { heading: "PID", cell: ({ pid }) => pid }, { heading: "Command", kind: "name", cell: processLink }, { heading: "Status", kind: "text", cell: exitText },
    ], children, { shown: 8 })),
  ];
}

/** @param {Row[]} list */
export function comparisonDetail(list) {
  return [
    el("h3", {}, `${list.length} ticked, and pinned in the timeline `, link("Clear", () => update({ compare: [], pins: [] }))),
    ...list.map((process) => el("div", { className: "line" }, `${process.pid} `, processLink(process))), ...sideBySide(list),
  ];
}
