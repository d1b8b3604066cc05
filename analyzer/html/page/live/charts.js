// The live page's canvases. Each has a column for each second, with the newest at the right.
import { KEPT_SECONDS } from "page/live/server.js";
import { paintText, prepareCanvas } from "page/ui/canvas.js";
import { duration } from "page/ui/format.js";
import { colourOf, fillsFor } from "page/ui/looks.js";

/** @typedef {import("page/model/data.js").Row} Row */

const MARGIN = 56, LINE = 14, CORES_HEIGHT = 130, BAND_HEIGHT = 14;

/** Paints the ages along the bottom. @param {CanvasRenderingContext2D} ctx @param {import("page/ui/canvas.js").Box} box @param {number} count */
function columnsOf(ctx, { width, height }, count) {
  const step = (width - MARGIN) / KEPT_SECONDS;
  for (let age = KEPT_SECONDS; age > 0; age -= 30) paintText(ctx, `-${age}s`, { x: width - age * step, y: height - LINE, width: MARGIN, height: LINE }, "dim");
  return { step: Math.max(step - 1, 1), xOf: (/** @type {number} */ at) => width - (count - at) * step };
}

/** @param {HTMLCanvasElement} canvas @param {Row[]} seconds */
export function paintCores(canvas, seconds) {
  const { ctx, box } = prepareCanvas(canvas, CORES_HEIGHT), { step, xOf } = columnsOf(ctx, box, seconds.length), fillOf = fillsFor(ctx);
  const cpus = seconds.at(-1)?.cpus.length || 1, top = Math.ceil(Math.max(cpus, ...seconds.map(({ running, runnable }) => running + runnable)));
  const floor = box.height - LINE, scale = (floor - LINE / 2) / top;
  seconds.forEach(({ running, runnable }, at) => {
    ctx.fillStyle = fillOf("running");
    ctx.fillRect(xOf(at), floor, step, -running * scale);
    ctx.fillStyle = fillOf("runnable");
    ctx.fillRect(xOf(at), floor - running * scale, step, -runnable * scale);
  });
  for (const level of (top - cpus) * scale > LINE ? [0, cpus, top] : [0, cpus]) {
    ctx.fillStyle = colourOf(level === cpus ? "dim" : "line");
    ctx.fillRect(MARGIN, floor - level * scale, box.width, 1);
    paintText(ctx, level === cpus ? `${cpus} CPU${cpus > 1 ? "s" : ""}` : `${level}`, { x: 0, y: floor - level * scale - LINE / 2, width: MARGIN + 12, height: LINE }, "dim");
  }
}

/** A row for each power of two of the calls' lengths. @param {HTMLCanvasElement} canvas @param {Row[][]} histograms By second. */
export function paintHeat(canvas, histograms) {
  const cells = histograms.flat(), powers = cells.map(({ low_ns }) => Math.log2(low_ns));
  const high = Math.max(...powers, 0), low = Math.min(...powers, high), most = Math.max(...cells.map(({ count }) => count), 1);
  const { ctx, box } = prepareCanvas(canvas, (high - low + 1) * BAND_HEIGHT + LINE), { step, xOf } = columnsOf(ctx, box, histograms.length);
  for (let power = low; power <= high; power++) paintText(ctx, duration(2 ** power), { x: 0, y: (high - power) * BAND_HEIGHT, width: MARGIN, height: BAND_HEIGHT }, "dim");
  ctx.fillStyle = colourOf("running");
  histograms.forEach((histogram, at) => {
    for (const { low_ns, count } of histogram) {
      // A single slow call must still show beside a million quick ones.
      ctx.globalAlpha = 0.25 + (0.75 * Math.log1p(count)) / Math.log1p(most);
      ctx.fillRect(xOf(at), (high - Math.log2(low_ns)) * BAND_HEIGHT, step, BAND_HEIGHT - 1);
    }
  });
  ctx.globalAlpha = 1;
}
