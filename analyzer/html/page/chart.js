// The concurrency chart, on which the reader picks the time that the other panels are about.
import { extent, rowsOf, summary } from "./data.js";
import { el, legend, note } from "./dom.js";
import { AXIS_HEIGHT, colourOf, fitText, paintAxis, paintStack, prepareCanvas } from "./paint.js";
import { update, view, watch } from "./view.js";

const CHART_HEIGHT = 170, CHART_LEFT = 30;
const CHART_SERIES = [["running", "running"], ["runnable", "queued"], ["io", "in I/O"], ["outside", "other work"]];

/** @param {HTMLCanvasElement} canvas @param {number[]} picked */
function paintChart(canvas, picked) {
  const { ctx, width } = prepareCanvas(canvas, CHART_HEIGHT), buckets = rowsOf("concurrency");
  const from = extent.wall_start_ns, length = extent.wall_end_ns - from;
  const box = { x: CHART_LEFT, y: AXIS_HEIGHT, width: width - CHART_LEFT, height: CHART_HEIGHT - AXIS_HEIGHT };
  const xOf = (/** @type {number} */ time) => box.x + Math.min(Math.max((time - from) / length, 0), 1) * box.width;
  const series = CHART_SERIES.map(([colour]) => ({ colour, values: buckets.map((bucket) => bucket[colour]) }));
  paintAxis(ctx, box, [from, from + length]);
  const most = paintStack(ctx, box, summary.cpus, series, [...buckets.map((bucket) => (bucket.time_ns - from) / length), 1]);
  ctx.fillStyle = colourOf("text");
  for (let x = box.x; x < width; x += 8) ctx.fillRect(x, Math.round(box.y + box.height * (1 - summary.cpus / most)), 4, 1);
  rowsOf("marks").forEach((mark, i, marks) => {
    const room = (i + 1 < marks.length ? xOf(marks[i + 1].time_ns) : width) - xOf(mark.time_ns) - 8;
    ctx.fillRect(xOf(mark.time_ns), box.y, 1, box.height);
    if (room > 16) ctx.fillText(fitText(ctx, mark.text, room), xOf(mark.time_ns) + 4, box.y + 8);
  });
  if (!picked.length) return;
  ctx.globalAlpha = 0.7;
  ctx.fillStyle = colourOf("card");
  ctx.fillRect(box.x, box.y, xOf(picked[0]) - box.x, box.height);
  ctx.fillRect(xOf(picked[1]), box.y, width, box.height);
  ctx.globalAlpha = 1;
  ctx.fillStyle = colourOf("link");
  for (const time of picked) ctx.fillRect(xOf(time) - 1, box.y, 2, box.height);
}

/** A range has the edges of buckets, so that sums over it are exact. @param {number} a @param {number} b */
function snapToBuckets(a, b) {
  const from = extent.wall_start_ns, step = rowsOf("concurrency")[0].dur;
  const [low, high] = [Math.min(a, b), Math.max(a, b)].map((time) => from + Math.round((time - from) / step) * step);
  const span = [Math.max(low, from), Math.min(high, extent.wall_end_ns)];
  return span[0] < span[1] ? span : [];
}

/** @param {KeyboardEvent} event */
function pickByKey(event) {
  const [from, to] = view.range.length ? view.range : [extent.wall_start_ns, extent.wall_end_ns], step = (to - from) / 4;
  const left = Math.min(step, from - extent.wall_start_ns), right = Math.min(step, extent.wall_end_ns - to);
  /** @type {Record<string, number[]>} */
  const moves = {
    ArrowLeft: [from - left, to - left], ArrowRight: [from + right, to + right], "+": [from + step, to - step],
    "=": [from + step, to - step], "-": [from - 2 * step, to + 2 * step], Escape: [0, 0],
  };
  const move = moves[event.key];
  if (!move || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  update({ range: snapToBuckets(move[0], move[1]), zoom: [] });
}

export function concurrencyChart() {
  if (!rowsOf("concurrency").length) return null;
  const canvas = el("canvas", { id: "chart", className: "brush", tabIndex: 0, role: "img", "aria-label": "Threads running and queued over time", onkeydown: pickByKey });
  const timeAt = (/** @type {PointerEvent} */ event) =>
    extent.wall_start_ns + ((event.offsetX - CHART_LEFT) / (canvas.clientWidth - CHART_LEFT)) * (extent.wall_end_ns - extent.wall_start_ns);
  let anchor = NaN;
  canvas.onpointerdown = (event) => {
    anchor = timeAt(event);
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => Number.isNaN(anchor) || paintChart(canvas, snapToBuckets(anchor, timeAt(event)));
  canvas.onpointerup = (event) => {
    if (!Number.isNaN(anchor)) update({ range: snapToBuckets(anchor, timeAt(event)), zoom: [] });
    anchor = NaN;
  };
  watch(["range", "theme", "size"], () => paintChart(canvas, view.range));
  return el("div", {}, el("h3", {}, "Threads over time"), canvas, legend(CHART_SERIES),
    note("The dashed line is the number of usable CPUs. Drag to pick a time range, and click to clear it; or use + − ← → and Esc."));
}
