// What the subject calls for: a job's what-ifs, and a service's pools, stalls and pauses.
import { findings, isJob, rowsOf, summary, threadName } from "page/model/data.js";
import { wholeBasis } from "page/model/figures.js";
import { RUNNING } from "page/model/lanes.js";
import { channelsOfStall, showEpisode, showFinding, showThread } from "page/moves.js";
import { block, el, link, note, sqlOf } from "page/ui/dom.js";
import { counted, duration, kindText, moment, percent } from "page/ui/format.js";
import { tableOf, track } from "page/ui/table.js";
import { view } from "page/view.js";

/** @typedef {import("page/model/data.js").Row} Row */

function curesBlock() {
  return block("With a finding cured", wholeBasis(view.range), tableOf([
    { heading: "Finding", kind: "text", cell: ({ rank, kind }) => link(`${rank} ${kindText(kind)}`, () => showFinding(rank)) },
    { heading: "Cure", kind: "name", cell: ({ suggestion }) => el("span", { title: suggestion }, suggestion) }, { heading: "Gain", cell: ({ cost_ns }) => duration(cost_ns) },
    { heading: "Of the wall time", cell: ({ cost_ns }) => percent(cost_ns / summary.wall_ns) },
    { heading: "", kind: "wide", cell: ({ cost_ns }) => track(0, ["path", cost_ns / summary.wall_ns]) },
  ], findings));
}

function scalingBlock() {
  const curve = rowsOf("whatif"), speedup = (/** @type {Row} */ row) => row.baseline_ns / row.estimate_ns, best = Math.max(...curve.map(speedup));
  return block("With other numbers of CPUs", wholeBasis(view.range),
    el("p", {}, `The work is ${duration(curve[0].work_ns)}. Its longest chain is ${duration(curve[0].span_ns)}, which no number of CPUs shortens.`),
    tableOf([
      { heading: "CPUs", cell: ({ cpus }) => (cpus === summary.cpus ? `${cpus} (as recorded)` : cpus) }, { heading: "Estimate", cell: (row) => duration(row.estimate_ns) },
      { heading: "At best", cell: (row) => duration(row.lower_ns) }, { heading: "At worst", cell: (row) => duration(row.upper_ns) },
      { heading: "Speed-up", cell: (row) => `${speedup(row).toFixed(2)}×` }, { heading: "", kind: "wide", cell: (row) => track(0, ["running", speedup(row) / best]) },
    ], curve), note("Each parent keeps its number of job slots. For other questions, see percept whatif --jobs, --speedup and --speedup-func."));
}

function poolsBlock() {
  const shares = (/** @type {Row} */ pool, /** @type {string} */ key) =>
    pool[key] / (pool.running_ns + pool.runnable_ns + pool.obstructed_ns + pool.idle_ns + pool.unknown_ns);
  return block("Pools", wholeBasis(view.range), tableOf([
    { heading: "Pool", kind: "name", cell: ({ name, entry, utid }) => link(entry ? `${name}, begun in ${entry}` : name, () => showThread(utid)) },
    { heading: "PID", cell: ({ pid }) => pid }, { heading: "Threads", cell: (pool) => counted(pool.threads) }, { heading: "CPU", cell: (pool) => duration(pool.running_ns) },
    { heading: "Queued", cell: (pool) => duration(pool.runnable_ns) }, { heading: "Obstructed", cell: (pool) => duration(pool.obstructed_ns) },
    { heading: "Most by", kind: "text", cell: (pool) => pool.obstruction }, { heading: "Headroom", cell: (pool) => percent(pool.headroom) },
    { heading: "Delay p99", cell: (pool) => pool.delay_p99_ns !== null && duration(pool.delay_p99_ns) },
    { heading: "", kind: "wide",
      cell: (pool) => track(0, ["running", shares(pool, "running_ns")], ["runnable", shares(pool, "runnable_ns")], ["io", shares(pool, "obstructed_ns")]) },
  ], rowsOf("pools"), { shown: 10 }));
}

/** @param {Row} row A stall or a pause. @param {number[]} channels */
function timeLink({ time_ns, dur, utid }, channels) {
  return link(moment(time_ns, 1e6), () => showEpisode({ from: time_ns, to: time_ns + dur }, utid, channels));
}

function stallsBlock() {
  return el("div", { id: "stalls" }, block("Stalls, the longest first", wholeBasis(view.range), tableOf([
    { heading: "At", cell: (stall) => timeLink(stall, channelsOfStall(stall.cause)) }, { heading: "For", cell: ({ dur }) => duration(dur) },
    { heading: "Cause", kind: "text", cell: ({ cause }) => cause.replaceAll("_", " ") }, { heading: "Thread", kind: "name", cell: ({ culprit }) => culprit },
    { heading: "Function", kind: "name", cell: (stall) => stall.function },
  ], rowsOf("stalls"), { shown: 10 })));
}

function pausesBlock() {
  return block("Pauses, the longest first", wholeBasis(view.range), tableOf([
    { heading: "At", cell: (pause) => timeLink(pause, [RUNNING]) }, { heading: "For", cell: ({ dur }) => duration(dur) },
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
