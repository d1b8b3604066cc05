// The figures of a range of time, as the commands give them with --from and --to. An empty range is all of the page.
import { extent, hasEveryThread, payload, rowsOf, scopeProcesses, scopeThreads, summary, threadsByProcess, wholeSpan } from "page/model/data.js";
import { ASLEEP, IO, RUNNABLE, RUNNING, UNKNOWN, cpuLane, pathByThread, threadLane, timesOf } from "page/model/lanes.js";
import { groupBy, overlap, remembering, sumOf, within } from "page/model/lists.js";

/** @typedef {import("page/model/data.js").Row} Row */
/** @typedef {"exact" | "approximate" | "whole"} Basis The last is for a figure that does not follow the range. */

export const TIME_KEYS = ["running_ns", "runnable_ns", "sleeping_ns", "io_ns", "unknown_ns"];

/** @param {number[]} range */
export function spanOf(range) {
  return range.length ? range : wholeSpan;
}

/** The last time of a range's events. As with --to, one at its very end is left out. @param {number[]} range */
export function lastOf(range) {
  return range[1] - Number(range[1] < wholeSpan[1]);
}

/** The part that is wall time: within the command's life, unless none of it is. @param {number[]} range */
export function wallOf(range) {
  const [from, to] = spanOf(range), wall = [Math.max(from, extent.wall_start_ns), Math.min(to, extent.wall_end_ns)];
  return wall[0] < wall[1] || !range.length ? wall : range;
}

/** @param {boolean} isExact @returns {Basis} */
export function basisOf(isExact) {
  return isExact ? "exact" : "approximate";
}

/** For a figure that cannot follow a range. @param {number[]} range @returns {Basis} */
export function wholeBasis(range) {
  return range.length ? "whole" : "exact";
}

/** Each thread of the scope that was alive then, with its times. */
export const threadFigures = remembering((/** @type {number[]} */ range) => {
  /** @type {Map<number, Row>} */
  const rows = new Map();
  const span = spanOf(range);
  let isExact = true;
  for (const thread of scopeThreads) {
    const path_ns = sumOf(within(pathByThread.get(thread.utid) ?? [], span), (stay) => overlap(stay, span));
    if (!range.length) {
      rows.set(thread.utid, { ...thread, path_ns });
      continue;
    }
    const times = timesOf([threadLane(thread.utid)], range), { ns } = times;
    isExact &&= times.isExact;
    if (!ns.some(Boolean)) continue;
    rows.set(thread.utid, { ...thread, path_ns, running_ns: ns[RUNNING], runnable_ns: ns[RUNNABLE], sleeping_ns: ns[ASLEEP], io_ns: ns[IO], unknown_ns: ns[UNKNOWN] });
  }
  return { rows, isExact };
});

/** A process with its threads' times. `alive_ns` is its life within the range. @param {Row} process @param {number[]} range @returns {Row} */
export function figuresOfProcess(process, range) {
  const span = spanOf(range), { rows } = threadFigures(range), own = (threadsByProcess.get(process.upid) ?? []).flatMap(({ utid }) => rows.get(utid) ?? []);
  const life = { from: process.start_ns ?? -Infinity, to: process.end_ns ?? Infinity };
  /** @type {Row} */
  const figures = { ...process, from: Math.max(life.from, span[0]), alive_ns: overlap(life, span), hasEnded: life.to <= span[1] };
  for (const key of [...TIME_KEYS, "path_ns"]) figures[key] = sumOf(own, (thread) => thread[key]);
  figures.blocked_ns = figures.sleeping_ns + figures.io_ns;
  return figures;
}

/** @param {number[]} range */
export function processesIn(range) {
  const [from, to] = spanOf(range);
  return scopeProcesses.filter(({ start_ns, end_ns }) => (start_ns ?? from) <= to && (end_ns ?? to) >= from);
}

/** As `percept report` has them. @param {number[]} range @returns {{row: Row, basis: Basis}} */
export function headlineOf(range) {
  if (!range.length) return { row: summary, basis: "exact" };
  const { rows, isExact } = threadFigures(range), wall = wallOf(range), alive = processesIn(range), wall_ns = wall[1] - wall[0];
  const inWall = timesOf([...rows.keys()].map(threadLane), wall);
  /** @type {Row} */
  const row = {
    wall_ns, parallelism: inWall.ns[RUNNING] / wall_ns, processes: alive.length,
    failed: alive.filter((process) => (process.end_ns ?? Infinity) <= range[1] && (process.exit_code || process.exit_signal)).length,
  };
  for (const key of TIME_KEYS) row[key] = sumOf(rows.values(), (thread) => thread[key]);
  return { row, basis: basisOf(isExact && inWall.isExact && hasEveryThread) };
}

/**
 * Where the usable CPUs went. In a range, the CPUs' lanes tell what was used. The rest is shared out as it was in
 * the 200ths of the recording that the range touches.
 * @param {number[]} range @returns {{bucket: string, core_ns: number, basis: Basis}[]}
 */
export function ledgerOf(range) {
  if (!range.length) return rowsOf("ledger").map(({ bucket, core_ns }) => ({ bucket, core_ns, basis: "exact" }));
  const wall = wallOf(range), cpus = rowsOf("cpus"), whole = summary.cpus * (wall[1] - wall[0]);
  const usable = timesOf(cpus.filter((cpu) => cpu.usable).map(({ cpu }) => cpuLane(cpu)), wall);
  const barred = timesOf(cpus.filter((cpu) => !cpu.usable).map(({ cpu }) => cpuLane(cpu)), wall);
  const used = Math.min(usable.ns[RUNNING] + barred.ns[RUNNING], whole), outside = Math.min(usable.ns[RUNNABLE], whole - used);
  const basis = basisOf(usable.isExact && !barred.ns[RUNNING]), rest = whole - used - outside;
  const parts = [...groupBy(rowsOf("ledger_parts"), (part) => part.bucket)].map(([bucket, list]) =>
    ({ bucket, weight: sumOf(list, ({ time_ns, dur, core_ns }) => (core_ns * overlap({ from: time_ns, to: time_ns + dur }, wall)) / dur) }));
  const weight = sumOf(parts, (part) => part.weight);
  return [
    { bucket: "used", core_ns: used, basis }, { bucket: "outside", core_ns: outside, basis },
    ...(weight ? parts : [{ bucket: "idle", weight: 1 }]).map((part) =>
      ({ bucket: part.bucket, core_ns: Math.round((rest * part.weight) / (weight || 1)), basis: basisOf(false) })),
  ];
}

/** Whether the page has each stretch of each thread, so that they can be counted. */
export const hasEveryStretch = !payload.grain_ns && hasEveryThread;
