// Draws the rows that are in sight.
import { threadName, threads } from "page/model/data.js";
import { ASLEEP, RUNNABLE, RUNNING, UNKNOWN, cpuLane, isWait, threadLane } from "page/model/lanes.js";
import { groupBy, seek } from "page/model/lists.js";
import { Columns } from "page/timeline/columns.js";
import { LANE_HEIGHT, PIN_WIDTH, indentOf, slicesOf } from "page/timeline/layout.js";
import { utidsOf } from "page/timeline/tree.js";
import { fitText, paintText } from "page/ui/canvas.js";
import { colourOf, fillsFor } from "page/ui/looks.js";
import { view } from "page/view.js";

/** @typedef {import("page/model/lanes.js").Segment} Segment */
/** @typedef {import("page/timeline/rows.js").TimelineRow} TimelineRow */
/** @typedef {import("page/ui/canvas.js").Box} Box */
/** @typedef {{ctx: CanvasRenderingContext2D, layout: import("page/timeline/layout.js").Layout, columns: Columns, fillOf: ReturnType<typeof fillsFor>}} Brush */

/** A narrower slice is summed into its column, and a narrower one than the second has no name. */
const LEAST_SLICE = 3, LEAST_NAMED = 26;
/** A wait is thinner than the rest, by this much at the top and at the bottom. */
const WAIT_INSET = 2;
/** @type {Record<string, string>} */
const WAIT_NAMES = { timer: "timer", disk: "disk", network: "network", irq: "interrupt", unknown: "asleep" };

/** @param {Brush} brush @param {boolean} isCpu */
function columnFills({ fillOf }, isCpu) {
  return [colourOf("running"), colourOf(isCpu ? "outside" : "runnable"), colourOf("io"), fillOf("unknown"), isCpu ? null : colourOf("asleep")];
}

/** @param {Segment} segment @param {boolean} isCpu @returns {string} Empty for an idle CPU. */
function lookOf(segment, isCpu) {
  const { channel, source } = segment;
  if (channel === RUNNING || channel === UNKNOWN) return channel === RUNNING ? "running" : "unknown";
  if (isCpu) return channel === RUNNABLE ? "outside" : "";
  return channel === RUNNABLE ? "runnable" : source === "unknown" ? "asleep" : source;
}

/** @param {Segment} segment @param {number} utid 0 in a CPU's lane. */
function nameOf({ channel, source, other, state }, utid) {
  if (channel === UNKNOWN) return "unknown";
  if (!utid) return threads.has(other) ? threadName(other) : "";
  if (channel === RUNNING) return threadName(utid);
  return channel === RUNNABLE ? "queued" : state === "T" ? "stopped" : source === "task" ? `for ${threadName(other)}` : WAIT_NAMES[source];
}

/** Outsiders differ only in their letters, so those stay where the whole name has no room. @param {string} name @param {number} width */
function shortened(name, width) {
  return fitText(name, width - 6) === name ? name : name.replace(/(outside process|kernel thread) (?=[A-Z]+$)/, "");
}

/** @typedef {Box & {look: string, name: string}} Tile */

/** Like tiles with only a hair between them share one name, and the others are set apart. @param {Brush} brush @param {Tile[]} tiles */
function paintTiles({ ctx, fillOf }, tiles) {
  for (const { look, x, y, width, height } of tiles) {
    ctx.fillStyle = fillOf(look);
    ctx.fillRect(x, y, width, height);
  }
  for (let at = 0, end = 1; at < tiles.length; at = end++) {
    const { look, name, x, y, height } = tiles[at], rightOf = (/** @type {number} */ index) => tiles[index].x + tiles[index].width;
    const isSolid = look === "running" || look === "outside";
    while (isSolid && end < tiles.length && tiles[end].name === name && tiles[end].x - rightOf(end - 1) <= LEAST_SLICE) end++;
    const width = rightOf(end - 1) - x;
    ctx.fillStyle = colourOf("card");
    if (width > 2 * LEAST_SLICE) ctx.fillRect(x + width - 1, y, 1, height);
    const colour = isSolid ? "on-solid" : look === "runnable" ? "on-queued" : "text";
    if (width >= LEAST_NAMED) paintText(ctx, shortened(name, width), { x, y, width, height }, colour, isSolid ? "" : look);
  }
}

/** @param {Brush} brush @param {Box} box @param {Segment[]} lane @param {number} utid 0 for a CPU's. */
function paintLane(brush, box, lane, utid) {
  const { ctx, columns, layout: { span: [from, to] } } = brush, scale = box.width / (to - from), tiles = [];
  for (let at = seek(lane, from); at < lane.length && lane[at].from < to; at++) {
    const segment = lane[at], left = Math.max((segment.from - from) * scale, 0), right = Math.min((segment.to - from) * scale, box.width);
    const look = !segment.shares && right - left >= LEAST_SLICE && lookOf(segment, !utid), inset = isWait(segment) ? WAIT_INSET : 0, x = Math.ceil(left);
    if (!look || !inset) columns.add(segment, left, right);
    if (look) tiles.push({ look, name: nameOf(segment, utid), x: box.x + x, y: box.y + inset, width: Math.floor(right) - x, height: box.height - 2 * inset });
  }
  columns.sumUp();
  columns.paint(ctx, box, columnFills(brush, !utid), 1);
  paintTiles(brush, tiles);
}

/** @typedef {{branch: TimelineRow["branch"], box: Box, columns: Columns, most: number}} Sum */

