// Finds functions, traces them, and shows their calls.
import { paintHeat } from "page/live/charts.js";
import { agoColumn, nameColumn, part, plainTable, timeColumn } from "page/live/parts.js";
import { ask, live } from "page/live/server.js";
import { el, fill, link, note } from "page/ui/dom.js";
import { countOf, duration } from "page/ui/format.js";

/** @typedef {import("page/model/data.js").Row} Row */

const message = el("p", { id: "message", className: "warning", role: "alert", hidden: true });

/** Shows the server's refusal, if it refuses. @param {() => Promise<unknown>} action */
async function attempt(action) {
  message.hidden = true;
  await action().catch((error) => Object.assign(message, { textContent: error.message, hidden: false }));
}

/** @param {string} id @param {string} label @param {string} placeholder */
function field(id, label, placeholder) {
  const input = el("input", { id, type: "search", placeholder });
  return { input, element: el("label", {}, `${label} `, input) };
}

/** @param {string} verb @param {() => Promise<unknown>} action @param {...HTMLElement} fields */
function form(verb, action, ...fields) {
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    attempt(action);
  };
  return el("form", { className: "tools", onsubmit: submit }, ...fields, el("button", {}, verb));
}

function finder() {
  const name = field("find", "Function", "part of a name"), signature = field("sig", "Arguments", "(int,str):long"), found = el("div", { id: "found" });
  const trace = (/** @type {Row} */ row) => attempt(async () => {
    await ask("POST", "trace", { ...row, sig: signature.input.value });
    fill(found);
  });
  const find = async () => {
    const { functions, is_cut } = await ask("GET", "functions", { function: name.input.value });
    fill(found, plainTable([{ heading: "Trace", kind: "name", cell: (row) => link(row.function, () => trace(row)) }, nameColumn("In", ({ binary }) => binary)], functions),
      is_cut && note("There may be more. Type more of the name, or serve one process with --pid."));
  };
  return el("div", {}, form("Find", find, name.element, signature.element), found);
}

/** @param {string} name */
function heatMap(name) {
  const rows = live.seconds.map(({ functions }) => functions.find((/** @type {Row} */ row) => row.function === name));
  const canvas = el("canvas", { role: "img", "aria-label": `The lengths of the calls of ${name}, by the second` });
  const { count = 0, total_ns, max_ns } = rows.at(-1) ?? {};
  const text = `${countOf(count, "call")} in the last second${count ? `; mean ${duration(total_ns / count)}, longest ${duration(max_ns)}` : ""}`;
  return { element: el("div", { className: "heat" }, el("p", {}, el("code", {}, name), ` ${text}`), canvas),
    paint: () => paintHeat(canvas, rows.map((row) => row?.histogram ?? [])) };
}

function slowCalls() {
  const { capture_limit, slower_than_ns } = live.state;
  if (!capture_limit) return null;
  return part("slow", `Captured calls. Each capture takes ${capture_limit}; the last was of those slower than ${duration(slower_than_ns)}`, plainTable([
    nameColumn("Call", ({ name, args, result }) => `${name}(${args ?? ""})${result === null ? "" : ` = ${result}`}`),
    { heading: "TID", cell: ({ tid }) => tid }, agoColumn("Ended"),
    timeColumn("Took", "dur"), timeColumn("CPU", "running_ns"), timeColumn("Queued", "runnable_ns"), timeColumn("Blocked", "blocked_ns"),
  ], [...live.slowCalls].reverse()));
}

export function functionsSection() {
  const limit = field("slower", "Calls slower than", "5ms"), search = finder(), traced = el("div", { id: "traced", className: "tools" }), figures = el("div");
  const capture = form("Capture", () => ask("POST", "capture", { slower_than: limit.input.value || limit.input.placeholder }), limit.element);
  const barred = note("To trace functions from here, start percept serve with --allow-probes.");
  let shown = "";
  const draw = () => {
    const { allows_probes, traced: requests } = live.state;
    const names = new Set(live.seconds.flatMap(({ functions }) => functions.filter((/** @type {Row} */ row) => row.count).map((/** @type {Row} */ row) => row.function)));
    const maps = [...names].map(heatMap);
    search.hidden = !allows_probes;
    barred.hidden = allows_probes;
    capture.hidden = !requests.length;
    // A button that is made anew each second would miss some clicks.
    if (shown !== JSON.stringify(live.state)) {
      shown = JSON.stringify(live.state);
      fill(traced, ...requests.map((/** @type {Row} */ row) =>
        el("button", { title: row.binary, disabled: !allows_probes, onclick: () => attempt(() => ask("POST", "untrace", row)) }, `Stop tracing ${row.function}`)));
    }
    fill(figures, ...maps.map(({ element }) => element), slowCalls());
    for (const { paint } of maps) paint();
  };
  return { element: el("section", {}, part("functions", "Functions", barred, search, traced, capture, message, figures)), draw };
}
