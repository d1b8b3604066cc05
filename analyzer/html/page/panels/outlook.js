// What the subject calls for: a job's what-ifs, and a service's pools, stalls and pauses.
import { findings, isJob, processOf, rowsOf, summary, threadName, threadsByPool } from "page/model/data.js";
import { wholeBasis } from "page/model/figures.js";
import { showFinding, showStall, showThread } from "page/moves.js";
import { track } from "page/ui/cells.js";
import { el, link, note } from "page/ui/dom.js";
import { block, sqlOf } from "page/ui/figure.js";
import { countOf, counted, duration, kindText, moment, percent } from "page/ui/format.js";
import { tableOf } from "page/ui/table.js";
import { view } from "page/view.js";

/** @typedef {import("page/model/data.js").Row} Row */

function curesBlock() {
  return block("With a finding cured", wholeBasis(view.range), tableOf([
    { heading: "Finding", kind: "text", cell: ({ rank, kind }) => link(`${rank} ${kindText(kind)}`, () => showFinding(rank)) },
    { heading: "Cure", kind: "prose", cell: ({ suggestion }) => suggestion }, { heading: "Gain", cell: ({ cost_ns }) => duration(cost_ns) },
    { heading: "Of the wall time", cell: ({ cost_ns }) => percent(cost_ns / summary.wall_ns) },
    { heading: "", kind: "slim", cell: ({ cost_ns }) => track(0, ["path", cost_ns / summary.wall_ns]) },
  ], findings));
}

function scalingBlock() {
  const curve = rowsOf("whatif"), speedup = (/** @type {Row} */ row) => row.baseline_ns / row.estimate_ns, best = Math.max(...curve.map(speedup));
  return block("With other numbers of CPUs", wholeBasis(view.range),
    el("p", {}, `A replay with nothing changed and nothing else running takes ${duration(curve[0].baseline_ns)}; ${duration(summary.wall_ns)} was recorded, `,
      `on ${countOf(summary.cpus, "CPU")}. Each speed-up is against that replay.`),
    el("p", {}, `The work is ${duration(curve[0].work_ns)}. Its longest chain is ${duration(curve[0].span_ns)}, which no number of CPUs shortens.`),
    tableOf([
      { heading: "CPUs", cell: ({ cpus }) => cpus }, { heading: "Estimate", cell: (row) => duration(row.estimate_ns) },
      { heading: "At best", cell: (row) => duration(row.lower_ns) }, { heading: "At worst", cell: (row) => duration(row.upper_ns) },
      { heading: "Speed-up", cell: (row) => `${speedup(row).toFixed(2)}×` }, { heading: "", kind: "wide", cell: (row) => track(0, ["running", speedup(row) / best]) },
    ], curve),
    note("Work, sleeps and I/O last as long as they did, with nothing else running, no quota and no pinning. ",
      "There are as many threads as were recorded, and a lock goes to its threads in the recorded order. ",
      "The bounds allow for work that is 1.25 times as fast or as slow."),
    note("Each parent keeps its number of job slots. For other questions, see percept whatif --jobs, --speedup and --speedup-func."));
}

/** @param {Row} pool */
function pidsText({ utid, pid }) {
  const pids = [...new Set(threadsByPool.get(utid)?.map((thread) => processOf(thread.utid).pid))];
  return pids.length > 1 ? `${pids[0]} and ${counted(pids.length - 1)} more` : pid;
}

function poolsBlock() {
  const shares = (/** @type {Row} */ pool, /** @type {string} */ key) =>
    pool[key] / (pool.running_ns + pool.runnable_ns + pool.obstructed_ns + pool.idle_ns + pool.unknown_ns);
  return block("Pools", wholeBasis(view.range), tableOf([
    { heading: "Pool", kind: "name", cell: ({ name, entry, utid }) => link(entry ? `${name}, begun in ${entry}` : name, () => showThread(utid)) },
    { heading: "PID", cell: pidsText },
    { heading: "Threads", cell: (pool) => counted(pool.threads) }, { heading: "CPU", cell: (pool) => duration(pool.running_ns) },
    { heading: "Queued", cell: (pool) => duration(pool.runnable_ns) }, { heading: "Obstructed", cell: (pool) => duration(pool.obstructed_ns) },
    { heading: "Most by", kind: "text", cell: (pool) => pool.obstruction }, { heading: "Headroom", cell: (pool) => percent(pool.headroom) },
    { heading: "Delay p99", cell: (pool) => pool.delay_p99_ns !== null && duration(pool.delay_p99_ns) },
    { heading: "", kind: "wide",
      cell: (pool) => track(0, ["running", shares(pool, "running_ns")], ["runnable", shares(pool, "runnable_ns")], ["io", shares(pool, "obstructed_ns")]) },
  ], rowsOf("pools"), { shown: 10 }));
}

/** @param {Row} row A stall or a pause. @param {string} cause */
function timeLink(row, cause) {
  return link(moment(row.time_ns, 1e6), () => showStall(row, cause));
}

function stallsBlock() {
  return el("div", { id: "stalls" }, block("Stalls, the longest first", wholeBasis(view.range), tableOf([
    { heading: "At", cell: (stall) => timeLink(stall, stall.cause) }, { heading: "For", cell: ({ dur }) => duration(dur) },
    { heading: "Cause", kind: "text", cell: ({ cause }) => cause.replaceAll("_", " ") },
    { heading: "Thread", kind: "name", cell: ({ utid, culprit }) => threadName(utid, culprit) }, { heading: "Function", kind: "name", cell: (stall) => stall.function },
  ], rowsOf("stalls"), { shown: 10 })));
}

function pausesBlock() {
  return block("Pauses, the longest first", wholeBasis(view.range), tableOf([
    { heading: "At", cell: (pause) => timeLink(pause, "cpu") }, { heading: "For", cell: ({ dur }) => duration(dur) },
    { heading: "By", kind: "name", cell: ({ utid }) => threadName(utid) },
  ], rowsOf("pauses"), { shown: 10 }));
}

/** @type {import("page/panels/panel.js").Panel} */
export const whatifPanel = {
  id: "whatif", title: "What if", isWanted: isJob && rowsOf("whatif")[0]?.work_ns > 0, keys: [],
  draw: () => [findings.length > 0 && curesBlock(), scalingBlock(), sqlOf("whatif")],
};
/** @type {import("page/panels/panel.js").Panel} */
export const servicePanel = {
  id: "service", title: "Pools and stalls", isWanted: rowsOf("pools").length > 0, keys: [],
  draw: () => [poolsBlock(), stallsBlock(), rowsOf("pauses").length > 0 && pausesBlock(), sqlOf("pools", "stalls")],
};
