// Who waits on whom.
import { scopeThreads, sites, threadName, threads } from "page/model/data.js";
import { waitsOf } from "page/model/waits.js";
import { showThread } from "page/moves.js";
import { block, figure, link, note, sqlOf } from "page/ui/dom.js";
import { counted } from "page/ui/format.js";
import { tableOf, track } from "page/ui/table.js";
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
  /** @type {(import("page/ui/table.js").Column | false)[]} */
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

function draw() {
  const { rows, basis } = waitsOf(view.range);
  return [
    block("Who waits on whom", basis, waitsTable(rows.filter(({ wake_source, total_ns }) => wake_source !== "unknown" && total_ns), false)),
    basis === "whole" && note("Short waits are blended on this page, so they cannot be counted for a range. Use percept waits with --from and --to."),
    !sites.size && note("For the place of each wait, record with --profile +stacks; for its function and object, with +code."), sqlOf("waits"),
  ];
}

/** @type {import("page/panels/panel.js").Panel} */
export const waitsPanel = { id: "waits", title: "Waits", isWanted: scopeThreads.length > 0, keys: [], draw };
