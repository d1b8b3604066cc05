// The rows of the timeline: the CPUs, and then the process tree with a row for each thread.
import { childrenByProcess, extent, groupBy, processes, rowsOf, scope, threads, threadsByProcess } from "./data.js";
import { counted } from "./dom.js";

/**
 * @typedef {object} TimelineRow
 * @property {string} label
 * @property {number} depth
 * @property {number[]} utids
 * @property {number} [cpu]
 * @property {string} [fold] Its key, if it stands for several like processes and their descendants.
 */
/** @typedef {import("./data.js").Row} Process */

const LEAST_FOLDED = 4, SHORT_SHARE = 0.05;

/** The keys of the folds that the reader has opened. @type {Set<string>} */
export const unfolded = new Set();

/** @param {Process} process */
function foldKey(process) {
  const isShort = process.end_ns - process.start_ns < SHORT_SHARE * (extent.end_ns - extent.start_ns);
  return isShort && !process.exit_code && !process.exit_signal ? `${process.parent_upid} ${process.program}` : `${process.upid}`;
}

/** @param {Process[]} roots */
function utidsBelow(roots) {
  const utids = [], pending = [...roots];
  for (let process; (process = pending.pop()); ) {
    for (const thread of threadsByProcess.get(process.upid) ?? []) utids.push(thread.utid);
    for (const child of childrenByProcess.get(process.upid) ?? []) pending.push(child);
  }
  return utids;
}

/** @param {Process} process @param {number} depth @returns {TimelineRow[]} */
function threadRows(process, depth) {
  return (threadsByProcess.get(process.upid) ?? []).map((thread, i) => ({
    label: i ? `${thread.name ?? "thread"} ${thread.tid ?? ""}` : process.label, depth: depth + Math.min(i, 1), utids: [thread.utid],
  }));
}

/** The children in order, each alone or with those that it is folded with. @param {number} upid */
function childGroups(upid) {
  const groups = [...groupBy(childrenByProcess.get(upid) ?? [], foldKey)];
  return groups.flatMap(([key, group]) => (group.length >= LEAST_FOLDED && !unfolded.has(key) ? [group] : group.map((one) => [one])))
    .sort((a, b) => a[0].upid - b[0].upid);
}

/** @returns {TimelineRow[]} */
function treeRows() {
  const rows = [], pending = childGroups(0).reverse().map((group) => ({ group, depth: 0 }));
  for (let next; (next = pending.pop()); ) {
    const { group, depth } = next;
    if (group.length > 1) {
      rows.push({ label: `▸ ${counted(group.length)} × ${group[0].program}`, depth, utids: utidsBelow(group), fold: foldKey(group[0]) });
      continue;
    }
    for (const row of threadRows(group[0], depth)) rows.push(row);
    for (const children of childGroups(group[0].upid).reverse()) pending.push({ group: children, depth: depth + 1 });
  }
  return rows;
}

/** @param {Process} process @param {string} search */
export function matches(process, search) {
  const names = (threadsByProcess.get(process.upid) ?? []).map((thread) => `${thread.name} ${thread.tid}`);
  return `${process.label} ${process.cmdline ?? ""} ${names.join(" ")}`.toLowerCase().includes(search.toLowerCase());
}

/** @param {string} search @returns {TimelineRow[]} */
export function timelineRows(search) {
  if (search) return scope.filter((process) => matches(process, search)).flatMap((process) => threadRows(process, 0));
  return [...rowsOf("cpus").map(({ cpu }) => ({ label: `CPU ${cpu}`, depth: 0, utids: [], cpu })), ...treeRows()];
}

/** Opens the folds that hide a thread. @param {number} utid */
export function unfoldTo(utid) {
  let process = processes.get(threads.get(utid)?.upid);
  for (let depth = 0; process && depth < processes.size; depth++, process = processes.get(process.parent_upid)) unfolded.add(foldKey(process));
}
