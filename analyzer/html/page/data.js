// The recording's figures, as data.c and lanes.c wrote them. Times are nanoseconds from its start.

/** @typedef {Record<string, any>} Row */
/**
 * @typedef {object} Payload
 * @property {string} version
 * @property {Record<string, {sql: string, columns: string[], rows: any[][]}>} tables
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
    tableCache.set(name, table.rows.map((row) => Object.fromEntries(table.columns.map((key, i) => [key, row[i]]))));
  }
  return tableCache.get(name) ?? [];
}

/** @param {string} name @param {string} key @returns {Map<number, Row>} */
function indexOf(name, key) {
  return new Map(rowsOf(name).map((row) => [row[key], row]));
}

/** @template T @template K @param {T[]} items @param {(item: T) => K} keyOf @returns {Map<K, T[]>} */
export function groupBy(items, keyOf) {
  /** @type {Map<K, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

export const summary = rowsOf("summary")[0];
export const extent = rowsOf("focus")[0];
export const threads = indexOf("threads", "utid");
export const processes = indexOf("processes", "upid");
export const sites = indexOf("sites", "site_id");
export const scope = rowsOf("processes").filter((process) => process.in_focus);
export const threadsByProcess = groupBy(rowsOf("threads").filter((thread) => thread.in_focus), (thread) => thread.upid);
/** Those with no parent in the scope are under 0. */
export const childrenByProcess = groupBy(scope, (process) => (processes.get(process.parent_upid)?.in_focus ? process.parent_upid : 0));

/** @param {number} utid */
export function threadName(utid) {
  const thread = threads.get(utid);
  const process = thread && processes.get(thread.upid);
  if (!thread || !process) return "a thread that is not on this page";
  const count = threadsByProcess.get(process.upid)?.length ?? 0;
  return count > 1 && thread.tid !== process.pid ? `${thread.name ?? "thread"} ${thread.tid} (${process.program})` : process.label;
}

/** @param {Row} process */
export function exitText(process) {
  if (process.exit_signal) return `signal ${process.exit_signal}`;
  return process.exit_code === null ? "" : `exit ${process.exit_code}`;
}
