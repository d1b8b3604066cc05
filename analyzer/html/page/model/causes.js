// Finds the stretch that a finding, a stall or a pause is about.
import { rowsOf, scopeThreads, threads } from "page/model/data.js";
import { ASLEEP, IO, RUNNABLE, RUNNING, cpuLane, isWait, pathByThread, threadLane } from "page/model/lanes.js";
import { overlap, remembering, sumOf, within } from "page/model/lists.js";
import { sampleOf } from "page/model/samples.js";

/** @typedef {import("page/model/data.js").Row} Row */
/** @typedef {import("page/model/lanes.js").Segment} Segment */
/** @typedef {(segment: Segment, culprits: Set<number>) => boolean} Test */

/** Only so many of the longest waits have their objects looked up, since each look-up reads all of a thread's samples. */
const MOST_LOOKED_UP = 200;

/** @param {...number} channels @returns {Test} */
function blendOf(...channels) {
  return ({ shares }) => channels.some((channel) => shares && shares[channel] > 0);
}

/** @param {string} source @returns {Test} */
function endedBy(source) {
  return (segment) => isWait(segment) && segment.source === source;
}

/** Other work had its CPU for most of it. @type {Test} */
function isBehindOthers({ channel, cpu, from, to }, culprits) {
  if (channel !== RUNNABLE || cpu < 0) return false;
  return 2 * sumOf(within(cpuLane(cpu), [from, to]), (run) => (run.channel === RUNNABLE || culprits.has(run.other) ? overlap(run, [from, to]) : 0)) > to - from;
}

/** @type {Test} */
const isForCulprit = (segment, culprits) => endedBy("task")(segment, culprits) && culprits.has(segment.other);
/** @type {Test} */
const isForOutsider = (segment) => isWait(segment) && (segment.source === "network" || (segment.source === "task" && !threads.get(segment.other)?.in_focus));
/** @type {Test[]} */
const RUNS = [({ channel }) => channel === RUNNING, blendOf(RUNNING)];
/** @type {Test[]} */
const QUEUES = [({ channel }) => channel === RUNNABLE, blendOf(RUNNABLE)];
const DISK = [endedBy("disk"), blendOf(IO)], TIMER = [endedBy("timer"), blendOf(ASLEEP)], DEVICE = [endedBy("irq"), blendOf(ASLEEP)];

/** Of each list, the first test that any stretch passes decides. A kind that is not here is about running. @type {Record<string, Test[]>} */
const BY_KIND = {
  starved: [isBehindOthers, ...QUEUES], throttled: QUEUES, pinned: QUEUES, oversubscribed: QUEUES,
  io_bound: DISK, sleep_polling: TIMER, device_wait: DEVICE, external_wait: [isForOutsider, isForCulprit, blendOf(ASLEEP)],
  lock_contention: [isForCulprit, endedBy("task"), blendOf(ASLEEP), ...RUNS], memory_bound: [({ state }) => state === "D", ...RUNS],
};
/** Likewise, by a stall's cause. With another cause, its thread may have been doing anything. @type {Record<string, Test[]>} */
const BY_CAUSE = {
  cpu: RUNS, queue: QUEUES, disk: DISK, sleep: TIMER, device: DEVICE, network: [endedBy("network"), blendOf(ASLEEP)],
  stopped: [({ state }) => state === "T" || state === "t"],
};

/** A run counts by its time on the critical path first. @param {number} utid @param {Segment} segment @param {number[]} span */
function weightOf(utid, segment, span) {
  const part = [Math.max(segment.from, span[0]), Math.min(segment.to, span[1])], stays = segment.channel === RUNNING ? within(pathByThread.get(utid) ?? [], part) : [];
  return sumOf(stays, (stay) => overlap(stay, part)) + (part[1] - part[0]) / (span[1] - span[0]);
}

/** The stretches that pass the first test that any does, the longest first. @param {number[]} utids @param {number[]} span @param {Test[]} tests @param {number[]} culprits */
function stretchesOf(utids, span, tests, culprits) {
  const set = new Set(culprits);
  for (const test of tests) {
    const found = utids.flatMap((utid) =>
      within(threadLane(utid), span).filter((segment) => test(segment, set)).map((segment) => ({ utid, segment, weight: weightOf(utid, segment, span) })));
    if (found.length) return found.sort((a, b) => b.weight - a.weight);
  }
  return [];
}

/** @param {{utid: number, segment: Segment} | undefined} found @param {number[]} span @returns {number[]} */
function pickOf(found, span) {
  return found ? [found.utid, Math.floor((Math.max(found.segment.from, span[0]) + Math.min(found.segment.to, span[1])) / 2)] : [];
}

/** A thread's longest stretch of a stall's cause, or else of any kind. @param {number} utid @param {number[]} span @param {string} cause @returns {number[]} A pick. */
export function pickOfCause(utid, span, cause) {
  return pickOf(stretchesOf([utid], span, [...(BY_CAUSE[cause] ?? []), () => true], [])[0], span);
}

/** The scope's threads but for the culprits; in a service, those of the pools that the finding's text names. @param {Row} finding @returns {number[]} */
function bystandersOf({ text, utids }) {
  const named = new Set(rowsOf("pools").filter(({ name }) => text.includes(`"${name}`)).map(({ utid }) => utid)), culprits = new Set(utids);
  const others = scopeThreads.filter(({ utid }) => !culprits.has(utid)), members = others.filter(({ pool_utid }) => named.has(pool_utid));
  return (members.length ? members : others).map(({ utid }) => utid);
}

/** @param {{utid: number, segment: Segment}} found @param {string | null} object */
function mayBeOn({ utid, segment }, object) {
  return !object || !isWait(segment) || (sampleOf(utid, segment, segment.from)?.object?.endsWith(object) ?? true);
}

/**
 * A finding's threads, and the longest stretch of its kind among them. Where the culprit is other work, they are those that it held up.
 * @returns {{utids: number[], pick: number[]}}
 */
export const causeOf = remembering((/** @type {Row} */ finding) => {
  const { kind, stall, utids, object } = finding, span = [finding.from, finding.to];
  if (stall && utids.length) return { utids, pick: pickOfCause(utids[0], span, stall.cause) };
  const isHeldUp = kind === "starved" || !utids.length;
  const found = stretchesOf(isHeldUp ? bystandersOf(finding) : utids, span, BY_KIND[kind] ?? RUNS, [finding.utid, ...utids]);
  const best = found.slice(0, MOST_LOOKED_UP).find((one) => mayBeOn(one, object)) ?? found[0];
  return { utids: isHeldUp ? [...new Set([...found.map(({ utid }) => utid), ...utids])] : utids, pick: pickOf(best, span) };
});
