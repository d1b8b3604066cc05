// The top of the page: the headline figures, findings, and the ledger.
import { concurrencyChart } from "./chart.js";
import { exitText, extent, payload, rowsOf, summary, threads } from "./data.js";
import { counted, duration, el, fill, legend, note, percent, reveal, sqlOf, swatchStyle } from "./dom.js";
import { RUNNABLE, RUNNING, UNKNOWN, cpuLane, threadLane, totalsOf } from "./lanes.js";
import { range, update, view, watch } from "./view.js";

/** @type {Record<string, string[]>} */
const BUCKET_LOOKS = {
  used: ["running", "used"], outside: ["outside", "taken by other work"], idle_while_queued: ["runnable", "idle while a thread queued"],
  throttled: ["path", "throttled"], serial: ["serial", "no more work to offer"], disk: ["io", "waiting for the disk"],
  timer: ["timer", "waiting for a timer"], network: ["network", "waiting for the network"],
  outside_process: ["text", "waiting for another process"], device: ["io", "waiting for a device"], idle: ["serial", "idle"],
};

/** @param {import("./data.js").Row} finding */
function goToEvidence(finding) {
  const window = /--from (\d+)ms --to (\d+)ms/.exec(finding.evidence);
  const panel = /^percept (latency|waits|processes)/.exec(finding.evidence)?.[1];
  const lane = threads.get(finding.utid)?.in_focus ? threadLane(finding.utid) : [];
  const span = window ? [Number(window[1]) * 1e6, Number(window[2]) * 1e6] : [];
  update({ range: span, zoom: [], search: "", pick: lane.length ? [finding.utid, span.length ? (span[0] + span[1]) / 2 : lane[0].from] : [] });
  reveal(window || !panel ? "timeline" : panel);
}

function findingsList() {
  const [verdict] = rowsOf("verdict"), isJob = verdict.subject === "job";
  const cards = rowsOf("findings").map((finding) =>
    el("button", { className: "finding", onclick: () => goToEvidence(finding) },
      el("span", { className: "kind" }, `${finding.rank}. ${finding.kind.replaceAll("_", " ")}`),
      el("span", {}, finding.text, finding.confidence !== "high" && ` (${finding.confidence} confidence: the recording does not tell all)`),
      el("span", { className: "note" }, isJob ? `${duration(finding.cost_ns)} to gain` : `held back for ${duration(finding.cost_ns)}`),
      el("span", { className: "note" }, finding.suggestion)));
  if (cards.length) return cards;
  if (verdict.reason) return [el("p", {}, `Cannot tell: ${verdict.reason}. ${verdict.remedy}`)];
  return [el("p", {}, `No findings: ${isJob ? "no one change would save 5% of the wall time" : "nothing held back the work that arrived"}.`)];
}

function quality() {
  const warnings = rowsOf("warnings").map(({ text }) => el("p", { className: "warning" }, text));
  const lost = summary.lost_events === 0 ? "No events were lost" : `${summary.lost_events === null ? "Some" : counted(summary.lost_events)} events were lost`;
  const gaps = summary.unknown_ns ? `${duration(summary.unknown_ns)} of thread time is unknown` : "every thread's time is known";
  const shown = rowsOf("threads").filter((thread) => thread.in_focus).length;
  return [...warnings, summary.threads > 0 && note(`${lost}, and ${gaps}.`,
    payload.grain_ns > 0 && ` The timeline is summarised: stretches under ${duration(payload.grain_ns)} are blended.`,
    shown < summary.threads && ` It has the ${counted(shown)} most active of ${counted(summary.threads)} threads.`,
    (payload.grain_ns > 0 || shown < summary.threads) && " For the detail, make a page with --from and --to.")];
}

/** In a range, the CPUs' lanes tell what was used, but not why the rest was idle. */
function ledgerOfRange() {
  const lanes = rowsOf("cpus").filter(({ usable }) => usable).map(({ cpu }) => cpuLane(cpu));
  const totals = totalsOf(lanes, range()), whole = lanes.length * (range()[1] - range()[0]);
  const parts = { used: totals[RUNNING], outside: totals[RUNNABLE], idle: whole - totals[RUNNING] - totals[RUNNABLE] - totals[UNKNOWN], unknown: totals[UNKNOWN] };
  return Object.entries(parts).map(([bucket, ns]) => ({ bucket, core_ns: ns, share: ns / whole }));
}

function ledgerBar() {
  const parts = (view.range.length ? ledgerOfRange() : rowsOf("ledger")).filter(({ share }) => share >= 0.0005);
  const looks = parts.map(({ bucket }) => BUCKET_LOOKS[bucket] ?? ["hatched", bucket]);
  const [from, to] = view.range.length ? view.range : [extent.wall_start_ns, extent.wall_end_ns];
  if (!parts.length) return [];
  return [
    el("h3", {}, `Where ${summary.cpus} CPUs × ${duration(to - from)} went`),
    el("div", { className: "stack", id: "ledger" }, ...parts.map(({ bucket, core_ns, share }, i) =>
      el("div", swatchStyle(looks[i][0], { title: `${bucket}: ${duration(core_ns)}`, "data-bucket": bucket, "data-ns": core_ns, style: { width: percent(share) } })))),
    legend(parts.map(({ share }, i) => [looks[i][0], `${looks[i][1]} ${percent(share)}`])),
    view.range.length > 0 && note(`For why it was idle: percept why FILE --from ${Math.round(from)}ns --to ${Math.round(to)}ns`),
  ];
}

export function overviewPanel() {
  const figure = (/** @type {string} */ id, /** @type {string} */ value, /** @type {string} */ label) =>
    el("div", {}, el("b", { id: `figure-${id}` }, value), el("span", {}, label));
  const ledger = el("div");
  watch(["range"], () => fill(ledger, ...ledgerBar()));
  return el("section", { id: "overview" },
    el("h1", { title: summary.command ?? "" }, summary.command ?? summary.hostname ?? "A recording"),
    el("div", { className: "figures" },
      figure("wall", duration(summary.wall_ns), "wall time"),
      figure("cpu", duration(summary.running_ns), "CPU time"),
      figure("parallelism", summary.parallelism === null ? "unknown" : `${summary.parallelism.toFixed(2)} of ${summary.cpus}`, "cores used"),
      figure("queued", duration(summary.runnable_ns), "queued"),
      figure("processes", counted(summary.processes), `process${summary.processes === 1 ? "" : "es"}${summary.failed ? `, ${counted(summary.failed)} failed` : ""}`),
      exitText(summary) && figure("status", exitText(summary), "status")),
    ...findingsList(), ...quality(), ledger, concurrencyChart(), sqlOf("findings", "ledger", "concurrency", "summary"));
}
