// User stacks, and the time that their samples stand for.
import { extent, indexOf, rowsOf } from "page/model/data.js";
import { RUNNING, isWait, threadLane } from "page/model/lanes.js";
import { groupBy, largestOf, stretchAt, within } from "page/model/lists.js";

/** @typedef {import("page/model/data.js").Row} Row */
/** @typedef {import("page/model/lists.js").Stretch} Stretch */
/** @typedef {Row & Stretch} Sample Its stretch is about where its time was spent. */

/** A switch is sampled this long before it happens, at most. */
const SAMPLE_LEAD_NS = 100e3;

export const hasSamples = rowsOf("samples").length > 0;
export const hasEverySample = rowsOf("samples").length >= extent.samples;
const stacks = indexOf("stacks", "stack_id"), frames = indexOf("frames", "frame_id");

/** Innermost first; none if it was too rare for the page. @param {number} stackId @returns {Row[]} */
export function framesOf(stackId) {
  const stack = stacks.get(stackId);
  return stack ? (stack.list ??= JSON.parse(stack.frames).map((/** @type {number} */ id) => frames.get(id))) : [];
}

/** @param {number} stackId */
export function isCut(stackId) {
  return Boolean(stacks.get(stackId)?.is_cut);
}

/** The innermost outside the runtime, or else the leaf. @param {number} stackId @returns {Row | undefined} */
export function userFrameOf(stackId) {
  return framesOf(stackId)[stacks.get(stackId)?.user_depth ?? 0];
}

/** @param {number} stackId @returns {string} */
export function functionOf(stackId) {
  return userFrameOf(stackId)?.function ?? "[no stack]";
}

/** The wait that a blocked sample was taken in, or just before. @param {Row} sample */
function waitOf({ utid, time_ns }) {
  return within(threadLane(utid), [time_ns, time_ns + SAMPLE_LEAD_NS]).find(isWait);
}

/** @param {Row} sample @returns {Sample} */
function placed(sample) {
  const { time_ns, dur, is_blocked } = sample, wait = is_blocked ? waitOf(sample) : undefined;
  const from = wait?.from ?? (is_blocked ? time_ns : time_ns - dur / 2);
  return { ...sample, from, to: from + dur, wait };
}

/** @type {Map<number, Sample[]> | undefined} */
let byThread;

export function samplesByThread() {
  return (byThread ??= groupBy(rowsOf("samples").map(placed), (sample) => sample.utid));
}

/** @typedef {import("page/model/lanes.js").Segment} Segment */

/** The same kind of thing ended them, and their lengths are within a factor of two. @param {Segment} a @param {Segment} b */
function areLike(a, b) {
  return a.source === b.source && a.state === b.state && a.site === b.site && a.to - a.from <= 2 * (b.to - b.from) && b.to - b.from <= 2 * (a.to - a.from);
}

/** A wait's own sample, or else the nearest like wait's; of a run, the one nearest to `time`. @param {number} utid @param {Segment} segment @param {number} time */
export function sampleOf(utid, segment, time) {
  const own = samplesByThread().get(utid) ?? [];
  if (segment.channel !== RUNNING) return largestOf(own.filter(({ wait }) => wait && areLike(wait, segment)), ({ wait }) => -Math.abs(wait.from - segment.from));
  return largestOf(own.filter(({ is_blocked, time_ns }) => !is_blocked && time_ns >= segment.from && time_ns <= segment.to), ({ time_ns }) => -Math.abs(time_ns - time));
}

/** @typedef {Stretch & {name: string, count: number, time: number}} FunctionRun Running samples in a row with one function. `time` is the first one's. */

/** @type {Map<number, FunctionRun[]>} */
const runsByThread = new Map();

/** @param {number} utid */
export function functionLane(utid) {
  const known = runsByThread.get(utid);
  if (known) return known;
  /** @type {FunctionRun[]} */
  const runs = [];
  for (const sample of (samplesByThread().get(utid) ?? []).filter(({ is_blocked }) => !is_blocked)) {
    const name = functionOf(sample.stack_id), last = runs.at(-1), run = stretchAt(threadLane(utid), sample.time_ns) ?? sample;
    const from = Math.max(sample.from, run.from, last?.to ?? 0), to = Math.max(Math.min(sample.to, run.to), from);
    if (last?.name === name && from - last.to < sample.dur) Object.assign(last, { to, count: last.count + 1 });
    else runs.push({ from, to, name, count: 1, time: sample.time_ns });
  }
  runsByThread.set(utid, runs);
  return runs;
}
