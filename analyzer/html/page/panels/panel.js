// What the tabs below the timeline have in common.

/**
 * @typedef {object} Panel
 * @property {string} id
 * @property {string} title
 * @property {boolean} isWanted Whether the recording has anything for it.
 * @property {import("page/view.js").Key[]} keys What it follows, besides the range.
 * @property {() => import("page/ui/dom.js").Child[]} draw
 */

export {};
