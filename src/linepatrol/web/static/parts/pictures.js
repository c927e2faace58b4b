// Small pictures: of a sighting, of a string, and the thermal frame.
import { address } from "../store/server.js";
import { el, placed } from "./dom.js";

/** @param {{spot: number, box: Box}} sighting @param {"close" | "whole"} [kind] */
export function previewOf({ spot, box }, kind = "close") {
  // The box makes it another address once it has been moved.
  return address(`spots/${spot}/${kind}.jpg`, { box: box.map(Math.round).join() });
}

/** @param {{spot: number, box: Box}} sighting */
export const closeUp = (sighting) =>
  el("img.close-up", { src: previewOf(sighting), alt: "", loading: "lazy" });

/** @param {PhotoView} photo */
export function thermalFrame({ thermal }) {
  if (!thermal) return null;
  const src = address(`thermal/${thermal}.jpg`);
  return el(
    "figure",
    el("img.inset", { src, alt: "The thermal frame of this capture" }),
    el("figcaption", "The thermal frame of this capture. No temperature is read."),
  );
}

/**
 * A string in its photo, at 4 by 3, with the boxes of the `marks`.
 * @param {StringPicture} view @param {number} pixels Its width. @param {Mark[]} marks
 */
export function stringCrop(view, pixels, marks) {
  const [x1, y1, x2, y2] = view.box;
  const wanted = 1.12 * Math.max(x2 - x1, ((y2 - y1) * 4) / 3);
  const [width, height] = [Math.min(wanted, view.width), Math.min(wanted * 0.75, view.height)];
  const left = Math.min(Math.max((x1 + x2 - width) / 2, 0), view.width - width);
  const top = Math.min(Math.max((y1 + y2 - height) / 2, 0), view.height - height);
  const edges = [left, top, left + width, top + height].map(Math.round);
  /** The frame may be larger than the photo, which is then in its middle. @param {number[]} box */
  const within = (box) =>
    box.map((edge, i) =>
      i % 2
        ? 50 + (100 * (edge - top - height / 2)) / (wanted * 0.75)
        : 50 + (100 * (edge - left - width / 2)) / wanted,
    );
  const query = { x1: edges[0], y1: edges[1], x2: edges[2], y2: edges[3], width: pixels };
  const src = address(`photos/${view.photo}/view`, query);
  return el(
    "span.crop",
    el("img", { src, alt: "", loading: "lazy", style: placed(within(edges), "%") }),
    el("span.outline.string", { style: placed(within(view.box), "%") }),
    marks.map(({ box, status }) =>
      el("span.outline", { "data-state": status, style: placed(within(box), "%") }),
    ),
  );
}
