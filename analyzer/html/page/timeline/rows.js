// The rows of the timeline: the pinned threads, the chosen finding's, the CPUs, and the branches of the tree that are open.
import { callsById } from "page/model/calls.js";
import { causeOf } from "page/model/causes.js";
import { findings, threads } from "page/model/data.js";
import { remembering } from "page/model/lists.js";
import { DEFAULT_GROUPING, DEFAULT_ORDER, cpusBranch, groupBranch, scopeTree, threadBranch, utidsOf } from "page/timeline/tree.js";
import { kindText } from "page/ui/format.js";
import { view } from "page/view.js";

/** @typedef {import("page/timeline/tree.js").Branch} Branch */
/** @typedef {{branch: Branch, depth: number, isShut: boolean}} TimelineRow A shut one stands for all that is below it. */
/** @typedef {{list: TimelineRow[], pinned: number, ofThread: Map<number, number>}} Rows `ofThread` is the first row that shows each. */

/** A finding has at most so many lanes at the top. */
const MOST_CULPRITS = 12;

/** The thread whose stretch or call is selected, or 0. @returns {number} */
export function selectedThread() {
  return view.pick[0] ?? callsById.get(view.call[0])?.utid ?? 0;
}

export function pinnedThreads() {
  return view.pins.filter((utid) => threads.get(utid)?.in_focus);
}

/** @returns {number[]} */
function findingThreads() {
  const finding = findings[view.finding[0] - 1];
  return finding ? causeOf(finding).utids.slice(0, MOST_CULPRITS) : [];
}

function currentTree() {
  const order = view.order || DEFAULT_ORDER;
  return scopeTree(view.group || DEFAULT_GROUPING, order, view.filter, order.endsWith("_ns") ? view.range : []);
}

/** The keys of the branches that would hide the selection, and so are open whatever the reader chose. */
function keysAboveSelection() {
  const utid = selectedThread(), own = currentTree().byThread.get(utid), keys = view.cpu.length ? ["cpus"] : [];
  const isOnTop = pinnedThreads().includes(utid) || findingThreads().includes(utid);
  for (let at = view.call.length ? own : own?.parent; at && !isOnTop; at = at.parent) if (isShutByChoice(at)) keys.push(at.key);
  return keys;
}

/** @param {Branch} branch */
export function isShutByChoice(branch) {
  return branch.children.length > 0 && Boolean(branch.isShut) !== view.flips.includes(branch.key);
}

/** @param {TimelineRow[]} list @param {Branch[]} roots @param {string[]} forced */
function addOpen(list, roots, forced) {
  for (let pending = roots.map((branch) => ({ branch, depth: 0 })).reverse(), next; (next = pending.pop()); ) {
    const { branch, depth } = next, isShut = isShutByChoice(branch) && !forced.includes(branch.key);
    list.push({ branch, depth, isShut });
    for (let at = isShut ? 0 : branch.children.length; at--; ) pending.push({ branch: branch.children[at], depth: depth + 1 });
  }
}

function findingBranches() {
  const finding = findings[view.finding[0] - 1], lanes = findingThreads().map((utid) => threadBranch(utid, "finding"));
  return lanes.length ? [groupBranch("finding", `Finding ${finding.rank}, ${kindText(finding.kind)}`, lanes, false)] : [];
}

// The arguments after the first are all that the rows depend on.
const rowsFor = remembering((/** @type {string[]} */ forced, /** @type {unknown[]} */ ..._choices) => {
  /** @type {Rows} */
  const rows = { list: [], pinned: 0, ofThread: new Map() };
  addOpen(rows.list, pinnedThreads().map((utid) => threadBranch(utid, "pin")), forced);
  rows.pinned = rows.list.length;
  addOpen(rows.list, [...findingBranches(), ...(view.filter ? [] : [cpusBranch()]), ...currentTree().roots], forced);
  rows.list.forEach(({ branch, isShut }, index) => {
    for (const utid of isShut ? utidsOf(branch) : branch.kind === "thread" ? [branch.id] : []) if (!rows.ofThread.has(utid)) rows.ofThread.set(utid, index);
  });
  return rows;
});

export function currentRows() {
  return rowsFor(keysAboveSelection(), view.pins, view.finding, view.flips, view.filter, view.group, view.order, view.range);
}

/** The row of what is selected, or -1. @param {Rows} rows */
export function selectedRow({ list, ofThread }) {
  const call = callsById.get(view.call[0]), index = ofThread.get(selectedThread()) ?? -1;
  if (view.cpu.length) return list.findIndex(({ branch }) => branch.kind === "cpu" && branch.id === view.cpu[0]);
  const own = call && index >= 0 ? list.findIndex(({ branch }, at) => at > index && branch.id === call.utid && branch.kind === "calls" && branch.level === call.level) : -1;
  return own >= 0 ? own : index;
}
