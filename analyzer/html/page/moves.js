// What the reader can do to the view, from wherever on the page.
import { callsById } from "page/model/calls.js";
import { causeOf, pickOfCause } from "page/model/causes.js";
import { findings, rowsOf, threads, wholeSpan } from "page/model/data.js";
import { isWait, threadLane } from "page/model/lanes.js";
import { seek, stretchAt, within } from "page/model/lists.js";
import { adjust, clipped, update, view, zoomSpan } from "page/view.js";

/** @typedef {Partial<import("page/view.js").View>} Change */
/** @typedef {import("page/model/lists.js").Stretch} Stretch */

const LEAST_SPAN_NS = 100;
const NOTHING = { pick: [], cpu: [], call: [], mark: [], process: [] };

/** Only one thing is selected at a time. @param {Change} change */
export function select(change) {
  update({ ...NOTHING, ...change });
}

/** @param {number} from @param {number} length */
function zoomOf(from, length) {
  const whole = wholeSpan[1] - wholeSpan[0], kept = Math.round(Math.max(length, LEAST_SPAN_NS));
  const start = Math.round(Math.max(Math.min(from, wholeSpan[1] - kept), wholeSpan[0]));
  return kept >= whole ? [] : [start, start + kept];
}

/** A zoom with the stretch in its middle. @param {Stretch} stretch @param {number} margin On each side, in lengths of the stretch. */
export function zoomAround({ from, to }, margin) {
  const length = Math.max((to - from) * (1 + 2 * margin), 1000);
  return zoomOf((from + to - length) / 2, length);
}

/** The present zoom, moved if it does not have that time. @param {number} time */
function zoomWith(time) {
  const [from, to] = zoomSpan();
  return time > from && time < to ? view.zoom : zoomOf(time - (to - from) / 2, to - from);
}

/** @param {number} factor @param {number} [time] What stays in place. */
export function zoomBy(factor, time) {
  const [from, to] = zoomSpan(), picked = view.pick[1], centre = time ?? (picked > from && picked < to ? picked : (from + to) / 2);
  adjust({ zoom: zoomOf(centre - (centre - from) * factor, (to - from) * factor) });
}

/** @param {number} share Of what is in sight. */
export function panBy(share) {
  const [from, to] = zoomSpan();
  adjust({ zoom: zoomOf(from + share * (to - from), to - from) });
}

/** Selects something in the timeline from elsewhere, and takes the keyboard there. @param {Change} change */
function jump(change) {
  select({ filter: "", ...change });
  document.getElementById("lanes")?.focus();
}

/** @param {number} utid @param {Stretch} stretch It is selected where it begins. */
export function showStretch(utid, stretch) {
  jump({ pick: [utid, stretch.from], zoom: zoomAround(stretch, 1) });
}

/** @param {number} id @returns {Change} */
function callInSight(id) {
  const call = callsById.get(id);
  return call ? { call: [id], zoom: zoomAround(call, 0.5) } : {};
}

/** @param {number} id */
export function showCall(id) {
  jump(callInSight(id));
}

/** Selects its longest run, in the present view if it has one there. @param {number} utid @returns {Change} */
function threadInSight(utid) {
  const inSight = within(threadLane(utid), zoomSpan()).length > 0, pick = pickOfCause(utid, inSight ? zoomSpan() : wholeSpan, "cpu");
  return pick.length ? { pick, zoom: zoomWith(pick[1]) } : {};
}

/** @param {number} utid */
export function showThread(utid) {
  jump(threadInSight(utid));
}

/** Shows a stretch of time, and makes it the range. @param {Stretch} stretch @param {Change} more */
function showEpisode(stretch, more) {
  jump({ range: clipped([stretch.from, stretch.to]), zoom: zoomAround(stretch, 0.05), ...more });
}

/** @param {import("page/model/data.js").Row} row A stall or a pause. @param {string} cause As a stall has. */
export function showStall({ time_ns, dur, utid }, cause) {
  showEpisode({ from: time_ns, to: time_ns + dur }, { pick: pickOfCause(utid, [time_ns, time_ns + dur], cause) });
}

/** @param {number} rank */
export function showFinding(rank) {
  const finding = findings[rank - 1];
  showEpisode({ from: finding.from, to: finding.to }, { pick: causeOf(finding).pick, finding: [rank] });
}

/** The keyboard stays in the search box. @param {import("page/model/search.js").Hit} hit @param {Change} more */
export function showHit({ kind, id, time, name }, more) {
  const change = kind === "call" ? callInSight(id) : kind === "mark" ? { mark: [id], zoom: zoomWith(rowsOf("marks")[id].time_ns) }
    : time === undefined ? threadInSight(id) : { pick: [id, time], zoom: zoomWith(time), find: name };
  select({ filter: "", ...change, ...more });
}

export function pickedSegment() {
  return view.pick.length ? stretchAt(threadLane(view.pick[0]), view.pick[1]) : undefined;
}

/** Goes to the next stretch of the picked thread, or the one before. @param {number} by 1 or -1. */
export function stepAlong(by) {
  const segment = pickedSegment(), time = segment && (by > 0 ? segment.to : segment.from - 1);
  if (time !== undefined && stretchAt(threadLane(view.pick[0]), time)) select({ pick: [view.pick[0], time], zoom: zoomWith(time) });
}

/** The thread that ended a wait or made the thread, if it has a lane, and when. @param {import("page/model/lanes.js").Segment} segment */
export function wakeOf(segment) {
  const time = isWait(segment) ? segment.to : segment.from;
  return (isWait(segment) || segment.isWoken) && threads.get(segment.other)?.in_focus ? { utid: segment.other, time } : undefined;
}

/**
 * Where one step back along the wakers leads: from a wait to its waker, and from anything else to the wait before it.
 * After a wait that no thread ended, the thread's own earlier work is next.
 * @returns {number[] | undefined} A pick.
 */
export function stepBack() {
  const [utid, time] = view.pick, lane = threadLane(utid), first = seek(lane, time);
  for (let at = first; view.pick.length && lane[at]; at--) {
    const wake = wakeOf(lane[at]);
    if (wake) return [wake.utid, Math.min(wake.time, threadLane(wake.utid).at(-1)?.to ?? 0) - 1];
    if (at < first && lane[at].to > lane[at].from && (isWait(lane[at]) || lane[at].shares)) return [utid, lane[at].to - 1];
  }
  return undefined;
}

export function walkBack() {
  const pick = stepBack();
  if (pick) select({ pick, filter: "", zoom: zoomWith(pick[1]) });
}

/** The first time begins a measurement, and the second ends it. @param {number} time */
export function measureAt(time) {
  update({ measure: view.measure.length === 1 ? [view.measure[0], Math.round(time)] : [Math.round(time)] });
}
