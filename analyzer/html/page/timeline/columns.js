// Sums up what is too narrow to draw by itself: for each column of pixels, the mean number of threads in each channel.
import { ASLEEP, CHANNELS, IO, RUNNABLE, RUNNING, UNKNOWN } from "page/model/lanes.js";

/** From the bottom up. */
const STACKED = [RUNNING, RUNNABLE, IO, UNKNOWN];

export class Columns {
  /** @param {number} width */
  constructor(width) {
    this.count = Math.floor(width);
    /** Each channel has the change from one column to the next, so that a wide stretch costs no more than a narrow one. */
    this.steps = Array.from({ length: CHANNELS }, () => new Float64Array(this.count + 2));
    this.isEmpty = true;
  }

  /** @param {number} channel @param {number} left @param {number} right In pixels. @param {number} share */
  addPart(channel, left, right, share) {
    const steps = this.steps[channel], first = Math.floor(left), last = Math.floor(right);
    steps[first] += share * (first + 1 - left);
    steps[first + 1] += share * (left - first);
    steps[last] -= share * (last + 1 - right);
    steps[last + 1] -= share * (right - last);
    this.isEmpty = false;
  }

  /** @param {import("page/model/lanes.js").Segment} segment @param {number} from @param {number} to In pixels, which may be beyond the edges. */
  add({ shares, channel }, from, to) {
    const left = Math.min(Math.max(from, 0), this.count), right = Math.min(Math.max(to, 0), this.count);
    if (!shares) this.addPart(channel, left, right, 1);
    for (let each = 0; shares && each < CHANNELS; each++) if (shares[each]) this.addPart(each, left, right, shares[each]);
  }

  /** Ends the adding. @returns {number} How many threads were active at once. A few spikes are left out, or they would flatten all the rest. */
  sumUp() {
    if (this.isEmpty) return 0;
    const { steps, count } = this;
    for (const levels of steps) for (let at = 1; at < count; at++) levels[at] += levels[at - 1];
    const totals = steps[RUNNING].subarray(0, count).map((running, at) => running + steps[RUNNABLE][at] + steps[IO][at] + steps[UNKNOWN][at]);
    const active = totals.some((total) => total > 1 + 1e-6) ? totals.filter((total) => total > 1e-6).sort() : [];
    return Math.max(active[Math.floor(0.9 * active.length)] ?? 0, 1);
  }

  /**
   * Paints and forgets what was summed up. However little happened in a column, it is seen.
   * @param {CanvasRenderingContext2D} ctx @param {import("page/ui/canvas.js").Box} box
   * @param {(string | CanvasPattern | null)[]} fills By channel. @param {number} most The box's height stands for this many threads.
   */
  paint(ctx, box, fills, most) {
    if (this.isEmpty) return;
    const { steps, count } = this, tops = new Float64Array(count);
    const paintRuns = (/** @type {number} */ channel, /** @type {(at: number) => number} */ topOf, /** @type {(at: number) => number} */ bottomOf) => {
      ctx.fillStyle = fills[channel] ?? "transparent";
      for (let at = 0, end = 1; fills[channel] && at < count; at = end++) {
        const top = topOf(at), bottom = bottomOf(at);
        while (end < count && topOf(end) === top && bottomOf(end) === bottom) end++;
        if (top > bottom) ctx.fillRect(box.x + at, box.y + box.height - top, end - at, top - bottom);
      }
    };
    paintRuns(ASLEEP, (at) => (steps[ASLEEP][at] > 1e-6 ? box.height / 2 + 1 : 0), () => box.height / 2 - 1);
    for (const channel of STACKED) {
      const bottoms = tops.slice(), levels = steps[channel];
      for (let at = 0; at < count; at++) if (levels[at] > 1e-6) tops[at] = Math.min(tops[at] + Math.max(Math.round((levels[at] / most) * box.height), 1), box.height);
      paintRuns(channel, (at) => tops[at], (at) => bottoms[at]);
    }
    for (const levels of steps) levels.fill(0);
    this.isEmpty = true;
  }
}
