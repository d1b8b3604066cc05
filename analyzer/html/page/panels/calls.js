// Traced functions and spans: their times, the slowest calls, and percentiles over time.
import { callSummary, calls, callsIn, hasEveryCall } from "page/model/calls.js";
import { rowsOf, threadName } from "page/model/data.js";
import { spanOf } from "page/model/figures.js";
import { groupBy } from "page/model/lists.js";
import { showCall } from "page/moves.js";
import { AXIS_HEIGHT, paintAxis, paintText, prepareCanvas, scaleOf } from "page/ui/canvas.js";
import { track } from "page/ui/cells.js";
import { el, link } from "page/ui/dom.js";
import { block, figure, sqlOf } from "page/ui/figure.js";
import { countOf, counted, duration, moment } from "page/ui/format.js";
import { colourOf, legend } from "page/ui/looks.js";
import { tableOf } from "page/ui/table.js";
import { callName } from "page/ui/words.js";
import { view } from "page/view.js";

/** @typedef {import("page/model/data.js").Row} Row */

const SERIES_HEIGHT = 120, SERIES_LEFT = 56, SLOW_SHOWN = 12;
/** A key, a look, and its name. */
const SERIES = [["max_ns", "path", "max"], ["p99_ns", "runnable", "p99"], ["p90_ns", "outside", "p90"], ["p50_ns", "running", "p50"]];
const TIMES = [["total_ns", "Total"], ["p50_ns", "p50"], ["p90_ns", "p90"], ["p99_ns", "p99"], ["max_ns", "Max"]];

function functionsBlock() {
  const { rows, basis } = callSummary(view.range);
  return block("Each function's calls", basis, tableOf([
    { heading: "Function", kind: "name", cell: (row) => row.function },
    { heading: "Count", cell: (row) => figure(`call:${row.function}:count`, row.count, (count) => countOf(count, "call")) },
    ...TIMES.map(([key, heading]) => ({ heading, cell: (/** @type {Row} */ row) => figure(`call:${row.function}:${key}`, row[key]) })),
  ], rows, { shown: 10 }));
}

function slowBlock() {
  const slow = callsIn(view.range).filter(({ dur, is_recursive }) => dur !== null && !is_recursive).sort((a, b) => b.dur - a.dur).slice(0, SLOW_SHOWN);
  const shareOf = (/** @type {number | null} */ ns) => (ns ?? 0) / slow[0].dur;
  return el("div", { id: "slow" }, block(hasEveryCall ? "The slowest calls" : `The slowest calls, of the recording's ${counted(calls.length)} longest`, "exact", tableOf([
    { heading: "At", cell: ({ id, from }) => link(moment(from, 1e5), () => showCall(id)) }, { heading: "Took", cell: ({ dur }) => duration(dur) },
    { heading: "Call", kind: "name", cell: callName }, { heading: "Thread", kind: "name", cell: ({ utid }) => threadName(utid) },
    { heading: "Running", cell: (call) => duration(call.running_ns) },
    { heading: "Queued", cell: (call) => duration(call.runnable_ns) }, { heading: "Blocked", cell: (call) => duration(call.blocked_ns) },
    { heading: "", kind: "wide", cell: (call) => track(0, ["running", shareOf(call.running_ns)], ["runnable", shareOf(call.runnable_ns)], ["asleep", shareOf(call.blocked_ns)]) },
  ], slow)));
}

/** On a log scale. @param {HTMLCanvasElement} canvas @param {Row[]} intervals */
function paintPercentiles(canvas, intervals) {
  const { ctx, box: whole } = prepareCanvas(canvas, SERIES_HEIGHT), span = spanOf(view.range), box = { ...whole, x: SERIES_LEFT, width: whole.width - SERIES_LEFT };
  const low = Math.floor(Math.log10(Math.min(...intervals.map((row) => row.p50_ns + 1)))), xOf = scaleOf(box, span);
  const high = Math.max(Math.ceil(Math.log10(Math.max(...intervals.map((row) => row.max_ns + 1)))), low + 1);
  const yOf = (/** @type {number} */ ns) => AXIS_HEIGHT + (SERIES_HEIGHT - AXIS_HEIGHT - 8) * (1 - (Math.log10(ns + 1) - low) / (high - low));
  paintAxis(ctx, box, span);
  for (let power = low; power <= high; power++) paintText(ctx, duration(10 ** power), { x: 0, y: yOf(10 ** power), width: SERIES_LEFT, height: 0 }, "dim");
  for (const [key, colour] of SERIES) {
    ctx.fillStyle = colourOf(colour);
    for (const row of intervals) ctx.fillRect(xOf(row.time_ns), yOf(row[key]) - 1, xOf(row.time_ns + row.dur) - xOf(row.time_ns), 2.5);
  }
}

function seriesBlocks() {
  const [from, to] = spanOf(view.range), inRange = rowsOf("call_series").filter(({ time_ns, dur }) => time_ns < to && time_ns + dur > from);
  return [...groupBy(inRange, (row) => row.function)].map(([name, intervals]) => {
    const canvas = el("canvas", { role: "img", "aria-label": `Durations of ${name} over time` });
    // It has no width until it is on the page.
    requestAnimationFrame(() => paintPercentiles(canvas, intervals));
    return block(`${name}, for each ${duration(intervals[0].dur)}`, view.range.length ? "approximate" : "exact", canvas);
  });
}

/** @type {import("page/panels/panel.js").Panel} */
export const callsPanel = {
  id: "calls", title: "Calls", isWanted: calls.length > 0, keys: ["theme", "size"],
  draw: () => [functionsBlock(), slowBlock(), ...seriesBlocks(), legend(SERIES.map(([, look, text]) => [look, text])), sqlOf("calls", "call_series")],
};
