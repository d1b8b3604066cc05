// The timeline's lanes as a tree, by each way of grouping them.
import { callLanes } from "page/model/calls.js";
import {
  childrenByProcess, isJob, processName, processOf, rowsOf, scopeProcesses, scopeThreads, threadName, threads, threadsByProcess, wholeSpan,
} from "page/model/data.js";
import { threadFigures } from "page/model/figures.js";
import { groupBy, remembering, sumOf } from "page/model/lists.js";
import { samplesByThread } from "page/model/samples.js";
import { threadMatches } from "page/model/search.js";
import { countOf, counted } from "page/ui/format.js";

/** @typedef {import("page/model/data.js").Row} Row */
/**
 * @typedef {object} Branch
 * @property {"group" | "cpus" | "cpu" | "thread" | "calls" | "functions"} kind
 * @property {string} key It stays the same from one visit to the next.
 * @property {string} label
 * @property {number} id A utid or a CPU; 0 for a group.
 * @property {number} [level] Of calls.
 * @property {boolean} [isShut] By default.
 * @property {Branch[]} children
 * @property {Branch} [parent]
 * @property {number[]} [utids] Its own and all below it, once asked for.
 */

/** So many like, short processes are shown as one lane. */
const LEAST_FOLDED = 4, SHORT_SHARE = 0.05;
/** A group with more lanes than this begins shut. */
const MOST_OPEN = 16;
const LEAST_FUNCTION_SAMPLES = 5;

export const GROUPINGS = [
  ["tree", "process tree"], ["pool", isJob ? "program" : "pool"],
  ...(new Set(scopeProcesses.map(({ cgroup }) => cgroup)).size > 1 ? [["cgroup", "cgroup"]] : []), ["none", "nothing"],
];
export const ORDERS = [["start", "start"], ["running_ns", "CPU time"], ["runnable_ns", "queued time"], ...(isJob ? [["path_ns", "time on the path"]] : []), ["name", "name"]];
export const DEFAULT_GROUPING = isJob ? "tree" : "pool", DEFAULT_ORDER = isJob ? "start" : "running_ns";

/** @param {Branch["kind"]} kind @param {string} key @param {string} label @param {number} id @param {Branch[]} [children] @returns {Branch} */
function branch(kind, key, label, id, children = []) {
  return { kind, key, label, id, children };
}

/** With its functions and its calls under it. @param {number} utid @param {string} [section] Tells it from the same thread elsewhere. */
export function threadBranch(utid, section = "") {
  const key = `${section}t${utid}`, running = (samplesByThread().get(utid) ?? []).filter(({ is_blocked }) => !is_blocked);
  return branch("thread", key, threadName(utid), utid, [
    ...(running.length >= LEAST_FUNCTION_SAMPLES ? [branch("functions", `${key}f`, "sampled function", utid)] : []),
    ...(callLanes.get(utid) ?? []).map((_, level) => ({ ...branch("calls", `${key}c${level}`, level ? "" : "calls", utid), level })),
  ]);
}

/** @param {string} key @param {string} label @param {Branch[]} children @param {boolean} isShut @returns {Branch} */
export function groupBranch(key, label, children, isShut) {
  return { ...branch("group", key, label, 0, children), isShut };
}

export function cpusBranch() {
  const cpus = rowsOf("cpus").map(({ cpu }) => branch("cpu", `cpu${cpu}`, `CPU ${cpu}`, cpu));
  return { ...branch("cpus", "cpus", countOf(cpus.length, "CPU"), 0, cpus), isShut: cpus.length > MOST_OPEN / 2 };
}

/** @param {Branch} root */
export function utidsOf(root) {
  if (root.utids) return root.utids;
  const utids = [];
  for (let pending = [root], next; (next = pending.pop()); ) {
    if (next.kind === "thread") utids.push(next.id);
    for (const child of next.children) pending.push(child);
  }
  return (root.utids = utids);
}

/** @param {Row} process */
function foldKey({ upid, start_ns, end_ns, exit_code, exit_signal, parent_upid, program }) {
  const isShort = (end_ns ?? Infinity) - (start_ns ?? -Infinity) < SHORT_SHARE * (wholeSpan[1] - wholeSpan[0]);
  return isShort && !exit_code && !exit_signal ? `${parent_upid} ${program}` : upid;
}

