// Traced calls and spans. One belongs to the range that it began in, as in `percept calls`.
import { extent, rowsOf, wholeSpan } from "page/model/data.js";
import { lastOf } from "page/model/figures.js";
import { groupBy, sumOf } from "page/model/lists.js";

/** @typedef {import("page/model/data.js").Row} Row */
/** @typedef {Row & import("page/model/lists.js").Stretch} Call One that never returned is drawn up to the next in its lane, whose number is `level`. */

/** @type {Call[]} */
export const calls = rowsOf("call_list").map((call) => ({ ...call, from: call.time_ns, to: call.dur === null ? wholeSpan[1] : call.time_ns + call.dur }));
export const callsById = new Map(calls.map((call) => [call.id, call]));
export const hasEveryCall = calls.length >= extent.calls;

/** By utid, and then a list for each depth. */
export const callLanes = new Map([...groupBy(calls, (call) => call.utid)].map(([utid, own]) => {
  const lanes = [...groupBy(own, (call) => call.depth)].sort(([a], [b]) => a - b).map(([, lane]) => lane);
  lanes.forEach((lane, level) => lane.forEach((call, i) => Object.assign(call, { level, to: Math.min(call.to, lane[i + 1]?.from ?? Infinity) })));
  return [utid, lanes];
}));

/** @param {number[]} range */
export function callsIn(range) {
  return range.length ? calls.filter(({ from }) => from >= range[0] && from <= lastOf(range)) : calls;
}

/** As SQL's percentile(). @param {Float64Array} sorted @param {number} percent */
function percentileOf(sorted, percent) {
  const place = (percent / 100) * (sorted.length - 1), low = sorted[Math.floor(place)];
  return sorted.length ? low + (sorted[Math.ceil(place)] - low) * (place % 1) : null;
}

/** Each function's count and times. @param {number[]} range @returns {{rows: Row[], basis: import("page/model/figures.js").Basis}} */
export function callSummary(range) {
  if (!range.length || !hasEveryCall) return { rows: rowsOf("calls"), basis: range.length ? "whole" : "exact" };
  const rows = [...groupBy(callsIn(range).filter((call) => !call.is_recursive), (call) => call.function)].map(([name, own]) => {
    const sorted = Float64Array.from(own.flatMap(({ dur }) => dur ?? [])).sort();
    const [p50_ns, p90_ns, p99_ns, max_ns] = [50, 90, 99, 100].map((percent) => percentileOf(sorted, percent));
    return { function: name, count: own.length, total_ns: sorted.length ? sumOf(sorted, (dur) => dur) : null, p50_ns, p90_ns, p99_ns, max_ns };
  });
  return { rows: rows.sort((a, b) => (b.total_ns ?? 0) - (a.total_ns ?? 0)), basis: "exact" };
}
