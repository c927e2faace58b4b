// Fetching the part of a photo that is in sight, at the screen's resolution.
import { address } from "../store/server.js";
import { state, update } from "../store/state.js";
import { toWorld } from "./stage.js";

/**
 * @typedef {object} Part
 * @property {string} url
 * @property {string} photo Its address, which tells surveys apart.
 * @property {number[]} box
 * @property {number} sharpness Its pixels to one of the photo's.
 * @property {"loading" | "ready" | "failed"} status
 * @property {HTMLImageElement} image Held so that it stays decoded.
 * @property {Promise<unknown>} settled
 */

const KEPT = 14;
/** The most recently wanted last. @type {Map<string, Part>} */
const parts = new Map();

/** @param {PhotoView} photo */
const nameOf = (photo) => address(`photos/${photo.id}`);

/** @param {PhotoView} photo @param {Camera} camera */
export function fetchPart(photo, camera) {
  const [left, top] = toWorld(camera, [0, 0]);
  const [right, bottom] = toWorld(camera, [state.stage.width, state.stage.height]);
  const [x1, y1] = [left, top].map((edge) => Math.max(0, Math.floor(edge)));
  const x2 = Math.min(photo.width, Math.ceil(right));
  const y2 = Math.min(photo.height, Math.ceil(bottom));
  const sharpness = Math.min(1, camera.scale * devicePixelRatio);
  const width = Math.ceil((x2 - x1) * sharpness);
  const url = address(`photos/${photo.id}/view`, { x1, y1, x2, y2, width });
  const known = parts.get(url);
  parts.delete(url);
  if (known && known.status !== "failed") {
    parts.set(url, known);
    return known.settled;
  }
  const image = Object.assign(new Image(), { src: url });
  const settle = (/** @type {Part["status"]} */ status) => () => {
    part.status = status;
    update();
  };
  const settled = image.decode().then(settle("ready"), settle("failed"));
  const box = [x1, y1, x2, y2];
  /** @type {Part} */
  const part = { url, photo: nameOf(photo), box, sharpness, status: "loading", image, settled };
  parts.set(url, part);
  for (const oldest of [...parts.keys()].slice(0, -KEPT)) parts.delete(oldest);
  return settled;
}

/** @param {PhotoView} photo */
export const partsOf = (photo) => [...parts.values()].filter((it) => it.photo === nameOf(photo));

/**
 * Whether the place that `camera` looks at is on show.
 * @param {PhotoView} photo
 * @param {Camera} camera
 */
export function sightOf(photo, { x, y }) {
  const own = partsOf(photo);
  const there = own.filter(({ box }) => x >= box[0] && x <= box[2] && y >= box[1] && y <= box[3]);
  if (there.some(({ status }) => status === "ready")) return "ready";
  return there.length && there.every(({ status }) => status === "failed") ? "failed" : "loading";
}
