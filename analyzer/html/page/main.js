// Puts the page together. docs/architecture.md has its layers.
import { bar } from "page/bar.js";
import { recordingName, scopeThreads } from "page/model/data.js";
import { baselinePanel } from "page/panels/baseline.js";
import { detailPane } from "page/panels/detail.js";
import { headline } from "page/panels/headline.js";
import { tabs } from "page/panels/tabs.js";
import { timeline } from "page/timeline/timeline.js";
import { el, fill } from "page/ui/dom.js";
import { followHistory, redraw } from "page/view.js";

const LEAST_HEIGHT = 32, KEY_STEP = 40;

/** Dragging it shares the window out between the timeline and what is below. @param {HTMLElement} lower */
function divider(lower) {
  const resize = (/** @type {number} */ height) => (lower.style.flexBasis = `${Math.max(height, LEAST_HEIGHT)}px`);
  const handle = el("div", { id: "divider", role: "separator", tabIndex: 0, "aria-label": "The height of the panels" });
  handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
  handle.onpointermove = (event) => handle.hasPointerCapture(event.pointerId) && resize(innerHeight - event.clientY);
  handle.addEventListener("keydown", ({ key }) => /^Arrow(Up|Down)$/.test(key) && resize(lower.offsetHeight + (key === "ArrowUp" ? KEY_STEP : -KEY_STEP)));
  return handle;
}

const header = bar(), hasLanes = scopeThreads.length > 0, lower = el("div", { id: "lower" }, tabs(), hasLanes && detailPane());

document.title = `percept: ${recordingName()}`;
document.body.classList.toggle("compares", baselinePanel.isWanted);
fill(document.body, header, headline(), hasLanes && timeline(), hasLanes && divider(lower), lower);
addEventListener("resize", () => redraw(["size"]));
followHistory();
redraw();
