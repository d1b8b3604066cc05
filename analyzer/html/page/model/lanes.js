// Reads the lanes that lanes.c wrote, and the critical path.
import { payload, rowsOf } from "page/model/data.js";
import { groupBy, overlap, seek } from "page/model/lists.js";

/**
 * @typedef {object} Segment
 * @property {number} from
 * @property {number} to
 * @property {number[] | null} shares In a blend of short stretches, of its time by channel. It then has nothing of the rest.
 * @property {number} channel
 * @property {string} state As in thread_state.
 * @property {string} source What ended a wait.
 * @property {boolean} isCut An edge of the recording or of a gap is one of its ends.
 * @property {boolean} isWoken
 * @property {number} other The waker; in a CPU's lane, the thread.
 * @property {number} cpu
 * @property {number} site
 */

export const RUNNING = 0, RUNNABLE = 1, IO = 2, UNKNOWN = 3, ASLEEP = 4, CHANNELS = 5;
const STATE_NAMES = ["unknown", "Running", "R", "R+", "S", "D", "I", "T", "t", "P", "unknown"];
const STATE_CHANNELS = [UNKNOWN, RUNNING, RUNNABLE, RUNNABLE, ASLEEP, ASLEEP, ASLEEP, ASLEEP, ASLEEP, ASLEEP, UNKNOWN];
const SOURCE_NAMES = ["unknown", "task", "timer", "disk", "network", "irq"];

/** @param {number[]} numbers @returns {Segment[]} */
function decode(numbers) {
  const segments = [];
  for (let at = 1, from = numbers[0]; at < numbers.length; ) {
    const dur = Math.abs(numbers[at]), isBlend = numbers[at] < 0, code = isBlend ? 0 : numbers[at + 1];
    const state = STATE_NAMES[code & 15], source = SOURCE_NAMES[(code >> 4) & 7], parts = isBlend ? numbers.slice(at + 1, at + 5) : null;
    segments.push({
      from, to: (from += dur), shares: parts && [...parts, dur - parts[0] - parts[1] - parts[2] - parts[3]].map((ns) => ns / dur),
      channel: isBlend ? -1 : state === "D" && source === "disk" ? IO : STATE_CHANNELS[code & 15], state, source,
      isCut: Boolean(code & 128), isWoken: Boolean(code & 256), other: isBlend ? 0 : numbers[at + 2], cpu: ((code >> 9) & 16383) - 1, site: Math.floor(code / 2 ** 23),
    });
    at += isBlend ? 5 : 3;
  }
  return segments;
}

/** @param {Record<string, number[]>} encoded @returns {(id: number) => Segment[]} */
function decoding(encoded) {
  /** @type {Segment[][]} */
  const lanes = [];
  return (id) => (lanes[id] ??= decode(encoded[id] ?? []));
}

export const threadLane = decoding(payload.lanes);
/** The scope's threads are RUNNING there, other work is RUNNABLE, and idle time is ASLEEP. */
export const cpuLane = decoding(payload.cpu_lanes);

/** @param {Segment} segment */
export function isWait({ channel }) {
  return channel === ASLEEP || channel === IO;
}

/** @typedef {{ns: number[], isExact: boolean}} Times Nanoseconds by channel. They are not exact if an edge cuts a blend. */

/** @param {Segment[][]} lanes @param {number[]} span @returns {Times} */
export function timesOf(lanes, span) {
  const ns = [0, 0, 0, 0, 0];
  let isExact = true;
  for (const lane of lanes) {
    for (let at = seek(lane, span[0]); at < lane.length && lane[at].from < span[1]; at++) {
      const segment = lane[at], { shares } = segment, dur = overlap(segment, span);
      if (!shares) ns[segment.channel] += dur;
      for (let channel = 0; shares && channel < CHANNELS; channel++) ns[channel] += Math.round(dur * shares[channel]);
      isExact &&= !shares || dur === segment.to - segment.from;
    }
  }
  return { ns, isExact };
}

/** The critical path's stays in one thread each. A service has none. */
export const path = rowsOf("path").map(({ time_ns, dur, utid }) => ({ from: time_ns, to: time_ns + dur, utid }));
export const pathByThread = groupBy(path, (stay) => stay.utid);
