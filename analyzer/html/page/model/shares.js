// Shares a thread's time in a range out among its samples.
import { hasEveryThread } from "page/model/data.js";
import { basisOf } from "page/model/figures.js";
import { overlap, sumOf } from "page/model/lists.js";
import { hasEverySample, samplesByThread } from "page/model/samples.js";

/** @typedef {import("page/model/data.js").Row} Row */

/** @param {Row} figures A thread's. @param {string} weight "critical", "running" or "blocked". @returns {number} */
export function timeOf(figures, weight) {
  return weight === "critical" ? figures.path_ns : weight === "running" ? figures.running_ns : figures.sleeping_ns + figures.io_ns;
}

/**
 * The shares cannot add up to more than the thread had. What they leave of its running or blocked time goes to an empty sample.
 * @param {Row} figures A thread's, in the range. @param {number[]} range @param {string} weight @returns {{sample: Row, ns: number}[]}
 */
export function sharesOf(figures, range, weight) {
  const shares = (samplesByThread().get(figures.utid) ?? []).map((sample) => {
    const ns = weight === "critical" ? sample.critical_ns : Boolean(sample.is_blocked) === (weight === "blocked") ? sample.dur : 0;
    return { sample, ns: ns && range.length ? (ns * overlap(sample, range)) / sample.dur : ns };
  }).filter(({ ns }) => ns > 0);
  const had = timeOf(figures, weight), sampled = sumOf(shares, ({ ns }) => ns);
  if (weight === "critical" || had === sampled) return shares;
  return had > sampled ? [...shares, { sample: {}, ns: had - sampled }] : shares.map(({ sample, ns }) => ({ sample, ns: ns * (had / sampled) }));
}

/** @param {number[]} range */
export function sharesBasis(range) {
  return basisOf(!range.length && hasEverySample && hasEveryThread);
}
