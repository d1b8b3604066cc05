// The side of the page: all that is known of what is selected.
import { callsById } from "page/model/calls.js";
import { findings, processOf, processes, rowsOf, threadName, threads } from "page/model/data.js";
import { wholeBasis } from "page/model/figures.js";
import { cpuLane, isWait } from "page/model/lanes.js";
import { stretchAt } from "page/model/lists.js";
import { framesOf, hasSamples, isCut, sampleOf } from "page/model/samples.js";
import { pickedSegment, select, showStretch, stepBack, wakeOf, walkBack } from "page/moves.js";
import { costText } from "page/panels/headline.js";
import { comparisonDetail, processDetail } from "page/panels/process.js";
import { el, fill, link, note } from "page/ui/dom.js";
import { block } from "page/ui/figure.js";
import { SOURCE_WORDS, duration, kindText } from "page/ui/format.js";
import { callText, cpuText, markText, stretchText } from "page/ui/words.js";
import { update, view, watch } from "page/view.js";

/** @typedef {import("page/model/lanes.js").Segment} Segment */
/** @typedef {import("page/ui/dom.js").Child} Child */

/** @param {number} stackId */
function stackList(stackId) {
  return el("ol", { className: "frames" }, ...framesOf(stackId).map(({ function: name, file, line, is_runtime }) =>
    el("li", { className: is_runtime ? "runtime" : "", title: name }, name, file && el("span", { className: "note" }, ` ${file}${line ? `:${line}` : ""}`))),
  isCut(stackId) && el("li", { className: "runtime" }, "[cut]"));
}

/** @param {number} utid @param {Segment} segment @returns {Child[]} */
function sampleDetail(utid, segment) {
  const sample = sampleOf(utid, segment, view.pick[1]);
  if (!sample) return [hasSamples && isWait(segment) && note("No stack was taken in this wait.")];
  const title = !isWait(segment) ? "The nearest sample" : sample.wait === segment ? "Its stack" : "It has no stack of its own; the nearest like wait has this";
  return [el("h3", {}, title), sample.object && el("p", {}, "Waited on ", el("code", {}, sample.object), "."), stackList(sample.stack_id)];
}

/** @param {number} utid */
function processButton(utid) {
  return el("button", { id: "open-process", onclick: () => select({ process: [processOf(utid).upid] }) }, "Its process");
}

/** @param {number} utid @param {Segment} segment @returns {Child[]} */
function stretchDetail(utid, segment) {
  const wake = wakeOf(segment);
  return [
    el("p", { id: "what" }, stretchText(utid, segment)),
    segment.shares && note("For each one, make a page with ", el("code", {}, `--from ${segment.from}ns --to ${segment.to}ns`)),
    el("div", { className: "tools" }, stepBack() && el("button", { id: "walk", title: "The key B does the same.", onclick: walkBack },
      wake ? `Go to ${threadName(wake.utid)}` : "Walk back"), processButton(utid)),
    ...sampleDetail(utid, segment),
  ];
}

/** @param {number} cpu @param {Segment} segment @returns {Child[]} */
function cpuDetail(cpu, segment) {
  return [el("p", { id: "what" }, cpuText(cpu, segment)), threads.get(segment.other)?.in_focus && link("Show it in its thread's lane", () => showStretch(segment.other, segment))];
}

/** @param {import("page/model/calls.js").Call} call @returns {Child[]} */
function callDetail(call) {
  const { running_ns, runnable_ns, blocked_ns, blocked_on } = call, cause = blocked_on ? `, longest for ${SOURCE_WORDS[blocked_on]}` : "";
  return [el("p", { id: "what" }, callText(call)),
    running_ns !== null && el("p", {}, `Running ${duration(running_ns)}; queued ${duration(runnable_ns)}; blocked ${duration(blocked_ns)}${cause}.`), processButton(call.utid)];
}

/** @returns {Child[]} */
function selectionDetail() {
  const segment = pickedSegment(), onCpu = view.cpu.length > 0 && stretchAt(cpuLane(view.cpu[0]), view.cpu[1]), call = callsById.get(view.call[0]);
  const mark = rowsOf("marks")[view.mark[0]], process = processes.get(view.process[0]), ticked = view.compare.flatMap((upid) => processes.get(upid) ?? []);
  if (segment) return stretchDetail(view.pick[0], segment);
  if (onCpu) return cpuDetail(view.cpu[0], onCpu);
  if (call) return callDetail(call);
  if (mark) return [el("p", { id: "what" }, markText(mark))];
  if (process) return processDetail(process);
  return ticked.length ? comparisonDetail(ticked) : [];
}

/** @param {boolean} isAlone Its text would push a selection's stack out of sight. */
function findingDetail(isAlone) {
  const finding = findings[view.finding[0] - 1];
  return finding && block(el("span", {}, `${finding.rank} ${kindText(finding.kind)}: ${costText(finding)} `, link("Close", () => update({ finding: [] }))),
    wholeBasis(view.range), isAlone && el("p", {}, finding.text), el("p", {}, `Try: ${finding.suggestion}`));
}

export function detailPane() {
  const pane = el("aside", { id: "detail", "aria-live": "polite", "aria-label": "The selection" });
  // The style sheet gives it its sign, and shows it only where the pane lies over the page.
  const dismiss = el("button", { id: "dismiss", "aria-label": "Close the details", onclick: () => select({ compare: [], finding: [] }) });
  watch(["pick", "cpu", "call", "mark", "process", "compare", "finding", "range"], () => {
    const selection = selectionDetail(), finding = findingDetail(!selection.length);
    if (finding || selection.length) fill(pane, dismiss, finding, el("div", { "data-basis": "exact" }, ...selection));
    else fill(pane, note("Choose a finding, or click in the timeline. From a wait, the key B walks back along the wakers. Drag on the minimap to get the figures of a range."));
    pane.scrollTop = 0;
  });
  return pane;
}
