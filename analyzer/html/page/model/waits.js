// Who waited for whom and on what within a range, as `percept waits` counts it.
import { rowsOf, scopeThreads } from "page/model/data.js";
import { hasEveryStretch, lastOf, threadFigures } from "page/model/figures.js";
import { isWait, threadLane } from "page/model/lanes.js";
import { groupBy, overlap, remembering, seek, sumOf } from "page/model/lists.js";
import { framesOf, userFrameOf } from "page/model/samples.js";
import { sharesBasis, sharesOf } from "page/model/shares.js";

/** @typedef {import("page/model/data.js").Row} Row */

/** @param {number[]} range @returns {Row[]} */
function eachWait(range) {
  const waits = [];
  for (const { utid } of scopeThreads) {
    const lane = threadLane(utid);
    for (let at = seek(lane, range[0] - 1); at < lane.length && lane[at].from <= lastOf(range); at++) {
      const wait = lane[at], waker_utid = wait.source === "task" || wait.source === "network" ? wait.other : 0;
      if (isWait(wait)) waits.push({ utid, waker_utid, wake_source: wait.source, site_id: wait.site, count: 1, total_ns: overlap(wait, range) });
    }
  }
  return waits;
}

/** The largest first. Where short waits were blended, they cannot be counted for a range. */
export const waitsOf = remembering((/** @type {number[]} */ range) => {
  const follows = range.length > 0 && hasEveryStretch;
  const groups = groupBy(follows ? eachWait(range) : rowsOf("waits"), (wait) => `${wait.utid} ${wait.waker_utid || 0} ${wait.wake_source} ${wait.site_id || 0}`);
  /** @type {Row[]} */
  const rows = [...groups.values()].map((group) => ({ ...group[0], count: sumOf(group, (wait) => wait.count), total_ns: sumOf(group, (wait) => wait.total_ns) }));
  /** @type {import("page/model/figures.js").Basis} */
  const basis = follows || !range.length ? "exact" : "whole";
  return { rows: rows.sort((a, b) => b.total_ns - a.total_ns), basis };
});

/** @param {Row} sample */
function placeOf({ stack_id }) {
  const frame = userFrameOf(stack_id);
  if (!frame) return stack_id ? "(a rare stack)" : "(no stack)";
  return frame.file ? `${frame.function} (${frame.file}${frame.line ? `:${frame.line}` : ""})` : String(frame.function);
}

/** Blocked time by what was waited on and where, the largest first. `sample` is a row's heaviest, and empty for the time that has none. */
export const objectWaitsOf = remembering((/** @type {number[]} */ range) => {
  const shares = [...threadFigures(range).rows.values()].flatMap((figures) => sharesOf(figures, range, "blocked"))
    .map(({ sample, ns }) => ({ sample, ns, object: sample.object ?? (sample.utid ? "(unknown)" : "(no sample)"), place: placeOf(sample) }));
  const rows = [...groupBy(shares.sort((a, b) => b.ns - a.ns), ({ object, place }) => `${object}\n${place}`).values()].map((group) =>
    ({ ...group[0], total_ns: Math.round(sumOf(group, ({ ns }) => ns)), count: sumOf(group, ({ sample }) => sample.waits ?? 0) }));
  const hasRareStacks = shares.some(({ sample }) => sample.stack_id && !framesOf(sample.stack_id).length);
  return { rows: rows.filter(({ total_ns }) => total_ns).sort((a, b) => b.total_ns - a.total_ns), basis: hasRareStacks ? "approximate" : sharesBasis(range) };
});
