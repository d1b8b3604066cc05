// What hovering over a part of the timeline tells, and what a click on it does.
import { processOf, threads } from "page/model/data.js";
import { timesOf, cpuLane, RUNNABLE, RUNNING, threadLane } from "page/model/lanes.js";
import { functionOf, sampleOf } from "page/model/samples.js";
import { select, showFinding, showThread, zoomAround } from "page/moves.js";
import { marks } from "page/timeline/layout.js";
import { isShutByChoice } from "page/timeline/rows.js";
import { utidsOf } from "page/timeline/tree.js";
import { countOf, moment, spanText } from "page/ui/format.js";
import { callText, cpuText, markText, stretchText } from "page/ui/words.js";
import { clipped, toggled, update, view } from "page/view.js";

/** @typedef {import("page/timeline/layout.js").Target} Target */
/** @typedef {import("page/timeline/rows.js").TimelineRow} TimelineRow */

/** @param {TimelineRow} row */
function isSum({ branch, isShut }) {
  return isShut && (branch.kind !== "thread" || utidsOf(branch).length > 1);
}

/** @param {TimelineRow} row @param {number} time @param {number} width Of a pixel, in time. */
function sumText({ branch }, time, width) {
  const isCpu = branch.kind === "cpus", lanes = isCpu ? branch.children.map(({ id }) => cpuLane(id)) : utidsOf(branch).map(threadLane);
  const { ns } = timesOf(lanes, [time, time + width]), [first, second] = [ns[RUNNING], ns[RUNNABLE]].map((sum) => (sum / width).toFixed(1));
  return `${branch.label}, at ${moment(time, width)}: about ${first} running, and ${second} ${isCpu ? "taken by other work" : "queued"}. Click to open.`;
}

/** @param {TimelineRow} row @param {any} slice @param {number} time @returns {string[]} */
function sliceText({ branch: { kind, id } }, slice, time) {
  if (kind === "cpu") return [cpuText(id, slice)];
  if (kind === "calls") return [callText(slice)];
  if (kind === "functions") return [`${slice.name}, in ${countOf(slice.count, "sample")} in a row.`];
  const sample = sampleOf(id, slice, time);
  return [stretchText(id, slice),
    ...(sample ? [`${sample.wait && sample.wait !== slice ? "A like wait was in" : "In"} ${functionOf(sample.stack_id)}${sample.object ? `, at ${sample.object}` : ""}.`] : [])];
}

/** @param {Target} target @param {number} pixelNs @returns {string[]} Lines. */
export function describe({ part, time, row, slice, mark = 0 }, pixelNs) {
  if (part === "mark") return [markText(marks[mark])];
  if (part === "phase" && slice) {
    return [`${spanText([slice.from, slice.to])}: ${slice.running.toFixed(2)} CPUs in use.`, slice.finding?.text ?? (slice.label && `Mostly ${slice.label}.`)].filter(Boolean);
  }
  if (!row) return [];
  const { kind, id, label } = row.branch, process = processOf(id);
  if (part === "pin") return [view.pins.includes(id) ? "Unpin" : "Pin to the top"];
  if (part === "name") return kind === "thread" ? [label, `Thread ${threads.get(id)?.tid} of ${process.cmdline ?? process.label}`] : [label].filter(Boolean);
  return isSum(row) ? [sumText(row, time, Math.max(pixelNs, 1))] : slice ? sliceText(row, slice, time) : [];
}

/** Opens or shuts it. One that is open only for the selection's sake is shut by dropping that. @param {TimelineRow} row */
export function toggle({ branch, isShut }) {
  const flips = isShutByChoice(branch) === isShut ? toggled(view.flips, branch.key) : view.flips;
  if (isShut) update({ flips });
  else select({ flips });
}

/** @param {TimelineRow} row @param {import("page/timeline/layout.js").Slice} slice @param {number} time */
export function selectSlice({ branch: { kind, id } }, slice, time) {
  const inside = Math.max(Math.min(Math.floor(time), slice.to - 1), slice.from);
  select(kind === "calls" ? { call: [slice.id] } : kind === "cpu" ? { cpu: [id, inside] } : { pick: [id, kind === "functions" ? slice.time : inside] });
}

/** @param {Target} target */
export function click({ part, time, row, slice, mark = 0 }) {
  if (part === "mark") select({ mark: [mark] });
  else if (part === "phase" && slice?.finding) showFinding(slice.finding.rank);
  else if (part === "phase" && slice) update({ range: clipped([slice.from, slice.to]), zoom: zoomAround(slice, 0.05) });
  else if (!row) select({});
  else if (part === "pin") update({ pins: toggled(view.pins, row.branch.id) });
  else if (row.branch.children.length && (part === "name" || isSum(row))) toggle(row);
  else if (part === "name" && row.branch.kind === "thread") showThread(row.branch.id);
  else if (slice) selectSlice(row, slice, time);
  else select({});
}
