// Small pictures: of a sighting, an earlier defect or a disc, and the thermal frame.
import { address } from "../store/server.js";
import { el } from "./dom.js";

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

/** @param {CarriedView} defect */
export const carriedCloseUp = ({ id, version }) =>
  el("img.close-up", { src: address(`carried/${id}.jpg`, { version }), alt: "" });

/**
 * The address of a disc with its neighbours, at 4 by 3.
 * @param {number} photo @param {Box} box @param {number} width In pixels.
 */
export function aroundDisc(photo, [left, top, right, bottom], width) {
  const [x, y, side] = [
    (left + right) / 2,
    (top + bottom) / 2,
    Math.max(right - left, bottom - top),
  ];
  const edges = [x - 1.2 * side, y - 0.9 * side, x + 1.2 * side, y + 0.9 * side];
  const [x1, y1, x2, y2] = edges.map((edge) => Math.max(Math.round(edge), 0));
  return address(`photos/${photo}/view`, { x1, y1, x2, y2, width });
}