/** How many of the lanes were active. @param {Brush} brush @param {Box} box @param {Sum["branch"]} branch @param {Segment[][]} lanes @returns {Sum} */
function sumOfLanes({ layout: { span: [from, to] } }, box, branch, lanes) {
  const columns = new Columns(box.width), scale = box.width / (to - from);
  for (const lane of lanes) {
    for (let at = seek(lane, from); at < lane.length && lane[at].from < to; at++) {
      if (lane[at].channel !== ASLEEP) columns.add(lane[at], (lane[at].from - from) * scale, (lane[at].to - from) * scale);
    }
  }
  return { branch, box, columns, most: Math.max(columns.sumUp(), branch.kind === "cpus" ? lanes.length : 1) };
}

/** The siblings that are in sight have one scale, so that their heights can be compared. @param {Brush} brush @param {Sum[]} sums */
function paintSums(brush, sums) {
  for (const siblings of groupBy(sums, ({ branch }) => (branch.kind === "cpus" ? branch : branch.parent)).values()) {
    const isCpu = siblings[0].branch.kind === "cpus", fills = columnFills(brush, isCpu), most = Math.max(...siblings.map((sum) => sum.most));
    if (!isCpu) fills[RUNNABLE] = brush.fillOf("runnable");
    for (const { columns, box } of siblings) columns.paint(brush.ctx, box, fills, most);
  }
}

/** Calls, or runs of a sampled function. @param {Brush} brush @param {Box} box @param {import("page/timeline/layout.js").Slice[]} slices @param {string} look */
function paintCode({ ctx, layout: { span: [from, to], xOf } }, box, slices, look) {
  for (let at = seek(slices, from), edge = 0; at < slices.length && slices[at].from < to; at++) {
    const x = Math.max(Math.round(xOf(slices[at].from)), box.x), width = Math.round(xOf(slices[at].to)) - x;
    if (x + width <= edge && x < edge) continue;
    edge = x + Math.max(width, 1);
    ctx.fillStyle = colourOf(look);
    ctx.fillRect(x, box.y, Math.max(width - 1, 1), box.height);
    if (width >= LEAST_NAMED) paintText(ctx, slices[at].function ?? slices[at].name, { ...box, x, width }, "text");
  }
}

/** @param {Brush} brush @param {TimelineRow} row @param {number} y @param {boolean} isHovered */
function paintName({ ctx, layout }, row, y, isHovered) {
  const { branch, isShut } = row, right = layout.left || layout.width, height = layout.nameHeight ? layout.nameHeight + 2 : LANE_HEIGHT, x = indentOf(row);
  const isPinned = view.pins.includes(branch.id), hasPin = branch.kind === "thread" && (isPinned || isHovered || !layout.left);
  if (branch.children.length) paintText(ctx, isShut ? "▸" : "▾", { x: x - 3, y, width: 20, height }, "dim");
  paintText(ctx, branch.label, { x: x + 8, y, width: right - x - 8 - (hasPin ? PIN_WIDTH : 0), height }, branch.kind === "thread" || branch.kind === "group" ? "text" : "dim");
  if (hasPin) paintText(ctx, isPinned ? "★" : "☆", { x: right - PIN_WIDTH, y, width: 20, height }, isPinned ? "link" : "dim");
}

/** @param {Brush} brush @param {TimelineRow} row @param {number} y @returns {Sum | void} What is left to paint. */
function paintRow(brush, row, y) {
  const { branch, isShut } = row, { plot, nameHeight } = brush.layout, box = { ...plot, y: y + nameHeight + 2, height: LANE_HEIGHT - 4 };
  if (branch.kind === "cpus" && isShut) return sumOfLanes(brush, box, branch, branch.children.map(({ id }) => cpuLane(id)));
  if (isShut && (branch.kind === "group" || utidsOf(branch).length > 1)) return sumOfLanes(brush, box, branch, utidsOf(branch).map(threadLane));
  if (branch.kind === "thread") paintLane(brush, box, threadLane(branch.id), branch.id);
  else if (branch.kind === "cpu") paintLane(brush, box, cpuLane(branch.id), 0);
  else paintCode(brush, box, slicesOf(row), branch.kind === "calls" ? "call" : "code");
}

/** @param {CanvasRenderingContext2D} ctx @param {Brush["layout"]} layout @param {number} selected A row, or -1. @param {TimelineRow} [hovered] */
export function paintRows(ctx, layout, selected, hovered) {
  const { rows: { list }, fixed, top, rowHeight, width, height } = layout, brush = { ctx, layout, columns: new Columns(layout.plot.width), fillOf: fillsFor(ctx) };
  for (const [first, end, upper] of [[0, fixed, top], [fixed + Math.floor(layout.scrolled / rowHeight), list.length, top + fixed * rowHeight]]) {
    ctx.save();
    ctx.beginPath();
    ctx.rect(0, upper, width, height);
    ctx.clip();
    const sums = [];
    for (let index = first; index < end && layout.yOf(index) < height; index++) {
      const y = Math.round(layout.yOf(index));
      ctx.fillStyle = colourOf("mark");
      if (index === selected) ctx.fillRect(0, y, width, rowHeight);
      paintName(brush, list[index], y, list[index] === hovered);
      const sum = paintRow(brush, list[index], y);
      if (sum) sums.push(sum);
    }
    paintSums(brush, sums);
    ctx.restore();
  }
  ctx.fillStyle = colourOf("dim");
  if (fixed) ctx.fillRect(0, top + fixed * rowHeight - 1, width, 1);
}