/** A process is its first thread's lane, with its other threads and its children under it. */
function processTree() {
  const branches = new Map(scopeProcesses.map((process) => {
    const [first, ...others] = (threadsByProcess.get(process.upid) ?? []).map(({ utid }) => threadBranch(utid));
    const own = first ?? groupBranch(`p${process.upid}`, processName(process), [], false);
    // A compiler's driver and all that it starts are one job.
    const isShut = Boolean(process.is_job) && childrenByProcess.get(process.upid)?.every((child) => !child.is_job);
    return [process.upid, { ...own, isShut, children: [...own.children, ...others] }];
  }));
  const childrenOf = (/** @type {number} */ upid) => [...groupBy(childrenByProcess.get(upid) ?? [], foldKey).values()].flatMap((alike) => {
    const own = alike.flatMap((process) => branches.get(process.upid) ?? []);
    return own.length < LEAST_FOLDED ? own : groupBranch(`f${alike[0].upid}`, `${counted(own.length)} × ${alike[0].program}`, own, true);
  });
  for (const [upid, own] of branches) own.children = [...own.children, ...childrenOf(upid)];
  return childrenOf(0);
}

/** "4 threads", "3 processes" or "8 threads in 2 processes". @param {Row[]} own */
function membersText(own) {
  const count = new Set(own.map(({ upid }) => upid)).size, ofThreads = countOf(own.length, "thread"), ofProcesses = countOf(count, "process", "processes");
  return count === 1 ? ofThreads : count === own.length ? ofProcesses : `${ofThreads} in ${ofProcesses}`;
}

/**
 * Groups of one name are told apart by their first threads.
 * @param {(thread: Row) => unknown} keyOf @param {(threads: Row[]) => string} nameOf @param {boolean} groupsOne Whether one thread alone makes a group.
 */
function groupedThreads(keyOf, nameOf, groupsOne) {
  const groups = [...groupBy(scopeThreads, keyOf).values()], byName = groupBy(groups.filter((own) => own.length > 1 || groupsOne), nameOf);
  return groups.map((own) => {
    const lanes = own.map(({ utid }) => threadBranch(utid));
    if (own.length === 1 && !groupsOne) return lanes[0];
    const name = nameOf(own), first = Number(byName.get(name)?.length) > 1 ? ` (${own[0].tid}…)` : "";
    return groupBranch(`g${own[0].utid}`, `${name}, ${membersText(own)}${first}`, lanes, groups.length > 1 && own.length > MOST_OPEN);
  });
}

/** @param {Row[]} own */
function poolName([{ pool_utid, utid }]) {
  return String(rowsOf("pools").find((pool) => pool.utid === pool_utid)?.name ?? (pool_utid ? threads.get(utid)?.name : processOf(utid).program));
}

/** @param {string} grouping @param {string} filter */
function unsorted(grouping, filter) {
  if (filter || grouping === "none") return scopeThreads.filter((thread) => threadMatches(thread, filter)).map(({ utid }) => threadBranch(utid));
  if (grouping === "cgroup") return groupedThreads(({ utid }) => processOf(utid).cgroup, ([{ utid }]) => processOf(utid).cgroup ?? "no known cgroup", true);
  return grouping === "pool" ? groupedThreads(({ pool_utid, utid }) => pool_utid ?? processOf(utid).program, poolName, false) : processTree();
}

/** A thread's own calls stay first. @param {Branch[]} branches @param {string} order @param {number[]} range */
function sorted(branches, order, range) {
  if (branches.length < 2) return branches;
  const own = branches.filter(({ kind }) => kind === "calls" || kind === "functions"), rest = branches.slice(own.length);
  if (order === "name") return [...own, ...rest.sort((a, b) => (a.label < b.label ? -1 : Number(a.label > b.label)))];
  const firstOf = (/** @type {Branch} */ one) => one.id || one.children[0]?.id;
  const weights = new Map(rest.map((one) => [one, order === "start" ? -firstOf(one) : sumOfFigure(utidsOf(one), order, range)]));
  return [...own, ...rest.sort((a, b) => (weights.get(b) ?? 0) - (weights.get(a) ?? 0))];
}

/** @param {number[]} utids @param {string} key @param {number[]} range */
function sumOfFigure(utids, key, range) {
  const { rows } = threadFigures(range);
  return sumOf(utids, (utid) => rows.get(utid)?.[key] ?? 0);
}

/** The scope's lanes, and each thread's own branch among them. The order is that of the figures of `range`. */
export const scopeTree = remembering((/** @type {string} */ grouping, /** @type {string} */ order, /** @type {string} */ filter, /** @type {number[]} */ range) => {
  const roots = sorted(unsorted(grouping, filter), order, range);
  /** @type {Map<number, Branch>} */
  const byThread = new Map();
  for (let pending = [...roots], next; (next = pending.pop()); ) {
    if (next.kind === "thread") byThread.set(next.id, next);
    next.children = sorted(next.children, order, range);
    for (const child of next.children) pending.push(Object.assign(child, { parent: next }));
  }
  return { roots, byThread };
});
