// The timeline's keys.
import { callsById } from "page/model/calls.js";
import { stretchAt, within } from "page/model/lists.js";
import { measureAt, panBy, pickedSegment, select, stepAlong, walkBack, zoomAround, zoomBy } from "page/moves.js";
import { slicesOf } from "page/timeline/layout.js";
import { selectedRow, selectedThread } from "page/timeline/rows.js";
import { selectSlice, toggle } from "page/timeline/targets.js";
import { clipped, toggled, update, view } from "page/view.js";

export const KEY_HELP = [
  ["W, S or + −", "zoom in and out; 0 shows all"], ["A, D or ← →", "pan"], ["↑ ↓", "select in the lane above or below"], [", and .", "the stretch before and after"],
  ["B or Enter", "walk back along the wakers"], ["F", "zoom to the selection; R makes it the range"], ["M", "measure from here; again, to here"],
  ["P", "pin the selected thread"], ["C", "shut or open what is under it; O opens the next group"], ["/", "search"], ["Esc", "drop the selection, and then the range"],
  ["Drag", "pan; with Shift, or on the times or the minimap, pick a range"], ["Wheel", "scroll; with Ctrl, or if all lanes fit, zoom"],
];

/** @typedef {import("page/timeline/layout.js").Layout} Layout */

function selectedSlice() {
  return pickedSegment() ?? callsById.get(view.call[0]);
}

/** @param {Layout} layout */
function selectedTime({ span }) {
  return view.pick[1] ?? view.cpu[1] ?? selectedSlice()?.from ?? (span[0] + span[1]) / 2;
}

/** Selects in the next row that has something in sight. @param {Layout} layout @param {number} by 1 or -1. */
function moveRow(layout, by) {
  const { rows, span } = layout, time = selectedTime(layout);
  for (let index = selectedRow(rows) + by; rows.list[index]; index += by) {
    const row = rows.list[index], slices = slicesOf(row), slice = stretchAt(slices, time) ?? within(slices, span)[0];
    const isRepeat = row.branch.kind === "functions" || (row.branch.kind === "thread" && rows.ofThread.get(row.branch.id) !== index);
    if (slice && !isRepeat) return selectSlice(row, slice, time);
  }
}

function escape() {
  if (view.measure.length) update({ measure: [] });
  else if ([view.pick, view.cpu, view.call, view.mark, view.process].some((one) => one.length)) select({});
  else update({ range: [], finding: [] });
}

/** @param {Layout} layout @param {number} pointer The time under it, or NaN. @returns {Record<string, () => unknown>} */
export function keyActions(layout, pointer) {
  const centre = Number.isNaN(pointer) ? undefined : pointer, slice = selectedSlice(), index = selectedRow(layout.rows), row = layout.rows.list[index];
  const closer = () => zoomBy(2 / 3, centre), further = () => zoomBy(3 / 2, centre), left = () => panBy(-0.1), right = () => panBy(0.1);
  const nextShut = layout.rows.list.find(({ isShut }, at) => isShut && at >= index);
  return {
    w: closer, "+": closer, "=": closer, s: further, "-": further, 0: () => update({ zoom: [] }), a: left, arrowleft: left, d: right, arrowright: right,
    arrowup: () => moveRow(layout, -1), arrowdown: () => moveRow(layout, 1), ",": () => stepAlong(-1), ".": () => stepAlong(1), b: walkBack, enter: walkBack,
    f: () => slice && update({ zoom: zoomAround(slice, 0.5) }), r: () => slice && update({ range: clipped([slice.from, slice.to]) }),
    m: () => measureAt(centre ?? selectedTime(layout)), p: () => selectedThread() && update({ pins: toggled(view.pins, selectedThread()) }),
    c: () => row?.branch.children.length && update({ flips: toggled(view.flips, row.branch.key) }), o: () => nextShut && toggle(nextShut), escape,
  };
}
