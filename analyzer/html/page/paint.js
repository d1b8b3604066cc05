// Drawing on canvases: axes, lanes and stacked charts.
import { moment } from "./dom.js";
import { ASLEEP, CHANNELS, IO, RUNNABLE, RUNNING, UNKNOWN, meansByColumn } from "./lanes.js";

export const AXIS_HEIGHT = 20;

/** @param {string} name A variable of page.css. */
export function colourOf(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/** Sizes and clears a canvas. @param {HTMLCanvasElement} canvas @param {number} height */
export function prepareCanvas(canvas, height) {
  const scale = devicePixelRatio || 1;
  canvas.style.height = `${height}px`;
  const width = Math.max(canvas.clientWidth, 100);
  canvas.width = width * scale;
  canvas.height = height * scale;
  const ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  ctx.scale(scale, scale);
  ctx.font = "12px system-ui, sans-serif";
  ctx.textBaseline = "middle";
  return { ctx, width };
}

/** 1, 2 or 5 times a power of ten. @param {number} least */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** Times above a box, and lines through it. @param {CanvasRenderingContext2D} ctx @param {Box} box @param {number[]} span */
export function paintAxis(ctx, box, [from, to]) {
  const step = roundStep(Math.max(((to - from) * 100) / box.width, 1));
  for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
    const x = Math.round(box.x + ((time - from) / (to - from)) * box.width), text = moment(time, step);
    ctx.fillStyle = colourOf("line");
    ctx.fillRect(x, box.y - 5, 1, box.height + 5);
    ctx.fillStyle = colourOf("dim");
    if (x + 4 + ctx.measureText(text).width < box.x + box.width) ctx.fillText(text, x + 4, box.y - AXIS_HEIGHT / 2);
  }
}

/** @param {CanvasRenderingContext2D} ctx */
function hatching(ctx) {
  const tile = Object.assign(document.createElement("canvas"), { width: 4, height: 4 });
  const tileCtx = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
  tileCtx.fillStyle = colourOf("dim");
  for (let i = 0; i < 4; i++) tileCtx.fillRect(i, 3 - i, 1, 1);
  return ctx.createPattern(tile, "repeat") ?? tileCtx.fillStyle;
}

/** The fills of a lane, by channel. In a CPU's, the second is other work. @param {CanvasRenderingContext2D} ctx @param {boolean} isCpu */
export function laneFills(ctx, isCpu) {
  return [colourOf("running"), colourOf(isCpu ? "outside" : "runnable"), colourOf("io"), hatching(ctx), isCpu ? "transparent" : colourOf("asleep")];
}

/**
 * Each column is a stack of what happened in it; sleep is a thin line.
 * @param {CanvasRenderingContext2D} ctx @param {Box} box @param {number[]} span
 * @param {import("./lanes.js").Segment[][]} lanes @param {(string | CanvasPattern)[]} fills
 */
export function paintLane(ctx, box, [from, to], lanes, fills) {
  const columns = Math.floor(box.width), sums = meansByColumn(lanes, from, to, columns);
  const same = (/** @type {number} */ a, /** @type {number} */ b) => fills.every((_, i) => Math.abs(sums[a * CHANNELS + i] - sums[b * CHANNELS + i]) < 1e-9);
  for (let column = 0, end = 1; column < columns; column = end++) {
    while (end < columns && same(column, end)) end++;
    const shares = sums.subarray(column * CHANNELS, (column + 1) * CHANNELS);
    const active = shares[RUNNING] + shares[RUNNABLE] + shares[IO] + shares[UNKNOWN];
    // However little happened in a column, it is seen.
    const scale = Math.max(box.height / Math.max(active, 1), 2 / active);
    let bottom = box.y + box.height;
    ctx.fillStyle = fills[ASLEEP];
    if (shares[ASLEEP]) ctx.fillRect(box.x + column, box.y + box.height / 2 - 2, end - column, 4);
    for (const channel of [RUNNING, RUNNABLE, IO, UNKNOWN]) {
      const height = shares[channel] && shares[channel] * scale;
      bottom = Math.max(bottom - height, box.y);
      ctx.fillStyle = fills[channel];
      if (height) ctx.fillRect(box.x + column, bottom, end - column, height);
    }
  }
}

/**
 * Series stacked on each other, with a scale at the left.
 * @param {CanvasRenderingContext2D} ctx @param {Box} box @param {number} least The scale reaches this.
 * @param {{colour: string, values: number[]}[]} series @param {number[]} [edges] Of the values, from 0 to 1.
 * @returns {number} The top of the scale.
 */
export function paintStack(ctx, box, least, series, edges) {
  const count = series[0].values.length, tops = new Float64Array(count);
  const totals = series[0].values.map((_, i) => series.reduce((sum, { values }) => sum + values[i], 0)).sort((a, b) => a - b);
  // A few spikes are cut off, or they would flatten all the rest.
  const most = Math.max(least * 1.15, (totals[Math.floor(0.98 * (count - 1))] ?? 0) * 1.1), step = roundStep(Math.max(most / 4, 1));
  const xOf = (/** @type {number} */ i) => box.x + box.width * (edges ? edges[i] : i / count);
  const yOf = (/** @type {number} */ value) => box.y + box.height * (1 - Math.min(value / most, 1));
  for (const { colour, values } of series) {
    ctx.beginPath();
    for (let i = count - 1; i >= 0; i--) for (const edge of [i + 1, i]) ctx.lineTo(xOf(edge), yOf(tops[i]));
    for (let i = 0; i < count; i++) {
      tops[i] += values[i];
      for (const edge of [i, i + 1]) ctx.lineTo(xOf(edge), yOf(tops[i]));
    }
    ctx.fillStyle = colourOf(colour);
    ctx.fill();
  }
  ctx.fillStyle = colourOf("dim");
  ctx.textAlign = "right";
  for (let value = 0; value <= most; value += step) ctx.fillText(String(value), box.x - 6, Math.min(yOf(value), box.y + box.height - 5));
  ctx.textAlign = "left";
  return most;
}

/** @param {CanvasRenderingContext2D} ctx @param {string} text @param {number} width */
export function fitText(ctx, text, width) {
  let kept = text.slice(0, 120);
  const full = ctx.measureText(kept).width;
  if (full > width) kept = `${kept.slice(0, Math.max(Math.floor((kept.length * width) / full) - 1, 0))}…`;
  return kept;
}
