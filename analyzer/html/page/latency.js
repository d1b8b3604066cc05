// Waits for a CPU: a histogram, linked to the worst cases.
import { payload, rowsOf } from "./data.js";
import { counted, duration, el, fill, legend, link, moment, note, sqlOf, tableOf, track } from "./dom.js";
import { pickStretch, range, update, view, watch } from "./view.js";

const WORST_SHOWN = 12;

/** @returns {number[][]} Wake-ups and preemptions, by power of two. */
function delayCounts() {
  const [from, to] = range(), buckets = rowsOf("concurrency"), counts = Array.from({ length: 64 }, () => [0, 0]);
  for (const [bucket, power, wakeups, preemptions] of payload.delays) {
    if (view.range.length && (buckets[bucket].time_ns < from || buckets[bucket].time_ns >= to)) continue;
    counts[power][0] += wakeups;
    counts[power][1] += preemptions;
  }
  return counts;
}

function delayHistogram() {
  const counts = delayCounts(), totals = counts.map(([a, b]) => a + b), first = totals.findIndex(Boolean), most = Math.max(...totals);
  const powers = totals.map((_, power) => power).filter((power) => first >= 0 && power >= first && totals.slice(power).some(Boolean));
  const choose = (/** @type {number} */ power) => update({ band: view.band[0] === power ? [] : [power] });
  return tableOf([["Delay", "text"], ["Wake-ups"], ["Preemptions"], ["", "name"]], powers.map((power) => [
    link(`${view.band[0] === power ? "▸ " : ""}${duration(2 ** power)} – ${duration(2 ** (power + 1))}`, () => choose(power)),
    el("span", { "data-wakeups": counts[power][0] }, counted(counts[power][0])), counted(counts[power][1]),
    track(0, ["network", counts[power][0] / most], ["runnable", counts[power][1] / most]),
  ]));
}

function worstDelays() {
  const [from, to] = range(), [power] = view.band;
  const cases = rowsOf("worst").filter(({ time_ns, dur }) => time_ns >= from && time_ns < to && (power === undefined || (dur >= 2 ** power && dur < 2 ** (power + 1))));
  if (!cases.length) return note("None of the 1,000 worst is here.");
  return tableOf([["At"], ["Delay"], ["Thread", "name"], ["CPU held by", "name"], ["For"]], cases.slice(0, WORST_SHOWN).map((delay) => [
    link(moment(delay.time_ns, 1e5), () => pickStretch(delay.utid, delay.time_ns, delay.dur)), duration(delay.dur), delay.thread,
    delay.culprit ?? "(idle or unknown)", duration(delay.held_ns),
  ]));
}

export function latencyPanel() {
  const histogram = el("div", { id: "histogram" }), worst = el("div", { id: "worst" }), keys = ["p50_ns", "p90_ns", "p99_ns", "p999_ns", "max_ns"];
  const title = el("h2", {}, "Waits for a CPU");
  if (!rowsOf("latency").length) return el("section", { id: "latency" }, title, note("No whole wait for a CPU was seen."));
  watch(["range", "band"], () => {
    fill(histogram, el("h3", {}, "By length; click one to see its cases"), delayHistogram(), legend([["network", "after a wake-up"], ["runnable", "after a preemption"]]));
    fill(worst, el("h3", {}, "The worst; click one to see it in the timeline"), worstDelays());
  });
  return el("section", { id: "latency" }, title,
    tableOf([["Over the whole recording", "text"], ["Count"], ["p50"], ["p90"], ["p99"], ["p99.9"], ["Max"]],
      rowsOf("latency").map((row) => [row.kind === "wakeup" ? "After a wake-up" : "After a preemption", counted(row.count), ...keys.map((key) => duration(row[key]))])),
    el("div", { className: "halves" }, histogram, worst), sqlOf("latency", "worst"));
}
