// Who waits on whom.
import { groupBy, payload, rowsOf, sites, threadName, threads } from "./data.js";
import { counted, duration, el, fill, link, note, sqlOf, tableOf, track } from "./dom.js";
import { isWait, seek, threadLane } from "./lanes.js";
import { openProcess } from "./process.js";
import { wakerName } from "./stretch.js";
import { view, watch } from "./view.js";

const WAITS_SHOWN = 12;
/** @type {Record<string, string>} */
const SOURCE_COLOURS = { task: "running", timer: "timer", disk: "io", network: "network" };

/** Rows as those of the table `waits`. @returns {import("./data.js").Row[]} */
export function waitsInRange() {
  if (!view.range.length) return rowsOf("waits");
  const [from, to] = view.range, waits = [];
  for (const { utid } of rowsOf("threads")) {
    const lane = threadLane(utid);
    for (let at = seek(lane, from); at < lane.length && lane[at].from < to; at++) {
      const wait = lane[at], total_ns = Math.min(wait.to, to) - Math.max(wait.from, from);
      if (isWait(wait)) waits.push({ utid, waker_utid: wait.other, wake_source: wait.source, site_id: wait.site, count: 1, total_ns });
    }
  }
  return waits;
}

/** @param {import("./data.js").Row[]} waits @param {boolean} namesWaiter */
export function waitsTable(waits, namesWaiter) {
  const groups = groupBy(waits, (wait) => `${namesWaiter && wait.utid} ${wait.waker_utid || 0} ${wait.wake_source} ${wait.site_id || 0}`);
  const sum = (/** @type {import("./data.js").Row[]} */ group, /** @type {string} */ key) => group.reduce((total, wait) => total + wait[key], 0);
  const largest = [...groups.values()].map((group) => ({ wait: group[0], count: sum(group, "count"), ns: sum(group, "total_ns") }))
    .sort((a, b) => b.ns - a.ns).slice(0, WAITS_SHOWN);
  const named = (/** @type {number} */ utid, /** @type {string} */ name) => (threads.get(utid)?.in_focus ? link(name, () => openProcess(threads.get(utid)?.upid)) : name);
  /** @type {import("./dom.js").Heading[]} */
  const headings = [["Thread", "name"], ["Waited for", "name"], [sites.size ? "In" : "", "text"], ["Times"], ["Total"], ["", "wide"]];
  return tableOf(headings.slice(Number(!namesWaiter)), largest.map(({ wait, count, ns }) => [
    named(wait.utid, threadName(wait.utid)), named(wait.waker_utid, wakerName(wait.wake_source, wait.waker_utid)), sites.get(wait.site_id)?.site,
    counted(count), duration(ns), track(0, [SOURCE_COLOURS[wait.wake_source] ?? "outside", ns / largest[0].ns]),
  ].slice(Number(!namesWaiter))));
}

export function waitsPanel() {
  const body = el("div");
  watch(["range"], () => fill(body, waitsTable(waitsInRange().filter((wait) => wait.wake_source !== "unknown"), true),
    view.range.length > 0 && payload.grain_ns > 0 && note(`In a range, waits under ${duration(payload.grain_ns)} are left out. Use --from and --to for all.`),
    !sites.size && note("For the place of each wait, record with --profile io,stacks.")));
  return el("section", { id: "waits" }, el("h2", {}, "Who waits on whom"), body, sqlOf("waits"));
}
