// The cores, the diagnosis, and the threads and processes of the last seconds.
import { paintCores } from "page/live/charts.js";
import { agoColumn, nameColumn, part, plainTable, timeColumn } from "page/live/parts.js";
import { live } from "page/live/server.js";
import { track } from "page/ui/cells.js";
import { el, fill, note } from "page/ui/dom.js";
import { counted, kindText, percent } from "page/ui/format.js";
import { legend } from "page/ui/looks.js";

/** @typedef {import("page/model/data.js").Row} Row */

const SHOWN_ROWS = 12;

/** @param {Row} now */
function figuresOf({ running, runnable, cpus, lost }) {
  return el("div", { className: "figures" }, el("span", {}, "wanted ", el("b", { id: "wanted" }, (running + runnable).toFixed(2))),
    el("span", {}, "got ", el("b", { id: "got" }, running.toFixed(2)), ` of ${cpus.length} CPUs`), lost > 0 && el("span", { className: "failed" }, `${counted(lost)} events lost`));
}

/** @param {Row} now */
function cpusOf({ cpus }) {
  return el("div", { className: "cpus" }, ...cpus.map((/** @type {Row} */ { cpu, busy }) => el("div", {}, el("span", {}, cpu), track(0, ["running", busy ?? 0]), percent(busy))));
}

/** A diagnosis comes less often than the other figures. @param {Row} verdict */
function whenOf({ wall_ns, end_ts }) {
  const age = Math.round((live.seconds.at(-1)?.ts - end_ts) / 1e9);
  return `from ${Math.max(age, 0) + Math.round(wall_ns / 1e9)} s ago to ${age > 0 ? `${age} s ago` : "now"}`;
}

/** @param {Record<string, Row[]>} tables */
function findingsOf({ verdict: [verdict], findings }) {
  const { reason, confidence } = verdict;
  return part("findings", `Findings, ${whenOf(verdict)}${confidence === "high" || reason ? "" : `, with ${confidence} confidence`}`,
    ...findings.map(({ kind, text, suggestion }) => el("div", { className: "live-finding" }, el("b", {}, kindText(kind)), " ", text, el("p", { className: "advice" }, suggestion))),
    !findings.length && note(reason ? `Cannot tell: ${reason}.` : "None."));
}

/** @param {Record<string, Row[]>} tables */
function groupsOf({ verdict: [verdict], pools, cgroups }) {
  return [
    part("pools", `Pools, ${whenOf(verdict)}`, plainTable([
      nameColumn("Pool", ({ name, tid }) => `${name} (${tid})`), { heading: "Threads", cell: ({ threads }) => threads }, timeColumn("CPU", "running_ns"),
      timeColumn("Queued", "runnable_ns"), timeColumn("Obstructed", "obstructed_ns"), { heading: "Headroom", cell: ({ headroom }) => percent(headroom) },
    ], pools.slice(0, SHOWN_ROWS))),
    part("cgroups", `Cgroups, ${whenOf(verdict)}`, plainTable([
      nameColumn("Cgroup", ({ cgroup }) => cgroup), { heading: "CPUs", cell: ({ cpus }) => cpus?.toFixed(2) },
      { heading: "Quota", cell: ({ quota_cpus }) => quota_cpus?.toFixed(2) ?? "-" }, timeColumn("Queued", "runnable_ns"), timeColumn("Throttled", "throttled_ns"),
    ], cgroups.slice(0, SHOWN_ROWS))),
  ];
}

/** @param {Row} row */
function outcomeOf({ event, exit_code, exit_signal }) {
  if (exit_code || exit_signal) return el("span", { className: "failed" }, exit_signal ? `signal ${exit_signal}` : `exit ${exit_code}`);
  return exit_code === 0 ? "exit 0" : event;
}

/** @param {Row} now */
function tasksOf({ threads }) {
  return [
    part("threads", "Threads by their time in the queue, in the last second", plainTable([
      nameColumn("Thread", ({ thread }) => thread), { heading: "TID", cell: ({ tid }) => tid },
      timeColumn("CPU", "running_ns"), timeColumn("Queued", "runnable_ns"), timeColumn("Worst", "max_delay_ns"),
    ], threads.slice(0, SHOWN_ROWS))),
    part("lifecycle", "The latest execs and exits", plainTable([
      nameColumn("Process", ({ name }) => name), { heading: "PID", cell: ({ pid }) => pid }, agoColumn("When"),
      { heading: "Event", cell: outcomeOf }, timeColumn("Lived", "dur"),
    ], live.seconds.flatMap(({ lifecycle }) => lifecycle).slice(-SHOWN_ROWS).reverse())),
  ];
}

export function machineSections() {
  const head = el("div"), canvas = el("canvas", { role: "img", "aria-label": "The cores wanted and got, by the second" });
  const below = el("div"), tables = el("section", { className: "halves" });
  const draw = () => {
    const now = live.seconds.at(-1), diagnosis = live.diagnosis?.tables;
    if (!now) return;
    fill(head, figuresOf(now), legend([["running", "on a CPU"], ["runnable", "waiting for one"]]));
    paintCores(canvas, live.seconds);
    fill(below, part("cpus", "CPUs, busy with any work", cpusOf(now)), diagnosis ? findingsOf(diagnosis) : part("findings", "Findings", note("The first come in a few seconds.")));
    fill(tables, ...(diagnosis ? groupsOf(diagnosis) : []), ...tasksOf(now));
  };
  return { top: el("section", {}, head, canvas, below), tables, draw };
}
