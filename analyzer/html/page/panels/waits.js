// Who waits on whom, and on what.
import { scopeThreads, sites, threadName, threads } from "page/model/data.js";
import { hasSamples } from "page/model/samples.js";
import { objectWaitsOf, waitsOf } from "page/model/waits.js";
import { showStretch, showThread } from "page/moves.js";
import { track } from "page/ui/cells.js";
import { el, link, note } from "page/ui/dom.js";
import { block, figure, sqlOf } from "page/ui/figure.js";
import { counted } from "page/ui/format.js";
import { tableOf } from "page/ui/table.js";
import { wakerName } from "page/ui/words.js";
import { view } from "page/view.js";

/** @typedef {import("page/model/data.js").Row} Row */

/** @param {number} utid @param {string} name */
function named(utid, name) {
  return threads.get(utid)?.in_focus ? link(name, () => showThread(utid)) : name;
}

/** @param {Row} wait @param {string} key */
function figureName({ utid, waker_utid, wake_source, site_id }, key) {
  return `wait:${utid}:${waker_utid || 0}:${wake_source}:${site_id || 0}:${key}`;
}

/** @param {Row[]} waits The largest first. @param {boolean} isBrief For the side of the page, and one process. */
export function waitsTable(waits, isBrief) {
  /** @type {(import("page/ui/cells.js").Column | false)[]} */
  const columns = [
    !isBrief && { heading: "Thread", kind: "name", cell: ({ utid }) => named(utid, threadName(utid)) },
    { heading: "Waited for", kind: "name", cell: ({ waker_utid, wake_source }) => named(waker_utid, wakerName(wake_source, waker_utid)) },
    sites.size > 0 && { heading: "In", kind: "text", cell: ({ site_id }) => sites.get(site_id)?.site },
    { heading: "Times", cell: (wait) => figure(figureName(wait, "count"), wait.count, counted) },
    { heading: "Total", cell: (wait) => figure(figureName(wait, "total_ns"), wait.total_ns) },
    !isBrief && { heading: "", kind: "wide", cell: ({ wake_source, total_ns }) => track(0, [wake_source === "unknown" ? "asleep" : wake_source, total_ns / waits[0].total_ns]) },
  ];
  return tableOf(columns.flatMap((column) => column || []), waits, { shown: isBrief ? 8 : 50 });
}

/** A sample stands for waits at other times too, so those of a range cannot be counted. */
function objectsBlock() {
  const { rows, basis } = objectWaitsOf(view.range);
  /** @type {(import("page/ui/cells.js").Column | false)[]} */
  const columns = [
    { heading: "Waited on", kind: "name", cell: ({ object, sample: { utid, wait } }) => (wait ? link(object, () => showStretch(utid, wait)) : object) },
    { heading: "In", kind: "name", cell: ({ place }) => el("span", { title: place }, place) },
    !view.range.length && { heading: "Times", cell: ({ object, place, count }) => count > 0 && figure(`object:${object}:${place}:count`, count, counted) },
    { heading: "Total", cell: ({ object, place, total_ns }) => figure(`object:${object}:${place}:total_ns`, total_ns) },
    { heading: "", kind: "wide", cell: ({ total_ns }) => track(0, ["idle", total_ns / rows[0].total_ns]) },
  ];
  return el("div", { id: "objects" }, block("By what was waited on, and where", basis, tableOf(columns.flatMap((column) => column || []), rows, { shown: 10 })));
}

function draw() {
  const { rows, basis } = waitsOf(view.range);
  return [
    hasSamples && objectsBlock(),
    block("Who waits on whom", basis, waitsTable(rows.filter(({ wake_source, total_ns }) => wake_source !== "unknown" && total_ns), false)),
    basis === "whole" && note("Short waits are blended on this page, so they cannot be counted for a range. Use percept waits with --from and --to."),
    !hasSamples && note(sites.size ? "For the function and object of each wait, record with --profile +code."
      : "For the place of each wait, record with --profile +stacks; for its function and object, with +code."),
    sqlOf("waits"),
  ];
}

/** @type {import("page/panels/panel.js").Panel} */
export const waitsPanel = { id: "waits", title: "Waits", isWanted: scopeThreads.length > 0, keys: [], draw };
