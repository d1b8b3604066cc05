// The canvas of the lanes, in its scrolling box, and what the pointer does there.
import { measureAt, panBy, zoomBy } from "page/moves.js";
import { keyActions } from "page/timeline/keys.js";
import { layoutOf, targetAt } from "page/timeline/layout.js";
import { badgeOf, paintOverlays, paintStrips } from "page/timeline/paint_overlays.js";
import { paintRows } from "page/timeline/paint_rows.js";
import { selectedRow } from "page/timeline/rows.js";
import { click, describe } from "page/timeline/targets.js";
import { paintAxis, prepareCanvas } from "page/ui/canvas.js";
import { el, fill } from "page/ui/dom.js";
import { clipped, settle, update, view, watch } from "page/view.js";

const DRAG_PIXELS = 4, SNAP_PIXELS = 5, WHEEL_PIXELS = 300, TIP_GAP = 14;

export class LanesCanvas {
  canvas = el("canvas", { id: "lanes", tabIndex: 0, role: "application", "aria-label": "Each CPU's and each thread's states over time. The button Keys lists the keys." });
  spacer = el("div");
  scroller = el("div", { id: "scroller", tabIndex: -1, onscroll: () => this.repaint() }, this.canvas, this.spacer);
  tip = el("div", { id: "tip", role: "tooltip", hidden: true });
  /** Where the pointer is over the canvas. @type {{x: number, y: number} | null} */
  pointer = null;
  /** @type {{x: number, y: number, time: number, picksRange: boolean, hasMoved: boolean} | null} */
  drag = null;
  /** The next two clicks are the ends of a measurement. */
  isMeasuring = false;
  frame = 0;

  constructor() {
    const { canvas } = this;
    canvas.onpointerdown = (event) => this.press(event);
    canvas.onpointermove = (event) => this.move(event);
    canvas.onpointerup = (event) => this.release(event);
    canvas.onpointercancel = canvas.onpointerleave = () => {
      this.pointer = this.drag = null;
      this.repaint();
    };
    canvas.addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
    addEventListener("keydown", (event) => this.type(event));
    new ResizeObserver(() => this.paint()).observe(this.scroller);
    watch(["group", "order", "filter"], () => (this.scroller.scrollTop = 0));
    watch(["pick", "call", "cpu", "finding"], () => this.reveal());
    watch(["zoom", "range", "measure", "mark", "pins", "flips", "group", "order", "filter", "nopath", "theme"], () => this.repaint());
  }

  layout() {
    return layoutOf(this.scroller.clientWidth, this.scroller.clientHeight, this.scroller.scrollTop);
  }

  /** The time under the pointer, or the edge of a slice if that is near; NaN if there is none. */
  pointedTime() {
    if (!this.pointer) return NaN;
    const layout = this.layout(), { x, y } = this.pointer, { slice, time } = targetAt(layout, x, y);
    return x < layout.left ? NaN : ([slice?.from, slice?.to].find((edge) => edge !== undefined && Math.abs(layout.xOf(edge) - x) < SNAP_PIXELS) ?? time);
  }

  draggedRange() {
    return this.drag?.picksRange && this.drag.hasMoved && this.pointer ? clipped([this.drag.time, this.layout().timeAt(this.pointer.x)].sort((a, b) => a - b)) : null;
  }

  repaint() {
    this.frame ||= requestAnimationFrame(() => this.paint());
  }

  paint() {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    const layout = this.layout(), { ctx } = prepareCanvas(this.canvas, layout.height), selected = selectedRow(layout.rows);
    const target = this.pointer && !this.drag?.hasMoved ? targetAt(layout, this.pointer.x, this.pointer.y) : null;
    this.spacer.style.height = `${Math.max(layout.fullHeight - layout.height, 0)}px`;
    const range = this.draggedRange() ?? view.range;
    paintAxis(ctx, layout.plot, layout.span, badgeOf(layout, range));
    paintRows(ctx, layout, selected, target?.row);
    paintStrips(ctx, layout);
    paintOverlays(ctx, layout, selected, range, view.measure.length === 1 ? this.pointedTime() : NaN);
    this.showTip(target ? describe(target, (layout.span[1] - layout.span[0]) / layout.plot.width) : []);
  }

