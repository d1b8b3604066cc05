// Reads the lanes that lanes.c wrote, and adds them up over time.
import { payload } from "./data.js";

/**
 * @typedef {object} Segment
 * @property {number} from
 * @property {number} to
 * @property {number[]} shares Of its time, by channel.
 * @property {string} [state] As in thread_state; absent in a blend of short stretches.
 * @property {string} [source] What ended a wait.
 * @property {number} other The waker; in a CPU's lane, the thread.
 * @property {number} cpu
 * @property {number} site
 */

export const RUNNING = 0, RUNNABLE = 1, IO = 2, UNKNOWN = 3, ASLEEP = 4, CHANNELS = 5;
const STATE_NAMES = ["unknown", "Running", "R", "R+", "S", "D", "I", "T", "t", "P", "unknown"];
const STATE_CHANNELS = [UNKNOWN, RUNNING, RUNNABLE, RUNNABLE, ASLEEP, ASLEEP, ASLEEP, ASLEEP, ASLEEP, ASLEEP, UNKNOWN];
const SOURCE_NAMES = ["unknown", "task", "timer", "disk", "network", "irq"];
const UNMIXED_SHARES = Array.from({ length: CHANNELS }, (_, channel) => Array.from({ length: CHANNELS }, (_, i) => Number(i === channel)));

/** @type {Map<number[], Segment[]>} */
const decoded = new Map();

/** @param {number[]} numbers @returns {Segment[]} */
function decode(numbers) {
  const segments = [];
  for (let at = 1, from = numbers[0]; at < numbers.length; ) {
    const dur = Math.abs(numbers[at]), to = from + dur;
    if (numbers[at] < 0) {
      const shares = numbers.slice(at + 1, at + 5).map((ns) => ns / dur);
      shares.push(Math.max(1 - shares.reduce((a, b) => a + b), 0));
      segments.push({ from, to, shares, other: 0, cpu: -1, site: 0 });
      at += 5;
    } else {
      const code = numbers[at + 1], state = STATE_NAMES[code & 15], source = SOURCE_NAMES[(code >> 4) & 7];
      const channel = state === "D" && source === "disk" ? IO : STATE_CHANNELS[code & 15];
      segments.push({ from, to, shares: UNMIXED_SHARES[channel], state, source, other: numbers[at + 2], cpu: ((code >> 7) & 16383) - 1, site: Math.floor(code / 2 ** 21) });
      at += 3;
    }
    from = to;
  }
  return segments;
}

/** @param {number[] | undefined} numbers @returns {Segment[]} */
function segmentsOf(numbers) {
  if (numbers && !decoded.has(numbers)) decoded.set(numbers, decode(numbers));
  return (numbers && decoded.get(numbers)) ?? [];
}

/** @param {number} utid */
export function threadLane(utid) {
  return segmentsOf(payload.lanes[utid]);
}

/** @param {number} cpu */
export function cpuLane(cpu) {
  return segmentsOf(payload.cpu_lanes[cpu]);
}

/** The index of the first segment that ends after `time`. @param {{to: number}[]} lane @param {number} time */
export function seek(lane, time) {
  let low = 0, high = lane.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (lane[middle].to <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {Segment} segment */
export function isWait(segment) {
  return Boolean(segment.state) && segment.shares[ASLEEP] + segment.shares[IO] === 1;
}

/**
 * The mean count of the lanes in each channel, for each of `columns` equal parts of a time.
 * @param {Segment[][]} lanes @param {number} from @param {number} to @param {number} columns
 * @returns {Float64Array} By column, and then by channel.
 */
export function meansByColumn(lanes, from, to, columns) {
  const sums = new Float64Array(columns * CHANNELS), scale = columns / (to - from);
  for (const lane of lanes) {
    for (let at = seek(lane, from); at < lane.length && lane[at].from < to; at++) {
      const { shares } = lane[at];
      const left = Math.max((lane[at].from - from) * scale, 0), right = Math.min((lane[at].to - from) * scale, columns);
      for (let column = Math.floor(left); column < right; column++) {
        const width = Math.min(right, column + 1) - Math.max(left, column);
        for (let channel = 0; channel < CHANNELS; channel++) sums[column * CHANNELS + channel] += width * shares[channel];
      }
    }
  }
  return sums;
}

/** Nanoseconds by channel. @param {Segment[][]} lanes @param {number[]} span */
export function totalsOf(lanes, [from, to]) {
  return meansByColumn(lanes, from, to, 1).map((mean) => Math.round(mean * (to - from)));
}
