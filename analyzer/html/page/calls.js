// Traced functions: percentiles over time, the slow calls, and a flame graph.
import { groupBy, rowsOf } from "./data.js";
import { counted, duration, el, fill, legend, link, moment, sqlOf, tableOf, track } from "./dom.js";
import { AXIS_HEIGHT, colourOf, paintAxis, prepareCanvas } from "./paint.js";
import { pickStretch, range, watch } from "./view.js";

const SERIES_HEIGHT = 130, SERIES_LEFT = 56, SLOW_SHOWN = 12, FLAME_ROW = 20;
const PERCENTILE_STYLES = [["max_ns", "path", "max"], ["p99_ns", "runnable", "p99"], ["p90_ns", "timer", "p90"], ["p50_ns", "running", "p50"]];

/** On a log scale. @param {HTMLCanvasElement} canvas @param {import("./data.js").Row[]} intervals */
function paintPercentiles(canvas, intervals) {
  const { ctx, width } = prepareCanvas(canvas, SERIES_HEIGHT), [from, to] = range();
  const box = { x: SERIES_LEFT, y: AXIS_HEIGHT, width: width - SERIES_LEFT, height: SERIES_HEIGHT - AXIS_HEIGHT - 8 };
  const low = Math.floor(Math.log10(Math.min(...intervals.map((row) => row.p50_ns + 1))));
  const high = Math.max(Math.ceil(Math.log10(Math.max(...intervals.map((row) => row.max_ns + 1)))), low + 1);
  const xOf = (/** @type {number} */ time) => box.x + Math.max((time - from) / (to - from), 0) * box.width;
  const yOf = (/** @type {number} */ ns) => box.y + box.height * (1 - (Math.log10(ns + 1) - low) / (high - low));
  paintAxis(ctx, box, range());
  ctx.fillStyle = colourOf("dim");
  for (let power = low; power <= high; power++) ctx.fillText(duration(10 ** power), 0, yOf(10 ** power));
  for (const [key, colour] of PERCENTILE_STYLES) {
    ctx.fillStyle = colourOf(colour);
    for (const row of intervals) ctx.fillRect(xOf(row.time_ns), yOf(row[key]) - 1, xOf(row.time_ns + row.dur) - xOf(row.time_ns), 2.5);
  }
}

/** @param {HTMLElement} parent */
function drawPercentiles(parent) {
  const [from, to] = range();
  fill(parent);
  for (const [name, intervals] of groupBy(rowsOf("call_series").filter((row) => row.time_ns < to && row.time_ns + row.dur > from), (row) => row.function)) {
    const canvas = el("canvas", { role: "img", "aria-label": `Durations of ${name} over time` });
    const count = intervals.reduce((sum, row) => sum + row.count, 0);
    parent.append(el("h3", {}, `${name}: ${counted(count)} calls, for each ${duration(intervals[0].dur)}`), canvas);
    paintPercentiles(canvas, intervals);
  }
}

function slowCalls() {
  const [from, to] = range(), calls = rowsOf("slow_calls").filter(({ time_ns }) => time_ns >= from && time_ns < to).slice(0, SLOW_SHOWN);
  return tableOf([["At"], ["Took"], ["Call", "name"], ["Running"], ["Queued"], ["Blocked"], ["On", "text"], ["", "wide"]], calls.map((call) => [
    link(moment(call.time_ns, 1e5), () => pickStretch(call.utid, call.time_ns, call.dur)), duration(call.dur),
    `${call.function}(${call.args ?? ""})${call.result === null ? "" : ` = ${call.result}`}`,
    duration(call.running_ns), duration(call.runnable_ns), duration(call.blocked_ns), call.blocked_on,
    track(0, ["running", call.running_ns / calls[0].dur], ["runnable", call.runnable_ns / calls[0].dur], ["serial", call.blocked_ns / calls[0].dur]),
  ]));
}

function flameGraph() {
  const stacks = rowsOf("stacks").map(({ stack, self_ns }) => ({ frames: String(stack).split(";"), ns: Number(self_ns) }));
  const sum = (/** @type {typeof stacks} */ group) => group.reduce((total, { ns }) => total + ns, 0);
  const whole = sum(stacks), graph = el("div", { className: "flame", id: "flame" }), pending = [{ group: stacks, depth: 0, left: 0 }];
  let deepest = 0;
  for (let next; (next = pending.pop()); ) {
    const { depth } = next;
    let { left } = next;
    for (const [name, group] of groupBy(next.group.filter(({ frames }) => frames.length > depth), ({ frames }) => frames[depth])) {
      const share = sum(group) / whole;
      if (!(share > 0.002)) continue;
      graph.append(el("div", { title: `${name}: ${duration(sum(group))}`, style: { left: `${100 * left}%`, width: `${100 * share}%`, top: `${depth * FLAME_ROW}px` } }, name));
      pending.push({ group, depth: depth + 1, left });
      deepest = Math.max(deepest, depth + 1);
      left += share;
    }
  }
  graph.style.height = `${deepest * FLAME_ROW}px`;
  return graph;
}

export function callsPanel() {
  if (!rowsOf("slow_calls").length) return null;
  const series = el("div"), slow = el("div", { id: "slow" });
  watch(["range", "theme", "size"], () => drawPercentiles(series));
  watch(["range"], () => fill(slow, slowCalls()));
  return el("section", { id: "calls" }, el("h2", {}, "Traced functions"), series, legend(PERCENTILE_STYLES.map(([, colour, text]) => [colour, text])),
    el("h3", {}, "The slowest calls"), slow, el("h3", {}, "Time by stack, over the whole recording"), flameGraph(), sqlOf("call_series", "slow_calls", "stacks"));
}
