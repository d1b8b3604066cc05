// The first tab: the findings in full, where the CPUs went, and how far the recording can be trusted.
import { extent, findings, hasEveryThread, payload, rowsOf, scopeThreads, summary } from "page/model/data.js";
import { headlineOf, ledgerOf, wallOf, wholeBasis } from "page/model/figures.js";
import { findingButton, verdictText } from "page/panels/headline.js";
import { el, note } from "page/ui/dom.js";
import { basisTag, block, figure, sqlOf } from "page/ui/figure.js";
import { BUCKET_WORDS, countOf, counted, duration, percent } from "page/ui/format.js";
import { backgroundOf, swatch } from "page/ui/looks.js";
import { view } from "page/view.js";

function findingsBlock() {
  const cards = findings.map((finding) => findingButton(finding, `finding-${finding.rank}`, el("span", { className: "advice" }, `Try: ${finding.suggestion}`,
    finding.confidence !== "high" && ` The confidence is ${finding.confidence}: the recording does not tell all.`)));
  return block("Findings", wholeBasis(view.range), ...cards, !cards.length && el("p", {}, verdictText()),
    view.range.length > 0 && note("For those of the range: ", el("code", {}, `percept why FILE --from ${view.range[0]}ns --to ${view.range[1]}ns`)));
}

function ledgerBlock() {
  const [from, to] = wallOf(view.range), whole = summary.cpus * (to - from), parts = ledgerOf(view.range).filter(({ core_ns }) => core_ns >= 0.0005 * whole && core_ns > 0);
  if (!parts.length) return null;
  return block(`Where ${countOf(summary.cpus, "CPU")} × ${duration(to - from)} went`, "exact",
    el("div", { className: "stack", id: "ledger" }, ...parts.map(({ bucket, core_ns }) =>
      el("div", { title: BUCKET_WORDS[bucket][1], style: { ...backgroundOf(BUCKET_WORDS[bucket][0]), flexGrow: core_ns / whole } }))),
    el("div", { className: "legend" }, ...parts.map(({ bucket, core_ns, basis }) => el("span", { "data-basis": basis },
      swatch(BUCKET_WORDS[bucket][0], `${BUCKET_WORDS[bucket][1]} ${percent(core_ns / whole)}, `, figure(`ledger:${bucket}`, core_ns), " ", basisTag(basis))))));
}

function qualityBlock() {
  const { row, basis } = headlineOf(view.range), unexplained = rowsOf("ledger").find(({ bucket }) => bucket === "unknown")?.share ?? 0;
  const lost = summary.lost_events === null ? "some events were lost"
    : summary.lost_events ? `${countOf(summary.lost_events, "event was", "events were")} lost` : "no events were lost";
  const isSummarised = payload.grain_ns > 0 || !hasEveryThread;
  return block("What is not known", basis,
    row.unknown_ns > 0 && el("p", {}, "The threads' states are unknown for ", figure("unknown_ns", row.unknown_ns), "."),
    el("p", { "data-basis": wholeBasis(view.range) }, unexplained >= 0.0005 ? `${percent(unexplained)} of the CPUs' time has no known cause, and ${lost}. ` : `In all, ${lost}. `,
      basisTag(wholeBasis(view.range))),
    ...rowsOf("warnings").map(({ text }) => el("p", { className: "warning" }, text)),
    isSummarised && note("The timeline is summarised.", payload.grain_ns > 0 && ` Stretches under ${duration(payload.grain_ns)} are blended.`,
      !hasEveryThread && ` It has the ${counted(scopeThreads.length)} most active of ${counted(summary.threads)} threads.`, " For the detail, make a page with --from and --to."));
}

/** @type {import("page/panels/panel.js").Panel} */
export const summaryPanel = {
  id: "summary", title: "Summary", isWanted: true, keys: ["finding", "theme"],
  draw: () => [
    findingsBlock(), ledgerBlock(), summary.threads > 0 && qualityBlock(), sqlOf("findings", "ledger", "summary"),
    note([`Made by percept ${payload.version}`, summary.hostname !== "(none)" && summary.hostname, extent.kernel && `Linux ${extent.kernel}`].filter(Boolean).join(" · ")),
  ],
};
