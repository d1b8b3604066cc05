// The trees of the flame graphs, for a range.
import { callsById, callsIn, hasEveryCall } from "page/model/calls.js";
import { hasEveryThread, payload, processOf, processes, rowsOf, threads } from "page/model/data.js";
import { basisOf, spanOf, threadFigures } from "page/model/figures.js";
import { path } from "page/model/lanes.js";
import { overlap, remembering, sumOf } from "page/model/lists.js";
import { framesOf, isCut } from "page/model/samples.js";
import { sharesBasis, sharesOf, timeOf } from "page/model/shares.js";

/** @typedef {import("page/model/data.js").Row} Row */
/** @typedef {import("page/model/figures.js").Basis} Basis */
/** @typedef {{name: string, isRuntime?: boolean}} Frame */
/** @typedef {{stacks: {frames: Frame[], ns: number}[], basis: Basis}} Weighed Frames are outermost first. */
/** @typedef {Frame & {ns: number, children: Map<string, FlameNode>}} FlameNode */

const MAX_ANCESTORS = 40;

/** The path's time beyond the scope, less what is already counted. @param {number[]} range @param {Weighed["stacks"]} stacks @param {string} name */
function addRestOfPath(range, stacks, name) {
  const ns = sumOf(path, (stay) => overlap(stay, spanOf(range))) - sumOf(stacks, (stack) => stack.ns);
  if (ns > 0) stacks.push({ frames: [{ name, isRuntime: true }], ns });
}

/** @param {Row} sample @returns {Frame[]} */
function framesOfSample({ stack_id, in_kernel, object }) {
  const own = framesOf(stack_id).map((frame) => ({ name: String(frame.function), isRuntime: Boolean(frame.is_runtime) })).reverse();
  const before = !own.length ? (stack_id ? "[rare stack]" : "[no stack]") : isCut(stack_id) && "[cut]", after = object ? `[${object}]` : in_kernel && "[kernel]";
  return [...(before ? [{ name: before, isRuntime: true }] : []), ...own, ...(after ? [{ name: after, isRuntime: true }] : [])];
}

/** @param {number[]} range @param {string} weight @returns {Weighed} */
function sampledStacks(range, weight) {
  /** @type {Map<string, Weighed["stacks"][0]>} */
  const merged = new Map();
  const add = (/** @type {string} */ program, /** @type {Row} */ sample, /** @type {number} */ ns) => {
    const key = `${sample.stack_id} ${sample.in_kernel} ${sample.object} ${program}`;
    const stack = merged.get(key) ?? { frames: [{ name: program }, ...framesOfSample(sample)], ns: 0 };
    stack.ns += ns;
    merged.set(key, stack);
  };
  for (const [utid, figures] of threadFigures(range).rows) {
    for (const { sample, ns } of sharesOf(figures, range, weight)) add(String(processOf(utid).program), sample, ns);
  }
  const stacks = [...merged.values()];
  if (weight === "critical") addRestOfPath(range, stacks, "[queued, or no stack]");
  return { stacks, basis: sharesBasis(range) };
}

/** Each thread under its process's ancestors. @param {number[]} range @param {string} weight @returns {Weighed} */
function processStacks(range, weight) {
  const { rows, isExact } = threadFigures(range);
  const stacks = [...rows.values()].filter((figures) => timeOf(figures, weight) > 0).map((figures) => {
    const { utid } = figures, frames = processOf(utid).main_utid === utid ? [] : [{ name: `[${threads.get(utid)?.name ?? "thread"}]`, isRuntime: true }];
    for (let process = processOf(utid); process.in_focus && frames.length < MAX_ANCESTORS; process = processes.get(process.parent_upid) ?? {}) {
      frames.unshift({ name: String(process.program), isRuntime: false });
    }
    return { frames, ns: timeOf(figures, weight) };
  });
  if (weight === "critical") addRestOfPath(range, stacks, "[beyond the scope]");
  return { stacks, basis: basisOf(hasEveryThread && (weight === "critical" ? !payload.is_path_merged : isExact)) };
}

/** Each call's time, less that of the traced calls within it. @param {number[]} range @returns {Weighed} */
function callStacks(range) {
  if (!hasEveryCall) {
    const stacks = rowsOf("calls_flame").map(({ stack, self_ns }) => ({ frames: String(stack).split(";").map((name) => ({ name })), ns: self_ns }));
    return { stacks, basis: range.length ? "whole" : "exact" };
  }
  /** @type {Map<number, Weighed["stacks"][0]>} */
  const stacks = new Map();
  for (const call of callsIn(range)) {
    const parent = stacks.get(call.parent_id);
    if (parent && callsById.get(call.parent_id)?.dur !== null) parent.ns -= call.dur ?? 0;
    stacks.set(call.id, { frames: [...(parent?.frames ?? []), { name: String(call.function) }], ns: call.dur ?? 0 });
  }
  return { stacks: [...stacks.values()], basis: "exact" };
}

/** `source` is "stacks", "processes" or "calls"; `weight` is "critical", "running" or "blocked". */
export const flameTree = remembering((/** @type {number[]} */ range, /** @type {string} */ source, /** @type {string} */ weight, /** @type {boolean} */ isInverted) => {
  const { stacks, basis } = source === "calls" ? callStacks(range) : (source === "stacks" ? sampledStacks : processStacks)(range, weight);
  /** @type {FlameNode} */
  const root = { name: "all", ns: 0, children: new Map() };
  for (const { frames, ns } of stacks) {
    let node = root;
    root.ns += ns;
    for (const frame of isInverted ? [...frames].reverse() : frames) {
      const child = node.children.get(frame.name) ?? { ...frame, ns: 0, children: new Map() };
      node.children.set(frame.name, child);
      (node = child).ns += ns;
    }
  }
  return { root, basis };
});
