// How each state is filled. Each has a pattern as well as a colour, so that they differ without colour too.
import { el } from "page/ui/dom.js";

const TILE = 6;
/** The pixels of a tile that take the darker shade. @type {Record<string, (x: number, y: number) => boolean>} */
const PATTERNS = {
  runnable: (x, y) => (x + y) % TILE < 2, timer: (x, y) => x % 3 === 1 && y % 3 === 1, disk: (x, y) => x === y, network: (x, y) => y % 3 === 1 && x < 4,
  irq: (x) => x % 3 === 0, throttled: (x, y) => x < 3 === y < 3, unknown: (x, y) => x === y || x + y === TILE,
};

/** @type {Map<string, string>} */
const colours = new Map();
/** @type {Map<string, HTMLCanvasElement>} */
const tiles = new Map();

/** Call it when the theme changes. */
export function forgetLooks() {
  colours.clear();
  tiles.clear();
}

/** @param {string} name A variable of page.css. */
export function colourOf(name) {
  if (!colours.has(name)) colours.set(name, getComputedStyle(document.documentElement).getPropertyValue(`--${name}`));
  return colours.get(name) ?? "";
}

/** @param {string} look */
function tileOf(look) {
  const known = tiles.get(look);
  if (known) return known;
  const tile = el("canvas", { width: TILE, height: TILE }), ctx = /** @type {CanvasRenderingContext2D} */ (tile.getContext("2d"));
  ctx.fillStyle = colourOf(look);
  ctx.fillRect(0, 0, TILE, TILE);
  ctx.fillStyle = colourOf("pattern");
  for (let at = 0; at < TILE * TILE; at++) if (PATTERNS[look]?.(at % TILE, Math.floor(at / TILE))) ctx.fillRect(at % TILE, Math.floor(at / TILE), 1, 1);
  tiles.set(look, tile);
  return tile;
}

/** For one painting of a canvas. @param {CanvasRenderingContext2D} ctx @returns {(look: string) => string | CanvasPattern} */
export function fillsFor(ctx) {
  /** @type {Record<string, string | CanvasPattern>} */
  const fills = {};
  return (look) => (fills[look] ??= (look in PATTERNS && ctx.createPattern(tileOf(look), "repeat")) || colourOf(look));
}

/** A style for an element. @param {string} look */
export function backgroundOf(look) {
  return { background: `url(${tileOf(look).toDataURL()})` };
}

/** @param {string} look @param {...import("page/ui/dom.js").Child} meaning */
export function swatch(look, ...meaning) {
  return el("span", {}, el("i", { className: "swatch", style: backgroundOf(look) }), ...meaning);
}

/** @param {string[][]} entries Pairs of a look and its meaning. */
export function legend(entries) {
  return el("div", { className: "legend" }, ...entries.map(([look, text]) => swatch(look, text)));
}
