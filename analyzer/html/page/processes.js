// The table of processes, and the comparison of those that are ticked.
import { exitText, processes, scope, threadsByProcess } from "./data.js";
import { counted, duration, el, fill, legend, link, note, sqlOf, tableOf, track } from "./dom.js";
import { ASLEEP, CHANNELS, IO, RUNNABLE, RUNNING, meansByColumn, threadLane, totalsOf } from "./lanes.js";
import { AXIS_HEIGHT, colourOf, fitText, laneFills, paintAxis, paintLane, paintStack, prepareCanvas } from "./paint.js";
import { openProcess } from "./process.js";
import { matches } from "./rows.js";
import { searchBox } from "./timeline.js";
import { ROW_HEIGHT, labelWidth } from "./timeline_paint.js";
import { range, update, view, watch } from "./view.js";

const FIRST_ROWS = 15, MORE_ROWS = 200, STACK_HEIGHT = 110;
const PROCESS_COLUMNS = [["pid", "PID"], ["label", "Command", "name"], ["wall_ns", "Wall"], ["running_ns", "CPU"], ["runnable_ns", "Queued"],
  ["blocked_ns", "Blocked"], ["status", "Status", "text"], ["start_ns", "Life", "wide text"]];

/** @param {number} upid */
export function lanesOfProcess(upid) {
  return (threadsByProcess.get(upid) ?? []).map((thread) => threadLane(thread.utid));
}

/** With its totals for the range. @param {import("./data.js").Row} process @returns {import("./data.js").Row} */
export function inRange(process) {
  const [from, to] = range(), start = Math.max(process.start_ns, from);
  const clipped = { ...process, start_ns: start, wall_ns: Math.max(Math.min(process.end_ns, to) - start, 0), status: exitText(process) };
  if (!view.range.length) return clipped;
  const totals = totalsOf(lanesOfProcess(process.upid), view.range);
  return { ...clipped, running_ns: totals[RUNNING], runnable_ns: totals[RUNNABLE], blocked_ns: totals[ASLEEP] + totals[IO] };
}

/** "-key" is descending. */
function sortOrder() {
  return view.sort || "-running_ns";
}

function sortedProcesses() {
  const [from, to] = range(), key = sortOrder().replace("-", ""), sign = sortOrder().startsWith("-") ? -1 : 1;
  return scope.filter((process) => process.start_ns <= to && process.end_ns >= from && (!view.search || matches(process, view.search)))
    .map(inRange).sort((a, b) => sign * (a[key] < b[key] ? -1 : Number(a[key] > b[key])));
}

/** @param {string[]} column @returns {import("./dom.js").Heading} */
function sortingHeading([key, text, kind]) {
  const first = key.endsWith("_ns") && key !== "start_ns" ? `-${key}` : key, second = first === key ? `-${key}` : key;
  const arrow = sortOrder() === key ? " ▲" : sortOrder() === `-${key}` ? " ▼" : "";
  const button = link(text + arrow, () => {
    update({ sort: sortOrder() === first ? second : first });
    document.getElementById(button.id)?.focus();
  });
  button.id = `sort-${key}`;
  return [button, kind];
}

/** @param {import("./data.js").Row} process */
function processRow(process) {
  const [from, to] = range(), { upid } = process;
  const tick = el("input", { type: "checkbox", checked: view.compare.includes(upid), "aria-label": `Compare ${process.label}`,
    onchange: () => update({ compare: tick.checked ? [...view.compare, upid] : view.compare.filter((other) => other !== upid) }) });
  const time = (/** @type {string} */ key) => el("span", { "data-upid": upid, [`data-${key.replace("_ns", "")}`]: process[key] }, duration(process[key]));
  return [tick, process.pid, link(process.label, () => openProcess(upid)), time("wall_ns"), time("running_ns"), time("runnable_ns"), time("blocked_ns"),
    el("span", { className: process.exit_code || process.exit_signal ? "failed" : "" }, process.status),
    track((process.start_ns - from) / (to - from), ["running", Math.max(process.wall_ns / (to - from), 1e-6)])];
}

/** @param {HTMLCanvasElement} canvas @param {number[]} upids */
function paintComparison(canvas, upids) {
  const { ctx, width } = prepareCanvas(canvas, AXIS_HEIGHT + STACK_HEIGHT + 8 + upids.length * ROW_HEIGHT), left = labelWidth(width), [from, to] = range();
  const box = { x: left, y: AXIS_HEIGHT, width: width - left, height: STACK_HEIGHT }, columns = Math.floor(box.width / 2);
  const sums = meansByColumn(upids.flatMap(lanesOfProcess), from, to, columns);
  const seriesOf = (/** @type {string} */ colour, /** @type {number} */ channel) => ({ colour, values: Array.from({ length: columns }, (_, i) => sums[i * CHANNELS + channel]) });
  paintAxis(ctx, { ...box, height: canvas.clientHeight }, range());
  paintStack(ctx, box, 1, [seriesOf("running", RUNNING), seriesOf("runnable", RUNNABLE), seriesOf("io", IO)]);
  ctx.font = "12px ui-monospace, monospace";
  upids.forEach((upid, i) => {
    const y = AXIS_HEIGHT + STACK_HEIGHT + 8 + i * ROW_HEIGHT, process = processes.get(upid);
    ctx.fillStyle = colourOf("text");
    ctx.fillText(fitText(ctx, `${process?.pid ?? ""} ${process?.label}`, left - 8), 0, y + ROW_HEIGHT / 2);
    paintLane(ctx, { ...box, y: y + 3, height: ROW_HEIGHT - 6 }, range(), lanesOfProcess(upid), laneFills(ctx, false));
  });
}

export function processesPanel() {
  const table = el("div"), canvas = el("canvas", { role: "img", "aria-label": "The ticked processes over time" }), title = el("h3");
  const comparison = el("div", { id: "compared" }, title, canvas, legend([["running", "running"], ["runnable", "queued"], ["io", "in I/O"]]));
  let most = FIRST_ROWS;
  const drawTable = () => {
    const all = sortedProcesses(), more = () => {
      most += MORE_ROWS;
      drawTable();
    };
    fill(table, tableOf([[""], ...PROCESS_COLUMNS.map(sortingHeading)], all.slice(0, most).map(processRow)),
      all.length > most && note(link(`Show more of the ${counted(all.length)}`, more)));
  };
  watch(["range", "search", "sort"], drawTable);
  watch(["range", "compare", "theme", "size"], () => {
    const upids = view.compare.filter((upid) => processes.has(upid));
    comparison.hidden = !upids.length;
    fill(title, `${upids.length} ticked`);
    if (upids.length) paintComparison(canvas, upids);
  });
  return el("section", { id: "processes" }, el("h2", {}, "Processes"),
    el("div", { className: "tools" }, searchBox(), el("span", { className: "note" }, "Tick several to compare them.")), table, comparison, sqlOf("processes"));
}
