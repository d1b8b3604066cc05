// The timeline's panel, and what the mouse and the keys do in it.
import { extent, payload, threads } from "./data.js";
import { duration, el, fill, legend, link, note, sqlOf } from "./dom.js";
import { isWait, seek, threadLane } from "./lanes.js";
import { AXIS_HEIGHT } from "./paint.js";
import { openProcess } from "./process.js";
import { timelineRows, unfoldTo, unfolded } from "./rows.js";
import { describeCpu, describeStretch } from "./stretch.js";
import { ROW_HEIGHT, labelWidth, lanesOfRow, paintTimeline } from "./timeline_paint.js";
import { range, update, view, watch } from "./view.js";

const MAX_TIMELINE_HEIGHT = 520, LEAST_SPAN_NS = 1000, DRAG_PIXELS = 4;

class Timeline {
  canvas = el("canvas", { id: "lanes", tabIndex: 0, role: "img", "aria-label": "Each CPU's and each thread's states over time" });
  spacer = el("div");
  scroller = el("div", { className: "scroller", tabIndex: -1, onscroll: () => this.paint() }, this.canvas, this.spacer);
  detail = el("div", { className: "detail", id: "detail", "aria-live": "polite" });
  pathBox = el("input", { type: "checkbox", checked: true, onchange: () => this.paint() });
  rows = timelineRows(view.search);
  /** The wait that was followed to the thread now picked. @type {{utid: number, text: string} | null} */
  followed = null;
  cursor = -1;

  span() {
    return view.zoom.length ? view.zoom : range();
  }

  /** @param {number | undefined} utid */
  rowOf(utid) {
    return this.rows.findIndex((row) => !row.fold && utid !== undefined && row.utids[0] === utid);
  }

  paint() {
    const whole = AXIS_HEIGHT + this.rows.length * ROW_HEIGHT + 4, height = Math.min(whole, MAX_TIMELINE_HEIGHT);
    this.scroller.style.height = `${height + 2}px`;
    this.spacer.style.height = `${whole - height}px`;
    paintTimeline(this.canvas, {
      rows: this.rows, span: this.span(), top: this.scroller.scrollTop, height, showsPath: this.pathBox.checked,
      picked: this.cursor, pickedTime: view.pick[1], cameFrom: this.rowOf(this.followed?.utid),
    });
  }

  /** @param {number} index */
  moveCursor(index) {
    this.cursor = index;
    this.paint();
    const top = index * ROW_HEIGHT, room = this.scroller.clientHeight - AXIS_HEIGHT - ROW_HEIGHT;
    if (index >= 0 && (top < this.scroller.scrollTop || top > this.scroller.scrollTop + room)) this.scroller.scrollTop = top - room / 2;
  }

  showPick() {
    const [utid, time] = view.pick, lane = threadLane(utid), segment = lane[Math.min(seek(lane, time), lane.length - 1)];
    if (segment && this.rowOf(utid) < 0) unfoldTo(utid);
    this.rows = timelineRows(view.search);
    this.moveCursor(this.rowOf(utid));
    if (!segment) return fill(this.detail, "Click a stretch to see what it was. Click a wait to jump to what ended it.");
    fill(this.detail, this.followed && el("div", {}, this.followed.text),
      el("div", {}, describeStretch(utid, segment), " ", link("Open its process", () => openProcess(threads.get(utid)?.upid))));
  }

  /** @param {number} index A row. @param {number} time @param {boolean} follows Whether a wait leads on to its waker. */
  choose(index, time, follows) {
    const row = this.rows[index];
    if (!row) return;
    this.followed = null;
    if (row.fold && follows) {
      unfolded.add(row.fold);
      this.rows = timelineRows(view.search);
    }
    const lane = lanesOfRow(row)[0] ?? [], segment = lane[Math.min(seek(lane, time), lane.length - 1)];
    if (row.fold || row.cpu !== undefined || !segment) {
      update({ pick: [0, Math.round(time)] });
      this.moveCursor(index);
      if (row.cpu !== undefined && segment) fill(this.detail, describeCpu(row.cpu, segment));
    } else if (follows && isWait(segment) && threadLane(segment.other).length) {
      const [from, to] = this.span(), shift = segment.to > to ? Math.round(segment.to - (from + to) / 2) : 0;
      this.followed = { utid: row.utids[0], text: describeStretch(row.utids[0], segment) };
      update({ search: this.rowOf(segment.other) < 0 ? "" : view.search, pick: [segment.other, segment.to - 1], ...(shift && { zoom: [from + shift, to + shift] }) });
    } else {
      update({ pick: [row.utids[0], Math.round(Math.min(Math.max(time, segment.from), segment.to - 1))] });
    }
  }

  /** @param {number} from @param {number} length */
  zoomTo(from, length) {
    const kept = Math.min(Math.max(length, LEAST_SPAN_NS), extent.end_ns - extent.start_ns);
    const start = Math.max(Math.min(from, extent.end_ns - kept), extent.start_ns);
    if (kept > 0) update({ zoom: [Math.round(start), Math.round(start + kept)] });
  }

