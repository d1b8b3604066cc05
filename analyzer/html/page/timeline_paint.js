// Draws the rows of the timeline that are in sight.
import { groupBy, rowsOf } from "./data.js";
import { cpuLane, seek, threadLane } from "./lanes.js";
import { AXIS_HEIGHT, colourOf, fitText, laneFills, paintAxis, paintLane, prepareCanvas } from "./paint.js";

export const ROW_HEIGHT = 20;

/** @typedef {import("./rows.js").TimelineRow} TimelineRow */
/**
 * @typedef {object} Scene
 * @property {TimelineRow[]} rows
 * @property {number[]} span
 * @property {number} top How far it is scrolled.
 * @property {number} height
 * @property {boolean} showsPath
 * @property {number} picked A row, or -1.
 * @property {number} pickedTime
 * @property {number} cameFrom The row of the wait that led to it, or -1.
 */

const pathByThread = groupBy(rowsOf("path").map(({ time_ns, dur, utid }) => ({ from: time_ns, to: time_ns + dur, utid })), (step) => step.utid);

/** @param {number} width Of the canvas. */
export function labelWidth(width) {
  return Math.round(Math.min(300, width * 0.3));
}

/** @param {TimelineRow} row */
export function lanesOfRow(row) {
  return row.cpu === undefined ? row.utids.map(threadLane) : [cpuLane(row.cpu)];
}

/** @param {HTMLCanvasElement} canvas @param {Scene} scene */
export function paintTimeline(canvas, scene) {
  const { ctx, width } = prepareCanvas(canvas, scene.height), left = labelWidth(width), [from, to] = scene.span;
  const fills = [laneFills(ctx, false), laneFills(ctx, true)];
  const xOf = (/** @type {number} */ time) => left + Math.min(Math.max((time - from) / (to - from), 0), 1) * (width - left);
  const yOf = (/** @type {number} */ index) => AXIS_HEIGHT + index * ROW_HEIGHT - scene.top;
  ctx.fillStyle = colourOf("mark");
  if (scene.picked >= 0) ctx.fillRect(0, Math.max(yOf(scene.picked), AXIS_HEIGHT), width, Math.min(ROW_HEIGHT, Math.max(yOf(scene.picked) + ROW_HEIGHT - AXIS_HEIGHT, 0)));
  paintAxis(ctx, { x: left, y: AXIS_HEIGHT, width: width - left, height: scene.height }, scene.span);
  ctx.beginPath();
  ctx.rect(0, AXIS_HEIGHT, width, scene.height);
  ctx.clip();
  ctx.font = "12px ui-monospace, monospace";
  for (let index = Math.floor(scene.top / ROW_HEIGHT); index < scene.rows.length && yOf(index) < scene.height; index++) {
    const row = scene.rows[index], y = yOf(index), indent = 8 + 10 * Math.min(row.depth, 10);
    ctx.fillStyle = colourOf(row.cpu === undefined ? "text" : "dim");
    ctx.fillText(fitText(ctx, row.label, left - indent - 6), indent, y + ROW_HEIGHT / 2);
    paintLane(ctx, { x: left, y: y + 3, width: width - left, height: ROW_HEIGHT - 7 }, scene.span, lanesOfRow(row), fills[Number(row.cpu !== undefined)]);
    ctx.fillStyle = colourOf("path");
    for (const steps of scene.showsPath ? row.utids.map((utid) => pathByThread.get(utid) ?? []) : []) {
      for (let at = seek(steps, from); at < steps.length && steps[at].from < to; at++) {
        ctx.fillRect(xOf(steps[at].from), y + ROW_HEIGHT - 4, Math.max(xOf(steps[at].to) - xOf(steps[at].from), 0.1), 3);
      }
    }
  }
  ctx.fillStyle = ctx.strokeStyle = colourOf("text");
  for (const { time_ns } of rowsOf("marks")) if (time_ns >= from && time_ns <= to) ctx.fillRect(xOf(time_ns), 0, 1, scene.height);
  if (scene.picked < 0) return;
  const lane = lanesOfRow(scene.rows[scene.picked])[0], segment = lane[seek(lane, scene.pickedTime)];
  if (segment && segment.to > from && segment.from < to) {
    ctx.strokeRect(xOf(segment.from) - 0.5, yOf(scene.picked) + 1.5, xOf(segment.to) - xOf(segment.from) + 1, ROW_HEIGHT - 4);
  }
  if (scene.cameFrom < 0 || scene.pickedTime < from || scene.pickedTime > to) return;
  ctx.fillRect(xOf(scene.pickedTime) - 1, yOf(scene.picked) + ROW_HEIGHT / 2, 2, yOf(scene.cameFrom) - yOf(scene.picked));
  ctx.fillRect(xOf(scene.pickedTime) - 3, yOf(scene.cameFrom) + ROW_HEIGHT / 2 - 3, 6, 6);
}
