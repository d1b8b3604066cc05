// One process's page.
import { childrenByProcess, processes, threadsByProcess } from "./data.js";
import { duration, el, fill, link, moment, reveal, sqlOf, tableOf } from "./dom.js";
import { inRange } from "./processes.js";
import { pickStretch, update, view, watch } from "./view.js";
import { waitsInRange, waitsTable } from "./waits.js";

const CHILDREN_SHOWN = 30;

/** @param {number} upid */
export function openProcess(upid) {
  update({ process: [upid] });
  reveal("process");
  document.getElementById("process")?.focus({ preventScroll: true });
}

/** @param {import("./data.js").Row} process */
function processPage(process) {
  const parent = processes.get(process.parent_upid), totals = inRange(process), own = threadsByProcess.get(process.upid) ?? [];
  const utids = new Set(own.map((thread) => thread.utid));
  const children = (childrenByProcess.get(process.upid) ?? []).map(inRange).sort((a, b) => b.wall_ns - a.wall_ns);
  return [
    el("div", { className: "tools" }, el("h2", { style: { margin: 0 } }, `Process ${process.pid ?? ""}`),
      own.length > 0 && el("button", { onclick: () => pickStretch(own[0].utid, process.start_ns, process.end_ns - process.start_ns) }, "Show in the timeline"),
      el("button", { onclick: () => update({ process: [] }) }, "Close")),
    el("pre", {}, process.cmdline ?? process.label),
    el("p", {}, "Parent: ", parent?.in_focus ? link(parent.label, () => openProcess(parent.upid)) : (parent?.label ?? "not on this page"),
      `. It lived from ${moment(process.start_ns, 1e6)} to ${moment(process.end_ns, 1e6)}${totals.status && ` (${totals.status})`}, `,
      `with ${own.length} thread${own.length > 1 ? "s" : ""}: `,
      `${duration(totals.running_ns)} running, ${duration(totals.runnable_ns)} queued, ${duration(totals.blocked_ns)} blocked.`),
    el("div", { className: "halves" },
      el("div", {}, el("h3", {}, "Its waits"), waitsTable(waitsInRange().filter((wait) => utids.has(wait.utid)), false)),
      el("div", {}, el("h3", {}, children.length > CHILDREN_SHOWN ? `The longest of its ${children.length} children` : "Its children"),
        tableOf([["PID"], ["Command", "name"], ["Wall"], ["CPU"], ["Status", "text"]], children.slice(0, CHILDREN_SHOWN).map((child) =>
          [child.pid, link(child.label, () => openProcess(child.upid)), duration(child.wall_ns), duration(child.running_ns), child.status])))),
    sqlOf("processes", "waits"),
  ];
}

export function processPanel() {
  const section = el("section", { id: "process", tabIndex: -1 });
  watch(["process", "range"], () => {
    const process = processes.get(view.process[0]);
    section.hidden = !process;
    fill(section, ...(process ? processPage(process) : []));
  });
  return section;
}
