// The one store of what the reader is looking at. It is kept in the URL's fragment, so a link restores it and Back undoes a step.
import { wholeSpan } from "page/model/data.js";

/** Each of these is empty by default. */
const NUMBERS = /** @type {const} */ ([
  "range", // the time that the figures are about
  "zoom", // the time that the timeline shows
  "measure", // one time, or two
  "pick", // a utid and a time
  "cpu", // a CPU and a time
  "call", "mark", "process", "finding", // one id each
  "compare", // upids
  "pins", // utids
  "band", // a power of two in the latency histogram
  "hit", // of the search, from 0
]);
const TEXTS = /** @type {const} */ ([
  "tab", "theme", "search",
  "filter", "group", "order", "nopath", // of the lanes
  "source", "weight", "invert", "find", // of the flame graph
  "sort", // of a table: a key, after "-" for descending
]);
const LISTS = /** @type {const} */ ([
  "flips", // the keys of the groups of lanes that are not open or shut as by default
  "root", // the frames down to the one that the flame graph is zoomed to
]);
/** A drag, a turn of the wheel or some typing is one step of the history, which ends when it has rested this long. */
const REST_MS = 300;

/** @typedef {Record<typeof NUMBERS[number], number[]> & Record<typeof TEXTS[number], string> & Record<typeof LISTS[number], string[]>} View */
/** @typedef {keyof View | "size"} Key */

/** @param {number[]} span */
export function clipped([from, to]) {
  const span = [Math.max(Math.round(from), wholeSpan[0]), Math.min(Math.round(to), wholeSpan[1])];
  return span[0] < span[1] ? span : [];
}

/** @returns {View} */
function readFragment() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const read = /** @type {View} */ (Object.fromEntries([
    ...NUMBERS.map((key) => [key, (fragment.get(key) ?? "").split(",").filter(Boolean).map(Number).filter(Number.isFinite)]),
    ...TEXTS.map((key) => [key, fragment.get(key) ?? ""]), ...LISTS.map((key) => [key, fragment.getAll(key)]),
  ]));
  return { ...read, range: clipped(read.range), zoom: clipped(read.zoom) };
}

export const view = readFragment();

function fragmentOfView() {
  const parts = [
    ...NUMBERS.filter((key) => view[key].length).map((key) => `${key}=${view[key]}`),
    ...[...TEXTS, ...LISTS].flatMap((key) => [view[key]].flat().filter(Boolean).map((text) => new URLSearchParams({ [key]: text }))),
  ];
  return parts.join("&");
}

/** @type {{keys: Key[], draw: (changed?: string[]) => void}[]} */
const watchers = [];
let restTimer = 0;
/** The gesture in progress has its entry in the history. */
let hasEntry = false;

/** Has `draw` called at the start, and when one of the keys changes. @param {Key[]} keys @param {(changed?: string[]) => void} draw */
export function watch(keys, draw) {
  watchers.push({ keys, draw });
}

/** @param {string[]} [changed] All, if left out. */
export function redraw(changed) {
  for (const { keys, draw } of watchers) if (!changed || keys.some((key) => changed.includes(key))) draw(changed);
}

function addToHistory() {
  if (fragmentOfView() === location.hash.slice(1)) return;
  history[hasEntry ? "replaceState" : "pushState"](null, "", `#${fragmentOfView()}`);
  hasEntry = true;
}

function forgetGesture() {
  clearTimeout(restTimer);
  restTimer = 0;
  hasEntry = false;
}

/** @param {Partial<View>} change */
function apply(change) {
  const changed = Object.entries(change).filter(([key, value]) => JSON.stringify(value) !== JSON.stringify(view[/** @type {keyof View} */ (key)]));
  Object.assign(view, change);
  redraw(changed.map(([key]) => key));
}

/** One step of the reader's. @param {Partial<View>} change */
export function update(change) {
  settle();
  apply(change);
  addToHistory();
  forgetGesture();
}

/** A part of a gesture. The first makes its entry in the history, so that Back undoes it at any time. @param {Partial<View>} change */
export function adjust(change) {
  apply(change);
  if (!hasEntry) addToHistory();
  clearTimeout(restTimer);
  restTimer = setTimeout(settle, REST_MS);
}

/** Ends a gesture at once. */
export function settle() {
  if (restTimer) addToHistory();
  forgetGesture();
}

export function followHistory() {
  addEventListener("popstate", () => {
    forgetGesture();
    apply(readFragment());
  });
}

export function zoomSpan() {
  return view.zoom.length ? view.zoom : wholeSpan;
}

/** Adds the item to a list, or takes it out. @template T @param {T[]} list @param {T} item */
export function toggled(list, item) {
  return list.includes(item) ? list.filter((other) => other !== item) : [...list, item];
}
