// Drawing on canvases: their size, text and axes.
import { moment } from "page/ui/format.js";
import { colourOf } from "page/ui/looks.js";

export const AXIS_HEIGHT = 18;
/** All text on canvases is monospaced, so that none has to be measured. */
export const LETTER_WIDTH = 6.7;

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** Clears a canvas, which the style sheet or `height` has sized. @param {HTMLCanvasElement} canvas @param {number} [height] */
export function prepareCanvas(canvas, height) {
  if (height !== undefined) canvas.style.height = `${height}px`;
  const scale = devicePixelRatio || 1, box = { x: 0, y: 0, width: Math.max(canvas.clientWidth, 100), height: canvas.clientHeight };
  const size = { width: Math.round(box.width * scale), height: Math.round(box.height * scale) };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  const ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  ctx.setTransform(scale, 0, 0, scale, 0, 0);
  ctx.clearRect(0, 0, box.width, box.height);
  ctx.font = "11px ui-monospace, monospace";
  ctx.textBaseline = "middle";
  return { ctx, box };
}

/** @param {string} text @param {number} width @returns {string} Empty if there is no room worth using. */
export function fitText(text, width) {
  const room = Math.floor(width / LETTER_WIDTH);
  return text.length <= room ? text : room < 3 ? "" : `${text.slice(0, room - 1)}…`;
}

/** `y` is the middle of the line. @param {CanvasRenderingContext2D} ctx @param {string} text @param {Box} box @param {string} colour @param {string} [backing] */
export function paintText(ctx, text, { x, y, width, height }, colour, backing) {
  const fitted = fitText(text, width - 6);
  if (!fitted) return;
  if (backing) {
    ctx.fillStyle = colourOf(backing);
    ctx.fillRect(x + 1, y + Math.max(height / 2 - 6, 0), fitted.length * LETTER_WIDTH + 4, Math.min(height, 12));
  }
  ctx.fillStyle = colourOf(colour);
  ctx.fillText(fitted, x + 3, y + height / 2 + 1, width - 4);
}

/** From a time to a place in the box, or just beyond it. @param {Box} box @param {number[]} span */
export function scaleOf(box, [from, to]) {
  return (/** @type {number} */ time) => box.x + Math.min(Math.max(((time - from) / (to - from)) * box.width, -2), box.width + 2);
}

/** 1, 2 or 5 times a power of ten. @param {number} least */
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/**
 * Times along the top of a box, and lines down through it.
 * @param {CanvasRenderingContext2D} ctx @param {Box} box @param {number[]} span @param {{x: number, width: number}} [taken] No time is written there.
 */
export function paintAxis(ctx, box, span, taken) {
  const [from, to] = span, step = roundStep(Math.max(((to - from) * 100) / box.width, 1)), xOf = scaleOf(box, span);
  for (let time = Math.ceil(from / step) * step; time <= to; time += step) {
    const x = Math.round(xOf(time)), text = moment(time, step), right = x + 6 + text.length * LETTER_WIDTH;
    ctx.fillStyle = colourOf("line");
    ctx.fillRect(x, box.y + 4, 1, box.height - 4);
    if (taken && x < taken.x + taken.width && right > taken.x) continue;
    if (right < box.x + box.width) paintText(ctx, text, { x, y: box.y, width: 200, height: AXIS_HEIGHT }, "dim");
  }
}