  /** @param {string[]} lines */
  showTip(lines) {
    const { tip, pointer } = this;
    tip.hidden = !lines.length;
    if (!pointer || !lines.length) return;
    fill(tip, ...lines.map((line) => el("div", {}, line)));
    const { left, top } = this.canvas.getBoundingClientRect();
    tip.style.left = `${Math.max(Math.min(left + pointer.x + TIP_GAP, innerWidth - tip.offsetWidth - 4), 0)}px`;
    tip.style.top = `${Math.min(top + pointer.y + TIP_GAP, innerHeight - tip.offsetHeight - 4)}px`;
  }

  /** Scrolls to what is selected. */
  reveal() {
    this.paint();
    const layout = this.layout(), index = selectedRow(layout.rows), upper = layout.top + layout.fixed * layout.rowHeight, y = layout.yOf(index);
    if (index >= layout.fixed && (y < upper || y + layout.rowHeight > layout.height)) this.scroller.scrollTop += y - (upper + layout.height) / 2;
    // On a phone, the details of the selection cover the bottom of the window.
    const covered = parseFloat(getComputedStyle(document.documentElement).scrollPaddingBottom);
    const excess = this.canvas.getBoundingClientRect().top + this.layout().yOf(index) + layout.rowHeight - (innerHeight - covered);
    if (index >= 0 && excess > 0) scrollBy(0, excess);
  }

  /** @param {PointerEvent} event */
  press(event) {
    if (event.button) return;
    settle();
    const { part, time } = targetAt(this.layout(), event.offsetX, event.offsetY);
    this.pointer = { x: event.offsetX, y: event.offsetY };
    this.drag = { ...this.pointer, time, picksRange: event.shiftKey || part === "axis", hasMoved: false };
    this.canvas.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  move({ offsetX: x, offsetY: y }) {
    const { drag } = this;
    this.pointer = { x, y };
    this.repaint();
    if (!drag || !(drag.hasMoved ||= Math.hypot(x - drag.x, y - drag.y) >= DRAG_PIXELS) || drag.picksRange) return;
    panBy((drag.x - x) / this.layout().plot.width);
    this.scroller.scrollTop += drag.y - y;
    Object.assign(drag, { x, y });
  }

  /** @param {PointerEvent} event */
  release(event) {
    const range = this.draggedRange(), isClick = this.drag && !this.drag.hasMoved;
    this.drag = null;
    if (range) update({ range });
    else if (isClick && (this.isMeasuring || view.measure.length === 1) && !Number.isNaN(this.pointedTime())) measureAt(this.pointedTime());
    else if (isClick) click(targetAt(this.layout(), event.offsetX, event.offsetY));
    this.isMeasuring &&= !isClick;
    settle();
    this.repaint();
  }

  /** @param {WheelEvent} event */
  turnWheel(event) {
    const layout = this.layout(), isSideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
    const zooms = event.ctrlKey || event.metaKey || layout.fullHeight <= layout.height;
    if (isSideways || event.shiftKey) panBy((event.deltaX || event.deltaY) / layout.plot.width);
    else if (zooms) zoomBy(Math.exp(event.deltaY / WHEEL_PIXELS), layout.timeAt(event.offsetX));
    if (isSideways || event.shiftKey || zooms) event.preventDefault();
  }

  /** Letters work wherever nothing is being typed. Arrows and Enter belong to whatever has the focus. @param {KeyboardEvent} event */
  type(event) {
    const { key, target } = event, isTyping = target instanceof HTMLInputElement ? target.type === "search" : target instanceof HTMLSelectElement;
    if (event.ctrlKey || event.metaKey || event.altKey || isTyping || (/^(Arrow|Enter)/.test(key) && target !== this.canvas && target !== document.body)) return;
    const actions = keyActions(this.layout(), this.pointedTime());
    if (!Object.hasOwn(actions, key.toLowerCase())) return;
    event.preventDefault();
    actions[key.toLowerCase()]();
  }
}
