// The recording's figures, as data.c and lanes.c wrote them. Times are nanoseconds from its start.
import { groupBy } from "page/model/lists.js";

/** @typedef {Record<string, any>} Row */
/**
 * @typedef {object} Payload
 * @property {string} version
 * @property {Record<string, {sql: string, columns: string[], rows: any[][]}>} tables
 * @property {boolean} is_path_merged Steps of the critical path that are too short to see went into their neighbours.
 * @property {number} grain_ns Stretches shorter than this are blended; 0 if none is.
 * @property {Record<string, number[]>} lanes By utid.
 * @property {Record<string, number[]>} cpu_lanes
 * @property {number[][]} delays Bucket, power of two, wake-ups, preemptions.
 */

/** @type {Payload} */
export const payload = JSON.parse(document.getElementById("data")?.textContent ?? "");

/** @type {Map<string, Row[]>} */
const tableCache = new Map();

/** @param {string} name @returns {Row[]} */
export function rowsOf(name) {
  const table = payload.tables[name];
  if (!tableCache.has(name) && table) {
    tableCache.set(name, table.rows.map((cells) => {
      /** @type {Row} */
      const row = {};
      for (let i = 0; i < cells.length; i++) row[table.columns[i]] = cells[i];
      return row;
    }));
  }
  return tableCache.get(name) ?? [];
}

/** @param {string} name @param {string} key @returns {Map<number, Row>} */
export function indexOf(name, key) {
  return new Map(rowsOf(name).map((row) => [row[key], row]));
}

export const summary = rowsOf("summary")[0];
export const extent = rowsOf("focus")[0];
export const verdict = rowsOf("verdict")[0];
export const isJob = verdict.subject === "job";
/** All that the page has. */
export const wholeSpan = [extent.start_ns, Math.max(extent.end_ns, extent.start_ns + 1)];
export const threads = indexOf("threads", "utid");
export const processes = indexOf("processes", "upid");
export const sites = indexOf("sites", "site_id");
export const scopeThreads = rowsOf("threads").filter((thread) => thread.in_focus);
export const scopeProcesses = rowsOf("processes").filter((process) => process.in_focus);
export const hasEveryThread = scopeThreads.length >= summary.threads;
export const threadsByProcess = groupBy(scopeThreads, (thread) => thread.upid);
export const threadsByPool = groupBy(scopeThreads, (thread) => thread.pool_utid);
/** Those with no parent in the scope are under 0. */
export const childrenByProcess = groupBy(scopeProcesses, (process) => (processes.get(process.parent_upid)?.in_focus ? process.parent_upid : 0));

/** A finding's text quotes the names of programs, but an outsider's letters are no name. @param {string} text */
function withPlainOutsiders(text) {
  return text.replace(/(\d+) "outside process ([A-Z]+)" (processes|threads)/g, "$1 $3 of outside program $2")
    .replace(/(\d+) "kernel thread ([A-Z]+)" (processes|threads)/g, "$1 kernel threads like $2").replace(/"((outside process|kernel thread) [A-Z]+)"/g, "$1");
}

/** Each has `from`, `to`, the `utids` of its threads on this page with the culprit first, and perhaps its longest `stall`. @type {Row[]} */
export const findings = rowsOf("findings").map((finding) => {
  const { start_ns, end_ns, utids } = rowsOf("culprits").find(({ rank }) => rank === finding.rank) ?? {};
  const stall = finding.kind === "stall" && rowsOf("stalls").find(({ utid, time_ns, dur }) => utid === finding.utid && time_ns < end_ns && time_ns + dur > start_ns);
  const named = [finding.utid, ...(stall ? [stall.waiter_utid] : []), ...JSON.parse(utids)];
  const peers = isJob ? [] : named.flatMap((utid) => threadsByPool.get(threads.get(utid)?.pool_utid ?? 0) ?? []), all = [...new Set([...named, ...peers.map(({ utid }) => utid)])];
  const [text, suggestion] = [finding.text, finding.suggestion].map(withPlainOutsiders);
  return { ...finding, text, suggestion, stall, from: start_ns, to: Math.max(end_ns, start_ns + 1), utids: all.filter((utid) => threads.get(utid)?.in_focus) };
});

/** @param {number} utid @returns {Row} */
export function processOf(utid) {
  return processes.get(threads.get(utid)?.upid) ?? {};
}

/** @param {Row} process */
export function processName(process) {
  return String(process.job ?? process.label);
}

/** @param {number} utid @param {string} [otherwise] For one that is not on this page. */
export function threadName(utid, otherwise = "a thread that is not on this page") {
  const thread = threads.get(utid), process = processOf(utid);
  if (!thread) return otherwise;
  return process.main_utid === utid || !thread.in_focus ? processName(process) : `${thread.name ?? process.program} ${thread.tid ?? ""}`;
}

/** The kernel calls a machine with no name "(none)". */
export function recordingName() {
  const host = summary.hostname === "(none)" ? null : summary.hostname;
  return String(summary.command ?? ([summary.busiest_program, host].filter(Boolean).join(" on ") || (extent.file ?? "A recording")));
}

/** @param {Row} process */
export function exitText(process) {
  if (process.exit_signal) return `signal ${process.exit_signal}`;
  return process.exit_code === null ? "" : `exit ${process.exit_code}`;
}
