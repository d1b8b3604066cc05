// Draws what lies across the rows: the strips at the top, the critical path, the selection, the range and a measurement.
import { callsById } from "page/model/calls.js";
import { cpuLane, path } from "page/model/lanes.js";
import { stretchAt, within } from "page/model/lists.js";
import { pickedSegment, wakeOf } from "page/moves.js";
import { LANE_HEIGHT, STRIP_HEIGHT, marks, phases } from "page/timeline/layout.js";
import { AXIS_HEIGHT, LETTER_WIDTH, paintText } from "page/ui/canvas.js";
import { duration, kindText } from "page/ui/format.js";
import { colourOf } from "page/ui/looks.js";
import { view } from "page/view.js";

/** @typedef {import("page/timeline/layout.js").Layout} Layout */
/** @typedef {CanvasRenderingContext2D} Context */

/** @param {Context} ctx @param {Layout} layout */
export function paintStrips(ctx, { left, width, height, span, xOf }) {
  const markY = AXIS_HEIGHT + (phases.length ? STRIP_HEIGHT : 0);
  if (phases.length) paintText(ctx, "phases", { x: 12, y: AXIS_HEIGHT, width: left - 12, height: STRIP_HEIGHT }, "dim");
  if (marks.length) paintText(ctx, "marks", { x: 12, y: markY, width: left - 12, height: STRIP_HEIGHT }, "dim");
  for (const { from, to, finding, label } of within(phases, span)) {
    const x = Math.max(Math.round(xOf(from)), left), box = { x, y: AXIS_HEIGHT + 1, width: Math.max(Math.round(xOf(to)) - x - 1, 1), height: STRIP_HEIGHT - 2 };
    ctx.fillStyle = colourOf(finding ? "finding" : "back");
    ctx.fillRect(box.x, box.y, box.width, box.height);
    paintText(ctx, [finding && `${finding.rank} ${kindText(finding.kind)}`, label].filter(Boolean).join(": "), box, finding ? "text" : "dim");
  }
  marks.forEach(({ time_ns, text }, index) => {
    const x = Math.round(xOf(time_ns)), isSelected = view.mark[0] === index;
    if (time_ns < span[0] || time_ns > span[1]) return;
    ctx.fillStyle = colourOf(isSelected ? "link" : "dim");
    ctx.fillRect(x, markY + 1, isSelected ? 2 : 1, isSelected ? height : STRIP_HEIGHT);
    paintText(ctx, text, { x, y: markY, width: (index + 1 < marks.length ? xOf(marks[index + 1].time_ns) : width) - x, height: STRIP_HEIGHT }, "text");
  });
}

/** The bottom of a row, or just beyond the rows if it is scrolled away. @param {Layout} layout @param {number} index */
function bottomOf({ yOf, rowHeight, fixed, top, height }, index) {
  const y = yOf(index) + rowHeight;
  return index < fixed ? y : Math.min(Math.max(y, top + fixed * rowHeight), height + rowHeight);
}

/** A line under each thread while the path is on it, and across to the next. @param {Context} ctx @param {Layout} layout */
function paintPath(ctx, layout) {
  const { xOf, rows } = layout;
  /** What has been drawn last in each row, and across the rows. @type {Map<number, number>} */
  const reached = new Map();
  let lastY = NaN, lastCrossing = -Infinity;
  ctx.fillStyle = colourOf("path");
  for (const { from, to, utid } of within(path, layout.span)) {
    const index = rows.ofThread.get(utid), left = Math.round(xOf(from)), right = Math.round(xOf(to));
    if (index === undefined) continue;
    const y = Math.round(bottomOf(layout, index)) - 2;
    if (right > left || reached.get(y) !== left) ctx.fillRect(left, y - 1, Math.max(right - left, 1), 3);
    // Crossings side by side would hide the lanes.
    if (y !== lastY && left - lastCrossing > 6) ctx.fillRect(left, Math.min(y, lastY), 1, Math.abs(y - lastY));
    if (y !== lastY) lastCrossing = left;
    reached.set(y, left);
    lastY = y;
  }
}

