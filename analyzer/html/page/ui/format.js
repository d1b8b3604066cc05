// Numbers and the recording's terms, in words.

/** As the command line prints them. @param {number | null | undefined} ns @returns {string} */
export function duration(ns) {
  if (ns === null || ns === undefined || Number.isNaN(ns)) return "unknown";
  if (ns < 0) return `-${duration(-ns)}`;
  if (ns < 999.5) return Math.round(ns) ? `${Math.round(ns)}ns` : "0";
  if (ns >= 999.5e6) return `${(ns / 1e9).toFixed(2)}s`;
  const [value, unit] = ns < 999.5e3 ? [ns / 1e3, "us"] : [ns / 1e6, "ms"];
  return `${value.toPrecision(3)}${unit}`;
}

/** A time, with as many digits as tell it from one `step` away. @param {number} ns @param {number} step */
export function moment(ns, step) {
  const digits = Math.min(Math.max(Math.ceil(9 - Math.log10(Math.max(step, 1)) - 1e-9), 0), 9);
  return `${(ns / 1e9).toFixed(digits)}s`;
}

/** @param {number[]} span */
export function spanText([from, to]) {
  return `${moment(from, (to - from) / 100)} to ${moment(to, (to - from) / 100)}`;
}

/** @param {number} value */
export function counted(value) {
  return value.toLocaleString("en-US");
}

/** "1 call", "2 calls". @param {number} value @param {string} one @param {string} [several] */
export function countOf(value, one, several = `${one}s`) {
  return `${counted(value)} ${value === 1 ? one : several}`;
}

/** @param {number | null} share */
export function percent(share) {
  return share === null || Number.isNaN(share) ? "unknown" : `${(100 * share).toFixed(1)}%`;
}

/** @param {string} kind Of a finding. */
export function kindText(kind) {
  return kind === "io_bound" ? "I/O bound" : kind.replaceAll("_", " ");
}

/** What ended a wait. @type {Record<string, string>} */
export const SOURCE_WORDS = { task: "a thread", timer: "a timer", disk: "the disk", network: "the network", irq: "an interrupt", unknown: "something unknown" };

/** The ledger's buckets: a look of ui/looks.js, and the meaning. @type {Record<string, string[]>} */
export const BUCKET_WORDS = {
  used: ["running", "running its threads"], outside: ["outside", "taken by other work"], idle_while_queued: ["runnable", "idle while a thread queued"],
  throttled: ["throttled", "held back by a CPU quota"], serial: ["idle", "no other thread was ready"], disk: ["disk", "waiting for the disk"],
  timer: ["timer", "waiting for a timer"], network: ["network", "waiting for the network"], device: ["irq", "waiting for a device"],
  outside_process: ["task", "waiting for another process"], idle: ["idle", "idle"], offline: ["unknown", "offline"], unknown: ["unknown", "unknown"],
};
