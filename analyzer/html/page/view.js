// What the reader is looking at. It is kept in the URL's fragment, so that a link restores it.
import { extent } from "./data.js";

/**
 * @typedef {object} View
 * @property {number[]} range The time that the panels are about; empty for all.
 * @property {number[]} zoom The part of it that the timeline shows; empty for all.
 * @property {number[]} pick A utid and a time, in the timeline.
 * @property {number[]} process The upid whose page is open.
 * @property {number[]} compare Upids.
 * @property {number[]} band The power of two chosen in the latency histogram.
 * @property {string} search
 * @property {string} sort
 * @property {string} theme
 */

/** @returns {View} */
function readFragment() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const numbers = (/** @type {string} */ key) => (fragment.get(key) ?? "").split(",").filter(Boolean).map(Number).filter(Number.isFinite);
  const span = (/** @type {string} */ key) => (numbers(key).length === 2 && numbers(key)[0] < numbers(key)[1] ? numbers(key) : []);
  return {
    range: span("range"), zoom: span("zoom"), pick: numbers("pick"), process: numbers("process"), compare: numbers("compare"), band: numbers("band"),
    search: fragment.get("search") ?? "", sort: fragment.get("sort") ?? "", theme: fragment.get("theme") ?? "",
  };
}

export const view = readFragment();

/** @type {{keys: string[], draw: () => void}[]} */
const watchers = [];
let fragmentTimer = 0;

/** Has redraw() call it when one of the keys changes. @param {(keyof View | "size")[]} keys @param {() => void} draw */
export function watch(keys, draw) {
  watchers.push({ keys, draw });
}

/** @param {string[]} [changed] All, if left out. */
export function redraw(changed) {
  for (const { keys, draw } of watchers) if (!changed || keys.some((key) => changed.includes(key))) draw();
}

function writeFragment() {
  const parts = Object.entries(view).filter(([, value]) => value.length);
  history.replaceState(null, "", `#${parts.map(([key, value]) => `${key}=${Array.isArray(value) ? value : encodeURIComponent(value)}`).join("&")}`);
}

/** @param {Partial<View>} change */
export function update(change) {
  Object.assign(view, change);
  redraw(Object.keys(change));
  // Browsers limit how often the address may change, and a drag changes the zoom on every frame.
  clearTimeout(fragmentTimer);
  if (Object.keys(change).join() === "zoom") fragmentTimer = setTimeout(writeFragment, 100);
  else writeFragment();
}

export function followFragment() {
  addEventListener("hashchange", () => update(readFragment()));
}

/** @returns {number[]} The time that the panels are about. */
export function range() {
  return view.range.length ? view.range : [extent.start_ns, Math.max(extent.end_ns, extent.start_ns + 1)];
}

/** Shows a stretch of a thread in the timeline. @param {number} utid @param {number} from @param {number} dur */
export function pickStretch(utid, from, dur) {
  const margin = Math.max(2 * dur, 1000);
  update({ search: "", zoom: [Math.round(Math.max(from - margin, extent.start_ns)), Math.round(from + dur + margin)], pick: [utid, from] });
  document.getElementById("timeline")?.scrollIntoView();
}
