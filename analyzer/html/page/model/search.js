// Finds threads, jobs, functions and marks by their text.
import { calls } from "page/model/calls.js";
import { processOf, rowsOf, scopeThreads, threadName } from "page/model/data.js";
import { groupBy, largestOf, remembering } from "page/model/lists.js";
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

/** Each sampled function, at its heaviest sample. @param {string} wanted @returns {Hit[]} */
function sampledFunctions(wanted) {
  /** @type {Map<string, import("page/model/data.js").Row>} */
  const heaviest = new Map();
  for (const [stackId, samples] of groupBy([...samplesByThread().values()].flat(), (sample) => sample.stack_id)) {
    const sample = largestOf(samples, ({ dur }) => dur) ?? samples[0];
    for (const { function: name } of framesOf(stackId)) if (contains(name, wanted) && !(heaviest.get(name)?.dur >= sample.dur)) heaviest.set(name, sample);
  }
  return [...heaviest].map(([name, sample]) => ({ kind: "function", name, id: sample.utid, time: sample.wait?.from ?? sample.time_ns }));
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
