// The comparison with an earlier recording.
import { rowsOf } from "page/model/data.js";
import { wholeBasis } from "page/model/figures.js";
import { track } from "page/ui/cells.js";
import { el } from "page/ui/dom.js";
import { block, sqlOf } from "page/ui/figure.js";
import { BUCKET_WORDS, SOURCE_WORDS, duration } from "page/ui/format.js";
import { tableOf } from "page/ui/table.js";
import { view } from "page/view.js";

/** @typedef {import("page/model/data.js").Row} Row */

const CHANGES_SHOWN = 8;
/** @type {Record<string, string>} */
const METRIC_WORDS = {
  wall: "Wall time", cpu: "CPU time", queued: "Time queued", parallelism: "CPUs used", delay_p50: "Queue delay, p50", delay_p90: "Queue delay, p90",
  delay_p99: "Queue delay, p99", delay_p999: "Queue delay, p99.9", delay_max: "Queue delay, longest", failed: "Processes that failed", processes: "Processes",
  switches: "Context switches", at_stake: "Time that the findings cost",
};

/** @param {string} state As in path_summary. */
function stateText(state) {
  return state !== "unknown" && state in SOURCE_WORDS ? `waiting for ${SOURCE_WORDS[state]}` : state;
}

/** @param {string} title @param {string} name A table. @param {(row: Row) => string} nameOf */
function changesBlock(title, name, nameOf) {
  const rows = rowsOf(name).filter(({ change_ns }) => change_ns), most = Math.max(...rows.map(({ change_ns }) => Math.abs(change_ns)));
  return rows.length > 0 && block(title, wholeBasis(view.range), tableOf([
    { heading: "", kind: "name", cell: (row) => el("span", { title: nameOf(row) }, nameOf(row)) }, { heading: "Before", cell: (row) => duration(row.old_ns) },
    { heading: "Now", cell: (row) => duration(row.new_ns) }, { heading: "Change", cell: ({ change_ns }) => `${change_ns > 0 ? "+" : ""}${duration(change_ns)}` },
    { heading: "", kind: "slim", cell: ({ change_ns }) => track(0, [change_ns > 0 ? "path" : "running", Math.abs(change_ns) / most]) },
  ], rows, { shown: CHANGES_SHOWN }));
}

function metricsBlock() {
  return block("Against the baseline", wholeBasis(view.range), tableOf([
    { heading: "", kind: "text", cell: ({ metric }) => METRIC_WORDS[metric] }, { heading: "Before", cell: (row) => row.old_text }, { heading: "Now", cell: (row) => row.new_text },
    { heading: "Change", cell: (row) => row.change_text }, { heading: "Noise", cell: (row) => row.noise_text }, { heading: "Verdict", kind: "text", cell: (row) => row.verdict },
  ], rowsOf("diff_summary"), { shown: 4 }));
}

/** @type {import("page/panels/panel.js").Panel} */
export const baselinePanel = {
  id: "baseline", title: "Against the baseline", isWanted: rowsOf("diff_summary").length > 0, keys: [],
  draw: () => [el("div", { className: "halves" }, metricsBlock(),
    changesBlock("Functions whose own CPU time changed", "diff_functions", (row) => row.function),
    changesBlock("Functions whose blocked time changed", "diff_blocked_functions", (row) => row.function),
    changesBlock("Wall time, by where the CPUs went", "diff_buckets", ({ bucket }) => BUCKET_WORDS[bucket][1]),
    changesBlock("CPU time, by program", "diff_programs", ({ program }) => program),
    changesBlock("The critical path", "diff_path", ({ program, state }) => `${program}, ${stateText(state)}`),
    changesBlock("Lifetimes of matching processes", "diff_processes", ({ command }) => command)), sqlOf("diff_summary")],
};
