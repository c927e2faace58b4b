// The photo with its boxes, at any zoom.
import { button } from "../parts/controls.js";
import { el, placed } from "../parts/dom.js";
import { previewOf } from "../parts/pictures.js";
import { boxInHand } from "../store/drafts.js";
import { attempt, state, update } from "../store/state.js";
import { useEffect, useLayoutEffect } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { editorBar, editorBox, grabBox } from "./editor.js";
import { fetchPart, partsOf, sightOf } from "./parts.js";
import { cameraOr, panned, Stage, toScreen, zoomActions } from "./stage.js";

/** A close-up is this many times as wide as its box, and at most so many screen pixels to one. */
const [CONTEXT, CLOSEST] = [5, 4];

/** @param {PhotoView} photo */
const wholeScale = ({ width, height }) =>
  Math.min(state.stage.width / width, state.stage.height / height);

/** @param {PhotoView} photo @returns {import("./stage.js").Limit} */
const limitFor = (photo) => (camera) => {
  const scale = Math.max(wholeScale(photo), Math.min(camera.scale, 16));
  /** @param {number} at @param {number} screen @param {number} side */
  const within = (at, screen, side) => {
    const half = Math.min(screen / scale, side) / 2;
    return Math.min(Math.max(at, half), side - half);
  };
  const x = within(camera.x, state.stage.width, photo.width);
  return { key: camera.key, scale, x, y: within(camera.y, state.stage.height, photo.height) };
};

/** @param {Subject} subject @param {boolean} [isWhole] @returns {Camera} */
function framing({ photo, sighting }, isWhole = false) {
  const [x1, y1, x2, y2] = sighting?.box ?? [0, 0, photo.width, photo.height];
  const close = Math.min(state.stage.width / (x2 - x1), state.stage.height / (y2 - y1)) / CONTEXT;
  const scale = sighting && !isWhole ? Math.min(close, CLOSEST) : 0;
  const key = `photo ${photo.id} ${sighting?.spot}`;
  return limitFor(photo)({ key, scale, x: (x1 + x2) / 2, y: (y1 + y2) / 2 });
}

/** @param {Subject} subject */
export const cameraOn = (subject) => limitFor(subject.photo)(cameraOr(framing(subject)));

/** @param {Subject | undefined} subject */
export function sight(subject) {
  if (!subject || !state.stage.width) return "loading";
  return sightOf(subject.photo, cameraOn(subject));
}

/** @param {Subject | undefined} subject */
export function viewerActions(subject) {
  const camera = subject && cameraOn(subject);
  const limit = subject ? limitFor(subject.photo) : (/** @type {Camera} */ same) => same;
  const isWhole = !subject || !camera || camera.scale <= wholeScale(subject.photo) * 1.001;
  /** @param {string} way @param {number} across @param {number} down @returns {Action} */
  const pan = (way, across, down) => ({
    key: `Shift+Arrow${way}`,
    title: way === "Left" ? "Pan, with any arrow" : "",
    repeats: true,
    act: () => camera && update({ camera: limit(panned(camera, 150 * across, 150 * down)) }),
  });
  /** @satisfies {Record<string, Action>} */
  const actions = {
    ...zoomActions(camera, limit),
    whole: {
      key: "f",
      title: "Whole photo",
      about: "The whole photo, or close up",
      pressed: subject && isWhole,
      disabled: !subject,
      act: () => subject && update({ camera: framing(subject, !isWhole) }),
    },
    hide: {
      key: "h",
      title: "Hide boxes",
      about: "Hide or show the boxes",
      pressed: state.hidesBoxes,
      act: () => update({ hidesBoxes: !state.hidesBoxes }),
    },
    left: pan("Left", -1, 0),
    right: pan("Right", 1, 0),
    up: pan("Up", 0, -1),
    down: pan("Down", 0, 1),
  };
  return actions;
}

/** @param {Subject | undefined} subject */
export function viewerTools(subject) {
  const actions = viewerActions(subject);
  return [
    button(actions.out, "square bare", "−"),
    button(actions.in, "square bare", "+"),
    button(actions.whole),
    button(actions.hide),
  ];
}

/**
 * @param {object} props
 * @param {Subject} props.subject
 * @param {Subject[]} props.upcoming Fetched ahead, once this one is on show.
 * @param {Command["onSaved"]} [props.onDrawn]
 */
export function Viewer({ subject, upcoming, onDrawn }) {
  const { photo, sighting } = subject;
  const [camera, status, draft] = [cameraOn(subject), sight(subject), boxInHand()];
  const { width, height } = state.stage;

  useLayoutEffect(() => {
    if (!width) return;
    if (status !== "ready" && state.camera?.key !== camera.key) {
      return void attempt(() => fetchPart(photo, camera));
    }
    const timer = setTimeout(() => fetchPart(photo, camera), 120);
    return () => clearTimeout(timer);
  }, [camera.key, camera.x, camera.y, camera.scale, width, height]);

  // Decoding them would slow the answers that the user is waiting for.
  const isIdle = status === "ready" && !state.waiting;
  const ahead = upcoming.map((next) => framing(next).key).join();
  useEffect(() => {
    if (!isIdle) return;
    for (const next of upcoming) fetchPart(next.photo, framing(next));
    const timer = setTimeout(() => fetchPart(photo, framing(subject, true)), 400);
    return () => clearTimeout(timer);
  }, [camera.key, isIdle, ahead]);

  const at = (/** @type {number[]} */ box) => placed(toScreen(camera, box), "px");
  const layers = partsOf(photo)
    .filter((part) => part.status === "ready")
    .sort((a, b) => a.sharpness - b.sharpness)
    .map(({ url, box }) =>
      el("img", { key: url, src: url, alt: "", style: at(box), draggable: false }),
    );
  const marks = photo.marks
    .filter(({ spot }) => spot !== draft?.spot)
    .map(({ spot, finding, label, status, box }) =>
      el(
        "span.outline",
        {
          key: spot,
          class: sighting && sighting.spot !== spot && "other",
          "data-state": status,
          style: at(box),
        },
        el("span.tag", `#${finding} ${label}`),
      ),
    );
  const strings = sighting
    ? []
    : photo.strings.map((box) => el("span.outline.string", { style: at(box) }));
  const attributes = {
    id: "viewer",
    class: draft && "editing",
    role: "img",
    "aria-label": photo.name,
    "aria-busy": status === "loading",
  };
  return [
    h(
      Stage,
      { camera, limit: limitFor(photo), grab: draft && grabBox(draft, camera, photo), attributes },
      el("div", layers),
      !state.hidesBoxes && el("div", strings, marks),
      draft && editorBox(draft, camera),
    ),
    status === "failed" &&
      el(
        "div.empty.cover",
        sighting && el("img", { src: previewOf(sighting), alt: "The stored close-up" }),
        el("h2", "This photo can't be read"),
        el("p.soft", `It was at ${photo.path}. If it has moved, linepatrol relink finds it again.`),
      ),
    draft && editorBar(draft, onDrawn),
  ];
}
