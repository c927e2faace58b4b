// Drawing a box, or adjusting one, with the pointer or the keys.
import { entryChooser, pickEntry } from "../parts/catalogue.js";
import { button } from "../parts/controls.js";
import { el, placed } from "../parts/dom.js";
import { beginBox, boxInHand, changeBox, discardBox, saveBox } from "../store/drafts.js";
import { toScreen } from "./stage.js";

/** In screen pixels. */
const [STEP, FRESH] = [10, 40];
const grip = () => (matchMedia("(pointer: coarse)").matches ? 22 : 10);

/** @param {number[]} edges @param {PhotoView} photo */
function setBox(edges, { width, height }) {
  const [x1, y1, x2, y2] = edges.map((at, i) => Math.min(Math.max(at, 0), i % 2 ? height : width));
  changeBox({ box: [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)] });
}

/**
 * The keys can move it from the middle of the view.
 * @param {Subject} subject
 * @param {Camera} camera
 */
export function beginDrawing(subject, { x, y, scale }) {
  const half = FRESH / scale;
  beginBox(subject, [x - half, y - half, x + half, y + half]);
}

/**
 * A drag on an edge resizes, one inside moves, and any other draws afresh.
 * @param {BoxDraft} draft @param {Camera} camera @param {PhotoView} photo
 * @returns {(from: import("./stage.js").Point) => (to: import("./stage.js").Point) => void}
 */
export function grabBox({ box, spot, isTouched }, camera, photo) {
  const reach = grip() / camera.scale;
  return (from) => {
    const isNear = from.every((at, i) => at > box[i] - reach && at < box[i + 2] + reach);
    if (!isNear || !(spot || isTouched)) return (to) => setBox([...from, ...to], photo);
    const held = from.map((at, i) => {
      const edge = at - box[i] < box[i + 2] - at ? i : i + 2;
      return Math.abs(box[edge] - at) < reach ? edge : -1;
    });
    const moves = (/** @type {number} */ i) => held.includes(i) || Math.max(...held) < 0;
    return (to) =>
      setBox(
        box.map((edge, i) => (moves(i) ? edge + to[i % 2] - from[i % 2] : edge)),
        photo,
      );
  };
}

/** @param {BoxDraft} draft @param {Camera} camera */
export function editorBox({ box }, camera) {
  const corners = [0, 1, 2, 3].map(() => el("i"));
  return el("span.outline.draft", { style: placed(toScreen(camera, box), "px") }, corners);
}

/** @param {Command["onSaved"]} [onDrawn] @returns {Record<"save" | "cancel", Action>} */
const endings = (onDrawn) => ({
  save: {
    key: "Enter",
    title: "Save box",
    disabled: !boxInHand()?.isTouched,
    act: () => saveBox(onDrawn),
  },
  cancel: { key: "Escape", title: "Cancel", about: "Discard the box", act: discardBox },
});

const relabel = (/** @type {string} */ label) => changeBox({ label });

/** @type {Action} */
const finding = {
  key: "l",
  title: "Find…",
  about: "Find the box's defect in the catalogue",
  act: () => pickEntry("What is in the box?", relabel),
};

/** @param {BoxDraft} draft @param {Command["onSaved"]} [onDrawn] */
export function editorBar({ spot, label }, onDrawn) {
  const { save, cancel } = endings(onDrawn);
  return el(
    "div.editor",
    el("span.soft", spot ? "Drag the box or its edges." : "Drag around the defect."),
    !spot && entryChooser("Label of the box", label, relabel),
    !spot && button(finding),
    button(save, "main"),
    button(cancel),
  );
}

/**
 * @param {BoxDraft} draft @param {Camera} camera @param {PhotoView} photo
 * @param {Command["onSaved"]} [onDrawn]
 * @returns {Action[]}
 */
export function editorActions({ box, spot }, camera, photo, onDrawn) {
  /** @param {string} key @param {string} title @param {number[]} by @returns {Action} */
  const nudge = (key, title, by) => ({
    key,
    title: key.endsWith("Left") ? title : "",
    repeats: true,
    act: () =>
      setBox(
        box.map((edge, i) => edge + (by[i] * STEP) / camera.scale),
        photo,
      ),
  });
  const ways = Object.entries({ Left: [-1, 0], Right: [1, 0], Up: [0, -1], Down: [0, 1] });
  return [
    ...Object.values(endings(onDrawn)),
    { ...finding, disabled: Boolean(spot) },
    ...ways.flatMap(([way, [x, y]]) => [
      nudge(`Arrow${way}`, "Move the box, with any arrow", [x, y, x, y]),
      nudge(`Shift+Arrow${way}`, "Resize the box, with any arrow", [0, 0, x, y]),
    ]),
  ];
}
