// Puts a segment of a lane into words.
import { sites, threadName } from "./data.js";
import { duration, moment, percent } from "./dom.js";
import { ASLEEP, IO, RUNNABLE, RUNNING, isWait } from "./lanes.js";

/** @type {Record<string, string>} */
const STATE_WORDS = {
  Running: "ran", R: "waited for a CPU", "R+": "was preempted", S: "slept", D: "was blocked", I: "was idle",
  T: "was stopped", t: "was traced", P: "was parked", unknown: "was in an unknown state",
};
/** @type {Record<string, string>} */
const SOURCE_WORDS = { timer: "a timer", disk: "the disk", network: "the network", irq: "an interrupt" };

/** @param {import("./lanes.js").Segment} segment */
function spanText(segment) {
  return `for ${duration(segment.to - segment.from)} from ${moment(segment.from, 1000)}`;
}

/** @param {string | undefined} source @param {number | null} waker */
export function wakerName(source, waker) {
  if (source === "task" && waker) return threadName(waker);
  return `${SOURCE_WORDS[source ?? ""] ?? "something unknown"}${source === "network" && waker ? `, from ${threadName(waker)}` : ""}`;
}

/** @param {number} utid @param {import("./lanes.js").Segment} segment */
export function describeStretch(utid, segment) {
  const { shares, state } = segment, site = sites.get(segment.site);
  if (!state) {
    return `${threadName(utid)}, ${spanText(segment)}: ${percent(shares[RUNNING])} running, ${percent(shares[RUNNABLE])} queued, ` +
      `${percent(shares[ASLEEP] + shares[IO])} blocked. Short stretches are blended here; for each one, make a page with ` +
      `--from ${segment.from}ns --to ${segment.to}ns.`;
  }
  const place = site ? ` in ${site.site} (${site.function})` : state === "Running" ? ` on CPU ${segment.cpu}` : "";
  const end = isWait(segment) && (segment.source !== "unknown" || segment.other) ? ` Woken by ${wakerName(segment.source, segment.other)}.` : "";
  return `${threadName(utid)} ${STATE_WORDS[state]}${place} ${spanText(segment)}.${end}`;
}

/** @param {number} cpu @param {import("./lanes.js").Segment} segment */
export function describeCpu(cpu, segment) {
  if (!segment.state) return `CPU ${cpu} was ${percent(segment.shares[RUNNING] + segment.shares[RUNNABLE])} busy ${spanText(segment)}.`;
  if (segment.other) return `CPU ${cpu} ran ${threadName(segment.other)} ${spanText(segment)}.`;
  return `CPU ${cpu} was ${segment.state === "S" ? "idle" : "offline, or not known to do anything,"} ${spanText(segment)}.`;
}
