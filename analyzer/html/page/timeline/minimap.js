// The whole recording in one strip: how many threads were active, the findings, and the part that the timeline shows.
import { extent, findings, rowsOf, summary, wholeSpan } from "page/model/data.js";
import { zoomAround } from "page/moves.js";
import { prepareCanvas, scaleOf } from "page/ui/canvas.js";
import { el } from "page/ui/dom.js";
import { colourOf } from "page/ui/looks.js";
import { adjust, clipped, settle, update, view, watch } from "page/view.js";

/** The columns of the table `concurrency`, which are colours too. */
const SERIES = ["running", "runnable", "io", "outside"];
const FINDINGS_HEIGHT = 5, DRAG_PIXELS = 3;

/** @param {CanvasRenderingContext2D} ctx @param {import("page/ui/canvas.js").Box} box */
function paintConcurrency(ctx, box) {
  const buckets = rowsOf("concurrency"), xOf = scaleOf(box, wholeSpan), tops = buckets.map(() => 0);
  const totals = buckets.map((bucket) => SERIES.reduce((sum, key) => sum + bucket[key], 0)).sort((a, b) => a - b);
  // A few spikes are cut off, or they would flatten all the rest.
  const most = Math.max(summary.cpus * 1.15, Math.min((totals[Math.floor(0.98 * (totals.length - 1))] ?? 0) * 1.1, 4 * summary.cpus));
  const yOf = (/** @type {number} */ value) => box.y + box.height * (1 - Math.min(value / most, 1));
  for (const key of SERIES) {
    const trace = (/** @type {number} */ i) => [0, buckets[i].dur].map((offset) => [xOf(buckets[i].time_ns + offset), yOf(tops[i])]);
    const floor = buckets.flatMap((_, i) => trace(i)).reverse();
    buckets.forEach((bucket, i) => (tops[i] += bucket[key]));
    ctx.beginPath();
    for (const [x, y] of [...floor, ...buckets.flatMap((_, i) => trace(i))]) ctx.lineTo(x, y);
    ctx.fillStyle = colourOf(key);
    ctx.fill();
  }
  ctx.fillStyle = colourOf("text");
  for (let x = xOf(extent.wall_start_ns); x < xOf(extent.wall_end_ns); x += 8) ctx.fillRect(x, Math.round(yOf(summary.cpus)), 4, 1);
}

/** @param {HTMLCanvasElement} canvas */
function paintWhole(canvas) {
  const { ctx, box } = prepareCanvas(canvas), xOf = scaleOf(box, wholeSpan);
  paintConcurrency(ctx, { ...box, y: FINDINGS_HEIGHT + 1, height: box.height - FINDINGS_HEIGHT - 1 });
  ctx.fillStyle = colourOf("path");
  for (const { from, to } of findings) ctx.fillRect(xOf(from), 0, Math.max(xOf(to) - xOf(from) - 1, 2), FINDINGS_HEIGHT - 1);
}

/** @param {HTMLElement} element @param {number[]} span It is hidden if this is empty. */
function place(element, span) {
  const [left, right] = span.map((time) => (100 * (time - wholeSpan[0])) / (wholeSpan[1] - wholeSpan[0]));
  element.hidden = !span.length;
  Object.assign(element.style, { left: `${left}%`, width: `${right - left}%` });
}

export function minimap() {
  const canvas = el("canvas", { id: "chart", role: "img", "aria-label": "Threads running and queued over the whole recording" });
  const sight = el("div", { className: "sight" }), range = el("div", { className: "chosen" });
  const holder = el("div", { id: "minimap", title: "Drag to pick a range, and click to move there. The dashed line is the number of usable CPUs." }, canvas, sight, range);
  const timeAt = (/** @type {number} */ x) => wholeSpan[0] + ((x - holder.getBoundingClientRect().left) / holder.clientWidth) * (wholeSpan[1] - wholeSpan[0]);
  let anchor = NaN;
  const dragged = (/** @type {PointerEvent} */ { clientX }) =>
    (Math.abs(clientX - anchor) >= DRAG_PIXELS ? clipped([timeAt(Math.min(anchor, clientX)), timeAt(Math.max(anchor, clientX))]) : []);
  holder.onpointerdown = (event) => {
    anchor = event.clientX;
    holder.setPointerCapture(event.pointerId);
  };
  holder.onpointermove = (event) => dragged(event).length && place(range, dragged(event));
  holder.onpointercancel = () => {
    anchor = NaN;
    place(range, view.range);
  };
  holder.onpointerup = (event) => {
    const [from, to] = dragged(event), half = (view.zoom[1] - view.zoom[0]) / 2;
    if (to) update({ range: [from, to], zoom: zoomAround({ from, to }, 0.05) });
    else if (half) adjust({ zoom: zoomAround({ from: timeAt(anchor) - half, to: timeAt(anchor) + half }, 0) });
    settle();
    anchor = NaN;
  };
  watch(["theme", "size"], () => paintWhole(canvas));
  watch(["zoom"], () => place(sight, view.zoom));
  watch(["range"], () => place(range, view.range));
  return holder;
}
