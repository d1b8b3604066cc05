// Puts a thing of the timeline into a sentence.
import { sites, threadName } from "page/model/data.js";
import { ASLEEP, IO, RUNNABLE, RUNNING, UNKNOWN, isWait } from "page/model/lanes.js";
import { SOURCE_WORDS, duration, moment, percent } from "page/ui/format.js";

/** @typedef {import("page/model/lanes.js").Segment} Segment */

/** @type {Record<string, string>} */
const STATE_WORDS = {
  Running: "ran", R: "waited for a CPU", "R+": "was preempted", S: "slept", D: "was blocked", I: "was idle",
  T: "was stopped", t: "was traced", P: "was parked", unknown: "was in an unknown state",
};

/** @param {import("page/model/lists.js").Stretch} stretch @param {boolean} [isCut] */
export function timeText({ from, to }, isCut) {
  return `for ${isCut ? "at least " : ""}${duration(to - from)} from ${moment(from, 1000)}`;
}

/** @param {string} source @param {number | null} waker */
export function wakerName(source, waker) {
  if (source === "task" && waker) return threadName(waker);
  return `${SOURCE_WORDS[source]}${source === "network" && waker ? `, from ${threadName(waker)}` : ""}`;
}

/** @param {number} utid @param {Segment} segment */
export function stretchText(utid, segment) {
  const { shares, state, source, other } = segment, site = sites.get(segment.site);
  if (shares) {
    return `${threadName(utid)}, ${timeText(segment)}: ${percent(shares[RUNNING])} running, ${percent(shares[RUNNABLE])} queued, ` +
      `${percent(shares[ASLEEP] + shares[IO])} blocked. Short stretches are blended here.`;
  }
  const place = site ? ` in ${site.site} (${site.function})` : state === "Running" ? ` on CPU ${segment.cpu}` : "";
  const end = !isWait(segment) || (source === "unknown" && !other) ? ""
    : source === "unknown" ? ` Woken by ${threadName(other)}, or by an interrupt.` : ` Woken by ${wakerName(source, other)}.`;
  return `${threadName(utid)} ${STATE_WORDS[state]}${place} ${timeText(segment, segment.isCut)}.${end}`;
}

/** @param {number} cpu @param {Segment} segment */
export function cpuText(cpu, segment) {
  const { shares, other, channel } = segment;
  if (shares) return `CPU ${cpu} was ${percent(shares[RUNNING] + shares[RUNNABLE])} busy ${timeText(segment)}. Short stretches are blended here.`;
  if (other) return `CPU ${cpu} ran ${threadName(other)} ${timeText(segment)}.`;
  return `CPU ${cpu} was ${channel === UNKNOWN ? "offline, or not known to do anything," : "idle"} ${timeText(segment)}.`;
}

/** @param {import("page/model/data.js").Row} call */
export function callName({ function: name, args, result }) {
  return `${name}${args === null ? "" : `(${args})`}${result === null ? "" : ` = ${result}`}`;
}

/** @param {import("page/model/calls.js").Call} call */
export function callText(call) {
  const start = moment(call.from, 1000);
  return `${callName(call)}, in ${threadName(call.utid)}, ${call.dur === null ? `began at ${start} and was not seen to return` : `took ${duration(call.dur)} from ${start}`}.`;
}

/** @param {import("page/model/data.js").Row} mark */
export function markText({ text, time_ns }) {
  return `A mark at ${moment(time_ns, 1000)}: ${text}`;
}
