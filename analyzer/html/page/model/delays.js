// The waits for a CPU within a range, as `percept latency` counts them.
import { payload, rowsOf, scopeThreads } from "page/model/data.js";
import { hasEveryStretch, lastOf } from "page/model/figures.js";
import { RUNNABLE, RUNNING, threadLane } from "page/model/lanes.js";
import { remembering, seek, sumOf } from "page/model/lists.js";

/** @typedef {import("page/model/data.js").Row} Row */
/** @typedef {import("page/model/figures.js").Basis} Basis */

/** Those that begin and end within it. Only if hasEveryStretch. */
const delaysIn = remembering((/** @type {number[]} */ [from, to]) => {
  const delays = [];
  for (const { utid } of scopeThreads) {
    const lane = threadLane(utid);
    for (let at = seek(lane, from - 1); at < lane.length && lane[at].to <= lastOf([from, to]); at++) {
      const wait = lane[at];
      if (wait.channel !== RUNNABLE || wait.isCut || wait.from < from || lane[at + 1]?.channel !== RUNNING) continue;
      delays.push({ utid, time_ns: wait.from, dur: wait.to - wait.from, kind: wait.isWoken ? "wakeup" : "preemption" });
    }
  }
  return delays;
});

/** Rounded as in common/base/histogram.c, so that the two agree to the digit. @param {Float64Array} sorted @param {number} percent */
function percentileOf(sorted, percent) {
  const last = sorted.length - 1, place = (percent / 100) * last, rank = Math.floor(place);
  const valueAt = (/** @type {number} */ index) => {
    if (index <= 0 || index >= last) return sorted[index <= 0 ? 0 : last];
    const step = 2 ** Math.max(sorted[index].toString(2).length - (sorted.length > 4096 ? 7 : 11), 0);
    return Math.min(Math.max(Math.floor(sorted[index] / step) * step + Math.floor(step / 2), sorted[0]), sorted[last]);
  };
  return valueAt(rank) + Math.round((valueAt(rank + 1) - valueAt(rank)) * (place - rank));
}

/** @param {number[]} range @returns {{rows: Row[], basis: Basis}} */
export function delaySummary(range) {
  if (!range.length || !hasEveryStretch) return { rows: rowsOf("latency"), basis: range.length ? "whole" : "exact" };
  const rows = ["wakeup", "preemption"].flatMap((kind) => {
    const sorted = Float64Array.from(delaysIn(range).filter((delay) => delay.kind === kind), ({ dur }) => dur).sort();
    if (!sorted.length) return [];
    const [p50_ns, p90_ns, p99_ns, p999_ns, max_ns] = [50, 90, 99, 99.9, 100].map((percent) => percentileOf(sorted, percent));
    return [{ kind, count: sorted.length, total_ns: sumOf(sorted, (dur) => dur), p50_ns, p90_ns, p99_ns, p999_ns, max_ns }];
  });
  return { rows, basis: "exact" };
}

/** @param {number} ns */
export function powerOf(ns) {
  return Math.max(ns, 1).toString(2).length - 1;
}

/** @param {number[]} range @returns {{counts: number[][], basis: Basis}} Wake-ups and preemptions, by power of two. */
export function delayHistogram(range) {
  const counts = Array.from({ length: 64 }, () => [0, 0]), buckets = rowsOf("concurrency");
  if (!range.length) {
    for (const { low_ns, wakeups, preemptions } of rowsOf("latency_histogram")) counts[powerOf(low_ns)] = [wakeups, preemptions];
  } else if (hasEveryStretch) {
    for (const { dur, kind } of delaysIn(range)) counts[powerOf(dur)][Number(kind !== "wakeup")]++;
  } else {
    for (const [bucket, power, ...both] of payload.delays) {
      const { time_ns, dur } = buckets[bucket], share = Math.max(Math.min(time_ns + dur, range[1]) - Math.max(time_ns, range[0]), 0) / dur;
      both.forEach((count, i) => (counts[power][i] += count * share));
    }
  }
  return { counts: counts.map((both) => both.map(Math.round)), basis: !range.length || hasEveryStretch ? "exact" : "approximate" };
}

/** The longest first. Only the recording's 1,000 worst have a culprit. @param {number[]} range @returns {{rows: Row[], isComplete: boolean}} */
export function worstDelays(range) {
  const known = rowsOf("worst");
  if (!range.length) return { rows: known, isComplete: true };
  if (!hasEveryStretch) return { rows: known.filter(({ time_ns, dur }) => time_ns >= range[0] && time_ns + dur <= range[1]), isComplete: false };
  const details = new Map(known.map((delay) => [`${delay.utid} ${delay.time_ns} ${delay.dur}`, delay]));
  const rows = [...delaysIn(range)].sort((a, b) => b.dur - a.dur).map((delay) => details.get(`${delay.utid} ${delay.time_ns} ${delay.dur}`) ?? delay);
  return { rows, isComplete: true };
}