  /** @param {number} factor @param {number} [time] What stays in place. */
  zoomBy(factor, time) {
    const [from, to] = this.span(), centre = time ?? (view.pick[1] > from && view.pick[1] < to ? view.pick[1] : (from + to) / 2);
    this.zoomTo(centre - (centre - from) * factor, (to - from) * factor);
  }

  /** @param {number} share Of what is in sight. */
  panBy(share) {
    const [from, to] = this.span();
    this.zoomTo(from + share * (to - from), to - from);
  }

  /** @param {number} by 1 or -1. */
  step(by) {
    const lane = this.rows[this.cursor] ? lanesOfRow(this.rows[this.cursor])[0] : [], next = lane[seek(lane, view.pick[1]) + by];
    if (next) this.choose(this.cursor, next.from, false);
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const time = view.pick[1] ?? (this.span()[0] + this.span()[1]) / 2;
    /** @type {Record<string, () => void>} */
    const actions = {
      "+": () => this.zoomBy(0.5), "=": () => this.zoomBy(0.5), w: () => this.zoomBy(0.5), "-": () => this.zoomBy(2), s: () => this.zoomBy(2),
      ArrowLeft: () => this.panBy(-0.2), a: () => this.panBy(-0.2), ArrowRight: () => this.panBy(0.2), d: () => this.panBy(0.2),
      ArrowUp: () => this.choose(this.cursor - 1, time, false), ArrowDown: () => this.choose(this.cursor + 1, time, false),
      ",": () => this.step(-1), ".": () => this.step(1), Enter: () => this.choose(this.cursor, time, true), 0: () => update({ zoom: [] }),
    };
    if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  }

  listen() {
    const { canvas } = this, plotWidth = () => canvas.clientWidth - labelWidth(canvas.clientWidth);
    const timeAt = (/** @type {MouseEvent} */ event) =>
      this.span()[0] + (Math.max(event.offsetX - labelWidth(canvas.clientWidth), 0) / plotWidth()) * (this.span()[1] - this.span()[0]);
    let lastX = NaN, hasDragged = false;
    canvas.onkeydown = (event) => this.press(event);
    canvas.onpointerdown = (event) => {
      [lastX, hasDragged] = [event.offsetX, false];
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (Number.isNaN(lastX) || (!hasDragged && Math.abs(event.offsetX - lastX) < DRAG_PIXELS)) return;
      this.panBy((lastX - event.offsetX) / plotWidth());
      [lastX, hasDragged] = [event.offsetX, true];
    };
    canvas.onpointerup = (event) => {
      const index = Math.floor((event.offsetY - AXIS_HEIGHT + this.scroller.scrollTop) / ROW_HEIGHT);
      const follows = event.offsetX > labelWidth(canvas.clientWidth) || Boolean(this.rows[index]?.fold);
      if (!hasDragged && event.offsetY > AXIS_HEIGHT) this.choose(index, timeAt(event), follows);
      lastX = NaN;
    };
    canvas.addEventListener("wheel", (event) => {
      const isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
      // The wheel alone scrolls, unless there is nothing to scroll and the reader has clicked here.
      const zooms = event.ctrlKey || event.metaKey || (document.activeElement === canvas && !this.spacer.clientHeight);
      if (isSideways) this.panBy(event.deltaX / plotWidth());
      else if (zooms) this.zoomBy(Math.exp(event.deltaY / 300), timeAt(event));
      if (isSideways || zooms) event.preventDefault();
    }, { passive: false });
  }
}

export function searchBox() {
  const box = el("input", { type: "search", placeholder: "Search names and pids", "aria-label": "Search", oninput: () => update({ search: box.value }) });
  watch(["search"], () => (box.value = view.search));
  return box;
}

export function timelinePanel() {
  const timeline = new Timeline();
  timeline.listen();
  watch(["pick", "search"], () => timeline.showPick());
  watch(["range", "zoom", "theme", "size"], () => timeline.paint());
  return el("section", { id: "timeline" }, el("h2", {}, "Timeline"),
    el("div", { className: "tools" }, searchBox(),
      el("button", { onclick: () => timeline.zoomBy(0.5) }, "Zoom in"), el("button", { onclick: () => timeline.zoomBy(2) }, "Zoom out"),
      el("button", { onclick: () => update({ zoom: [] }) }, "Reset"), el("label", {}, timeline.pathBox, " Critical path")),
    timeline.scroller, timeline.detail,
    legend([["running", "running"], ["runnable", "queued"], ["io", "in I/O"], ["asleep", "asleep"], ["outside", "other work"], ["hatched", "unknown"], ["path", "critical path"]]),
    note("Drag to pan, and Ctrl + wheel to zoom. Keys: + − zoom, ← → pan, 0 resets, ↑ ↓ pick a row, comma and full stop step through it, Enter follows a wait.",
      payload.grain_ns > 0 && ` Stretches under ${duration(payload.grain_ns)} are blended; use --from and --to for the detail.`),
    sqlOf("SELECT ts, dur, utid, state, cpu, waker_utid FROM thread_state WHERE utid IN focus_thread;", "path"));
}
