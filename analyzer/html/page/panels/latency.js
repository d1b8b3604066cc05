// Waits for a CPU: percentiles, and a histogram that leads to the worst cases.
import { rowsOf, threadName } from "page/model/data.js";
import { delayHistogram, delaySummary, powerOf, worstDelays } from "page/model/delays.js";
import { showStretch } from "page/moves.js";
import { track } from "page/ui/cells.js";
import { el, link, note } from "page/ui/dom.js";
import { block, figure, sqlOf } from "page/ui/figure.js";
import { counted, duration, moment } from "page/ui/format.js";
import { tableOf } from "page/ui/table.js";
import { update, view } from "page/view.js";

const WORST_SHOWN = 12;
const PERCENTILES = [["p50_ns", "p50"], ["p90_ns", "p90"], ["p99_ns", "p99"], ["p999_ns", "p99.9"], ["max_ns", "Max"], ["total_ns", "Total"]];

function percentilesBlock() {
  const { rows, basis } = delaySummary(view.range);
  return block("Waits for a CPU; percentiles are within 1%", basis, tableOf([
    { heading: "After", kind: "text", cell: ({ kind }) => (kind === "wakeup" ? "a wake-up" : "a preemption") },
    { heading: "Count", cell: ({ kind, count }) => figure(`delay:${kind}:count`, count, counted) },
    ...PERCENTILES.map(([key, heading]) => ({ heading, cell: (/** @type {import("page/model/data.js").Row} */ row) => figure(`delay:${row.kind}:${key}`, row[key]) })),
  ], rows));
}

function histogramBlock() {
  const { counts, basis } = delayHistogram(view.range), totals = counts.map(([a, b]) => a + b), most = Math.max(...totals);
  const rows = counts.map(([wakeups, preemptions], power) => ({ power, wakeups, preemptions })).filter(({ power }) => totals[power]);
  const band = (/** @type {number} */ power) => link(`${view.band[0] === power ? "▸ " : ""}${duration(power && 2 ** power)} – ${duration(2 ** (power + 1))}`,
    () => update({ band: view.band[0] === power ? [] : [power] }), { id: `band-${power}` });
  return block("By length; choose one to see its cases", basis, tableOf([
    { heading: "Delay", kind: "text", cell: ({ power }) => band(power) },
    { heading: "Wake-ups", cell: ({ power, wakeups }) => figure(`delays:${power}:wakeups`, wakeups, counted) },
    { heading: "Preemptions", cell: ({ power, preemptions }) => figure(`delays:${power}:preemptions`, preemptions, counted) },
    { heading: "", kind: "wide", cell: ({ wakeups, preemptions }) => track(0, ["runnable", (wakeups + preemptions) / most]) },
  ], rows));
}

function worstBlock() {
  const { rows, isComplete } = worstDelays(view.range), cases = rows.filter(({ dur }) => !view.band.length || powerOf(dur) === view.band[0]).slice(0, WORST_SHOWN);
  const title = isComplete && (view.range.length || !view.band.length) ? "The worst" : "Those that are among the recording's 1,000 worst";
  return el("div", { id: "worst" }, block(title, "exact", tableOf([
    { heading: "At", cell: ({ utid, time_ns, dur }) => link(moment(time_ns, 1e5), () => showStretch(utid, { from: time_ns, to: time_ns + dur })) },
    { heading: "Delay", cell: ({ dur }) => duration(dur) }, { heading: "Thread", kind: "name", cell: ({ utid, thread }) => threadName(utid, thread) },
    { heading: "CPU held by", kind: "name", cell: ({ culprit_utid, culprit }) => culprit !== undefined && threadName(culprit_utid, culprit ?? "(idle or unknown)") },
    { heading: "For", cell: ({ held_ns }) => held_ns !== undefined && held_ns !== null && duration(held_ns) },
  ], cases)));
}

/** @type {import("page/panels/panel.js").Panel} */
export const latencyPanel = {
  id: "latency", title: "Latency", isWanted: rowsOf("latency").length > 0, keys: ["band"],
  draw: () => [percentilesBlock(), el("div", { className: "halves" }, worstBlock(), histogramBlock()),
    view.range.length > 0 && note("A wait counts if it both begins and ends in the range."), sqlOf("latency", "worst")],
};
