// Where things are on the timeline's canvas, and what is at a point of it.
import { callLanes } from "page/model/calls.js";
import { findings, rowsOf } from "page/model/data.js";
import { cpuLane, threadLane } from "page/model/lanes.js";
import { largestOf, stretchAt, within } from "page/model/lists.js";
import { functionLane } from "page/model/samples.js";
import { currentRows } from "page/timeline/rows.js";
import { AXIS_HEIGHT, LETTER_WIDTH, scaleOf } from "page/ui/canvas.js";
import { zoomSpan } from "page/view.js";

/** @typedef {import("page/timeline/rows.js").TimelineRow} TimelineRow */
/** @typedef {import("page/model/lists.js").Stretch & Record<string, any>} Slice A segment, a call, a run of one function, or a phase. */
/** @typedef {ReturnType<typeof layoutOf>} Layout */

export const STRIP_HEIGHT = 17, LANE_HEIGHT = 20, PIN_WIDTH = 18, INDENT = 10;
/** Below this width, a name is above its lane and not beside it. */
const LEAST_WIDE = 640, NAME_HEIGHT = 13;
/** The pointer may miss a thin thing by this much. */
const SLOP = 3;

/** @type {Slice[]} */
export const phases = rowsOf("phases").map((phase) => ({ ...phase, from: phase.start_ns, to: phase.end_ns, finding: findings[phase.rank - 1] }));
export const marks = rowsOf("marks");

/** @param {number} width @param {number} height @param {number} scrolled */
export function layoutOf(width, height, scrolled) {
  const rows = currentRows(), isNarrow = width < LEAST_WIDE, left = isNarrow ? 0 : Math.round(Math.min(280, width * 0.22));
  const top = AXIS_HEIGHT + STRIP_HEIGHT * (Number(phases.length > 0) + Number(marks.length > 0)) + 2, nameHeight = isNarrow ? NAME_HEIGHT : 0;
  const rowHeight = LANE_HEIGHT + nameHeight, fixed = Math.min(rows.pinned, Math.floor((height - top) / rowHeight / 2));
  const plot = { x: left, y: 0, width: width - left, height }, span = zoomSpan();
  return {
    rows, width, height, left, top, rowHeight, nameHeight, fixed, scrolled, plot, span,
    fullHeight: top + rows.list.length * rowHeight + 2,
    xOf: scaleOf(plot, span),
    timeAt: (/** @type {number} */ x) => span[0] + Math.min(Math.max((x - left) / plot.width, 0), 1) * (span[1] - span[0]),
    /** The top of a row. Pinned ones do not scroll. */
    yOf: (/** @type {number} */ index) => top + index * rowHeight - (index < fixed ? 0 : scrolled),
  };
}

/** @param {TimelineRow} row */
export function indentOf({ depth }) {
  return 4 + INDENT * Math.min(depth, 8);
}

/** What a row draws side by side; none if it sums up several lanes. @param {TimelineRow} row @returns {Slice[]} */
export function slicesOf({ branch: { kind, id, level = 0 } }) {
  if (kind === "calls") return callLanes.get(id)?.[level] ?? [];
  return kind === "thread" ? threadLane(id) : kind === "cpu" ? cpuLane(id) : kind === "functions" ? functionLane(id) : [];
}

/** @param {Layout} layout @param {Slice[]} slices @param {number} x */
function sliceNear({ timeAt }, slices, x) {
  return stretchAt(slices, timeAt(x)) ?? largestOf(within(slices, [timeAt(x - SLOP), timeAt(x + SLOP)]), ({ from, to }) => to - from);
}

/**
 * @typedef {object} Target
 * @property {"axis" | "phase" | "mark" | "name" | "pin" | "lane" | "nothing"} part
 * @property {number} time
 * @property {TimelineRow} [row]
 * @property {Slice} [slice]
 * @property {number} [mark]
 */

/** @param {Layout} layout @param {number} x @param {number} y @returns {Target} */
export function targetAt(layout, x, y) {
  const { top, left, rowHeight, fixed, nameHeight, xOf } = layout, time = layout.timeAt(x);
  if (y < top && x < left) return { part: "nothing", time };
  if (y < AXIS_HEIGHT) return { part: "axis", time };
  if (y < AXIS_HEIGHT + STRIP_HEIGHT && phases.length) return { part: "phase", time, slice: stretchAt(phases, time) };
  if (y < top) {
    const mark = marks.filter(({ time_ns }) => xOf(time_ns) <= x + SLOP).length - 1, { time_ns, text } = marks[mark] ?? {};
    return mark >= 0 && xOf(time_ns) >= left && x < xOf(time_ns) + 6 + text.length * LETTER_WIDTH ? { part: "mark", time, mark } : { part: "axis", time };
  }
  const index = Math.floor((y - top + (y < top + fixed * rowHeight ? 0 : layout.scrolled)) / rowHeight), row = layout.rows.list[index];
  if (!row) return { part: "nothing", time };
  if (x >= left && y - layout.yOf(index) >= nameHeight) return { part: "lane", time, row, slice: sliceNear(layout, slicesOf(row), x) };
  return { part: row.branch.kind === "thread" && x > (left || layout.width) - PIN_WIDTH ? "pin" : "name", time, row };
}
