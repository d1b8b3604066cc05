// Beyond this run: the speed-up curve, and the comparison with a baseline.
import { rowsOf, summary } from "./data.js";
import { duration, el, note, sqlOf, tableOf, track } from "./dom.js";

export function scalingPanel() {
  const curve = rowsOf("whatif"), speedup = (/** @type {import("./data.js").Row} */ row) => row.baseline_ns / row.estimate_ns;
  if (!curve[0]?.work_ns) return null;
  const best = Math.max(...curve.map(speedup));
  return el("section", { id: "scaling" }, el("h2", {}, "With more CPUs"),
    el("p", {}, `The work is ${duration(curve[0].work_ns)}. Its longest chain is ${duration(curve[0].span_ns)}, which no number of CPUs shortens.`),
    tableOf([["CPUs"], ["Estimate"], ["At best"], ["At worst"], ["Speed-up"], ["", "name"]], curve.map((row) => [
      row.cpus === summary.cpus ? `${row.cpus} (as recorded)` : row.cpus, duration(row.estimate_ns), duration(row.lower_ns), duration(row.upper_ns),
      `${speedup(row).toFixed(2)}×`, track(0, ["running", speedup(row) / best]),
    ])),
    note("For the whole recording. Each parent keeps its number of job slots (see percept whatif --jobs), and a lock goes to its threads in the recorded order."), sqlOf("whatif"));
}

/** @param {string} title @param {string} name A table. @param {(row: import("./data.js").Row) => string} nameOf */
function changesTable(title, name, nameOf) {
  const rows = rowsOf(name).filter((row) => row.change_ns).slice(0, 8), most = Math.abs(rows[0]?.change_ns);
  return el("div", {}, el("h3", {}, title), tableOf([["", "name"], ["Before"], ["Now"], ["Change"], ["", "wide"]], rows.map((row) => [
    nameOf(row), duration(row.old_ns), duration(row.new_ns), `${row.change_ns > 0 ? "+" : ""}${duration(row.change_ns)}`,
    track(0, [row.change_ns > 0 ? "path" : "running", Math.abs(row.change_ns) / most]),
  ])));
}

export function baselinePanel() {
  const metrics = rowsOf("diff_summary");
  if (!metrics.length) return null;
  return el("section", { id: "baseline" }, el("h2", {}, "Against the baseline"),
    tableOf([["Metric", "text"], ["Before"], ["Now"], ["Change"], ["Noise"], ["Verdict", "text"]],
      metrics.map((row) => [row.metric, row.old_text, row.new_text, row.change_text, row.noise_text, row.verdict])),
    el("div", { className: "halves" },
      changesTable("Wall time, by where the CPUs went", "diff_buckets", (row) => row.bucket),
      changesTable("CPU time, by program", "diff_programs", (row) => row.program),
      changesTable("The critical path", "diff_path", (row) => `${row.program}, ${row.state}`),
      changesTable("Lifetimes of matching processes", "diff_processes", (row) => row.command)),
    sqlOf("diff_summary"));
}