/** @param {Context} ctx @param {Layout} layout @param {number} index The selected row. */
function paintSelection(ctx, layout, index) {
  const { xOf, rows } = layout, segment = pickedSegment();
  const slice = segment ?? callsById.get(view.call[0]) ?? (view.cpu.length ? stretchAt(cpuLane(view.cpu[0]), view.cpu[1]) : undefined);
  if (!slice || index < 0) return;
  const middleOf = (/** @type {number} */ row) => bottomOf(layout, row) - LANE_HEIGHT / 2, wake = segment && wakeOf(segment), waker = wake && rows.ofThread.get(wake.utid);
  ctx.strokeStyle = ctx.fillStyle = colourOf("text");
  ctx.lineWidth = 2;
  ctx.strokeRect(Math.round(xOf(slice.from)), middleOf(index) - LANE_HEIGHT / 2 + 1, Math.max(Math.round(xOf(slice.to) - xOf(slice.from)), 1), LANE_HEIGHT - 2);
  if (!wake || waker === undefined || waker === index) return;
  // An arrow from the waker.
  const x = Math.round(xOf(wake.time)), way = Math.sign(index - waker), tip = middleOf(index) - (way * LANE_HEIGHT) / 2;
  ctx.fillRect(x - 1, middleOf(waker), 2, tip - way * 6 - middleOf(waker));
  ctx.beginPath();
  ctx.arc(x, middleOf(waker), 3.5, 0, 2 * Math.PI);
  ctx.moveTo(x, tip);
  ctx.lineTo(x - 5, tip - way * 8);
  ctx.lineTo(x + 5, tip - way * 8);
  ctx.fill();
}

/** Where a span's length is written, if it is in sight. @param {Layout} layout @param {number[]} span */
export function badgeOf({ xOf, left, width }, span) {
  const [from, to] = span.map((time) => Math.round(xOf(time))), text = duration(span[1] - span[0]), textWidth = text.length * LETTER_WIDTH + 8;
  if (!span.length || to < left || from > width) return undefined;
  return { from, to, text, x: Math.min(Math.max((from + to - textWidth) / 2, left), width - textWidth), width: textWidth };
}

/** Two edges, and their distance on a bar between them. @param {Context} ctx @param {Layout} layout @param {number[]} span @param {number} y @param {string} colour */
function paintBracket(ctx, layout, span, y, colour) {
  const badge = badgeOf(layout, span);
  if (!badge) return;
  const { from, to, text, x, width } = badge;
  ctx.fillStyle = colourOf(colour);
  for (const edge of [from, to]) ctx.fillRect(edge, 0, 1, layout.height);
  ctx.fillRect(from, y + 14, to - from, 2);
  ctx.fillRect(x, y, width, 15);
  paintText(ctx, text, { x, y, width: width + 2, height: 15 }, "card");
}

/**
 * @param {Context} ctx @param {Layout} layout @param {number} selected A row, or -1.
 * @param {number[]} range The view's, or the one being dragged out. @param {number} pointer The time under it, or NaN.
 */
export function paintOverlays(ctx, layout, selected, range, pointer) {
  const { left, width, height, top, xOf } = layout, measure = [...view.measure, pointer].slice(0, 2).sort((a, b) => a - b);
  ctx.save();
  ctx.beginPath();
  ctx.rect(left, 0, width, height);
  ctx.clip();
  ctx.save();
  ctx.beginPath();
  ctx.rect(left, top, width, height);
  ctx.clip();
  if (!view.nopath) paintPath(ctx, layout);
  paintSelection(ctx, layout, selected);
  ctx.restore();
  if (range.length) {
    ctx.fillStyle = colourOf("shade");
    ctx.fillRect(0, AXIS_HEIGHT, xOf(range[0]), height);
    ctx.fillRect(xOf(range[1]), AXIS_HEIGHT, width, height);
    paintBracket(ctx, layout, range, 1, "link");
  }
  if (view.measure.length) paintBracket(ctx, layout, Number.isNaN(measure[1]) ? [measure[0], measure[0]] : measure, top + 2, "text");
  ctx.restore();
}
