// Finds threads, jobs, functions and marks by their text.
import { calls } from "page/model/calls.js";
import { processOf, rowsOf, scopeThreads, threadName } from "page/model/data.js";
import { remembering } from "page/model/lists.js";
import { framesOf, samplesByThread } from "page/model/samples.js";

/** @typedef {{kind: "thread" | "job" | "call" | "function" | "mark", name: string, id: number, time?: number}} Hit `id` is a utid, a call's id or a mark's index. */

/** @param {unknown} text @param {string} wanted */
export function contains(text, wanted) {
  return String(text).toLowerCase().includes(wanted.toLowerCase());
}

/** A main thread goes by all that is known of its process. @param {import("page/model/data.js").Row} thread @param {string} wanted */
export function threadMatches(thread, wanted) {
  const { main_utid, label, job, cmdline } = processOf(thread.utid);
  return contains([thread.name, thread.tid, ...(main_utid === thread.utid ? [label, job, cmdline] : [])].join(" "), wanted);
}

/** @typedef {import("page/model/samples.js").Sample} Sample */

/** Both are of running, with no room for another sample between them. @param {Sample} before @param {Sample} sample */
function areInARow(before, sample) {
  return !before.is_blocked && !sample.is_blocked && sample.from - before.to < sample.dur;
}

/** Each wait in a function, and each run of samples in a row that have it, in order of time. @param {string} wanted @returns {Hit[]} */
function sampledFunctions(wanted) {
  /** @type {string[][]} */
  const byStack = [];
  const namesOf = (/** @type {Sample} */ { stack_id }) =>
    (byStack[stack_id ?? 0] ??= [...new Set(framesOf(stack_id).map((frame) => frame.function))].filter((name) => contains(name, wanted)));
  const hits = [...samplesByThread().values()].flatMap((own) => own.flatMap((sample, at) => {
    const continued = at && areInARow(own[at - 1], sample) ? namesOf(own[at - 1]) : [], name = namesOf(sample).find((one) => !continued.includes(one));
    return name ? [{ kind: /** @type {const} */ ("function"), name, id: sample.utid, time: sample.wait?.from ?? sample.time_ns }] : [];
  }));
  return hits.sort((a, b) => a.time - b.time);
}

export const hitsOf = remembering((/** @type {string} */ wanted) => {
  if (!wanted) return [];
  /** @type {Hit[][]} */
  const kinds = [
    scopeThreads.filter((thread) => threadMatches(thread, wanted)).map(({ utid }) =>
      ({ kind: processOf(utid).main_utid === utid ? "job" : "thread", name: threadName(utid), id: utid })),
    rowsOf("marks").flatMap(({ text }, id) => (contains(text, wanted) ? [{ kind: "mark", name: text, id }] : [])),
    sampledFunctions(wanted),
    calls.filter((call) => contains(call.function, wanted)).map((call) => ({ kind: "call", name: call.function, id: call.id })),
  ];
  return kinds.flat();
});
