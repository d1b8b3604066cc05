// The tables of threads and of processes.
import { exitText, hasEveryThread, payload, processName, scopeThreads, threadName, threadsByProcess } from "page/model/data.js";
import { basisOf, figuresOfProcess, lastOf, processesIn, spanOf, threadFigures } from "page/model/figures.js";
import { path } from "page/model/lanes.js";
import { contains } from "page/model/search.js";
import { select, showThread } from "page/moves.js";
import { track } from "page/ui/cells.js";
import { el, link, note } from "page/ui/dom.js";
import { block, figure, sqlOf } from "page/ui/figure.js";
import { countOf } from "page/ui/format.js";
import { tableOf } from "page/ui/table.js";
import { toggled, view } from "page/view.js";

/** @typedef {import("page/model/data.js").Row} Row */
/** @typedef {import("page/ui/cells.js").Column} Column */

/** @param {string} owner "thread" or "process". @param {string} idKey @param {string[][]} columns Keys and headings. @returns {Column[]} */
function timeColumns(owner, idKey, columns) {
  const onPath = path.length ? [["path_ns", payload.is_path_merged ? "On the path, approximately" : "On the path"]] : [];
  return [...columns, ...onPath].map(([key, heading]) => ({
    heading, key, cell: (row) => el("span", key === "path_ns" && payload.is_path_merged ? { "data-basis": "approximate" } : {}, figure(`${owner}:${row[idKey]}:${key}`, row[key])),
  }));
}

function filterNote() {
  return view.filter && note(`Only those that match the lanes' filter, "${view.filter}".`);
}

function drawThreads() {
  const { rows, isExact } = threadFigures(view.range);
  const shown = [...rows.values()].map((row) => ({ ...row, label: threadName(row.utid) })).filter(({ label }) => contains(label, view.filter));
  return [block(countOf(shown.length, "thread"), basisOf(isExact), filterNote(), tableOf([
    { heading: "TID", key: "tid", cell: ({ tid }) => tid }, { heading: "Thread", key: "label", kind: "name", cell: ({ label, utid }) => link(label, () => showThread(utid)) },
    ...timeColumns("thread", "utid", [["running_ns", "CPU"], ["runnable_ns", "Queued"], ["sleeping_ns", "Asleep"], ["io_ns", "I/O"], ["unknown_ns", "Unknown"]]),
  ], shown, { order: "-running_ns" })), sqlOf("threads")];
}

/** Its first thread is pinned too, so that the lanes lie side by side. @param {Row} process */
function tick({ upid, name }) {
  const isTicked = view.compare.includes(upid), utid = threadsByProcess.get(upid)?.[0].utid, pins = view.pins.filter((other) => other !== utid);
  return el("input", { type: "checkbox", id: `tick-${upid}`, checked: isTicked, "aria-label": `Compare ${name}`,
    onchange: () => select({ compare: toggled(view.compare, upid), pins: isTicked ? pins : [...pins, utid] }) });
}

function drawProcesses() {
  const [from, to] = spanOf(view.range);
  const rows = processesIn(view.range).filter(({ start_ns }) => (start_ns ?? from) <= lastOf([from, to]))
    .filter((process) => contains(`${processName(process)} ${process.pid} ${process.cmdline ?? ""}`, view.filter))
    .map((process) => figuresOfProcess(process, view.range)).map((row) => ({ ...row, name: processName(row), status: row.hasEnded ? exitText(row) : "" }));
  return [block(countOf(rows.length, "process", "processes"), basisOf(threadFigures(view.range).isExact && hasEveryThread), filterNote(), tableOf([
    { heading: "Compare", cell: tick }, { heading: "PID", key: "pid", cell: ({ pid }) => pid },
    { heading: "Command", key: "name", kind: "name", cell: ({ name, upid }) => link(name, () => select({ process: [upid] })) },
    ...timeColumns("process", "upid", [["alive_ns", "Alive here"], ["running_ns", "CPU"], ["runnable_ns", "Queued"], ["blocked_ns", "Blocked"]]),
    { heading: "Status", key: "status", kind: "text", cell: ({ status, exit_code, exit_signal }) => el("span", { className: exit_code || exit_signal ? "failed" : "" }, status) },
    { heading: "When", key: "from", kind: "wide text", cell: (row) => track((row.from - from) / (to - from), ["running", Math.max(row.alive_ns / (to - from), 1e-6)]) },
  ], rows, { order: "-running_ns" })), sqlOf("processes")];
}

/** @type {import("page/panels/panel.js").Panel} */
export const threadsPanel = { id: "threads", title: "Threads", isWanted: scopeThreads.length > 0, keys: ["sort", "filter"], draw: drawThreads };
/** @type {import("page/panels/panel.js").Panel} */
export const processesPanel = { id: "processes", title: "Processes", isWanted: scopeThreads.length > 0, keys: ["sort", "filter", "compare"], draw: drawProcesses };
