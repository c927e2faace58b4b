// Where things go on the map: Web Mercator, in which the world is one unit wide.
import { state } from "../store/state.js";

/** @typedef {import("./stage.js").Point} Point */

const EQUATOR = 40_075_017;
const TILE = 256;

/** `near` is a longitude that keeps a line across 180° in one piece. */
export function project(/** @type {number} */ latitude, /** @type {number} */ longitude, near = 0) {
  const sine = Math.sin((Math.max(-85, Math.min(85, latitude)) * Math.PI) / 180);
  const east = longitude + 360 * Math.round((near - longitude) / 360);
  return /** @type {Point} */ ([east / 360 + 0.5, 0.5 - Math.atanh(sine) / (2 * Math.PI)]);
}

/** @param {Camera} camera */
export const metresPerPixel = ({ y, scale }) =>
  EQUATOR / Math.cosh((0.5 - y) * 2 * Math.PI) / scale;

/** @type {import("./stage.js").Limit} */
export const limit = (camera) => ({
  ...camera,
  scale: Math.max(TILE * 2, Math.min(camera.scale, TILE * 2 ** 22)),
});

/** @param {string} key @param {Point[]} points @returns {Camera} */
export function fitting(key, points) {
  const [[left, right], [top, bottom]] = [0, 1].map((axis) =>
    points.reduce(
      ([low, high], point) => [Math.min(low, point[axis]), Math.max(high, point[axis])],
      [Infinity, -Infinity],
    ),
  );
  const { width, height } = state.stage;
  const across = Math.max(width - 160, 50) / (right - left);
  const scale = Math.min(across, Math.max(height - 100, 50) / (bottom - top), TILE * 2 ** 19);
  return limit({ key, x: (left + right) / 2, y: (top + bottom) / 2, scale });
}

/** The tiles in sight, each with its address and its box. @param {Camera} camera */
export function tiles({ x, y, scale }) {
  const zoom = Math.min(19, Math.round(Math.log2(scale / TILE)));
  const count = 2 ** zoom;
  /** @param {number} middle @param {number} pixels */
  const span = (middle, pixels) => {
    const [first, last] = [-1, 1].map((way) =>
      Math.floor((middle + (way * pixels) / 2 / scale) * count),
    );
    return Array.from({ length: last - first + 1 }, (_, i) => first + i);
  };
  const rows = span(y, state.stage.height).filter((row) => row >= 0 && row < count);
  return span(x, state.stage.width).flatMap((column) =>
    rows.map((row) => {
      /** @type {Record<string, number | string>} */
      const values = { s: "a", z: zoom, x: ((column % count) + count) % count, y: row };
      const url = state.program.tiles.replace(/\{(\w)\}/g, (_, name) => `${values[name] ?? ""}`);
      return { url, box: [column, row, column + 1, row + 1].map((edge) => edge / count) };
    }),
  );
}

const ruler = document.createElement("canvas").getContext("2d");
const [LABEL_HEIGHT, MOST_LABELS] = [18, 70];
/** With more towers than this in sight, the quiet ones are small and have no label. */
export const FEW = 40;

/**
 * Gives labels to as many as have room, the first first. None covers another, or a loud marker.
 * @template {{x: number, y: number, radius: number, text: string, isLoud: boolean}} Marker
 * @param {Marker[]} markers
 */
export function layLabels(markers) {
  const around = (/** @type {Marker} */ { x, y, radius: r }) => [x - r, y - r, x + r, y + r];
  // Among many, a quiet tower's name would be taken for its loud neighbour's.
  const named = markers.length > FEW ? markers.filter(({ isLoud }) => isLoud) : markers;
  const taken = named.map(around);
  /** @param {number[]} box */
  const isFree = ([x1, y1, x2, y2]) =>
    x1 >= 0 &&
    y1 >= 0 &&
    x2 <= state.stage.width &&
    y2 <= state.stage.height &&
    !taken.some((other) => x1 < other[2] && x2 > other[0] && y1 < other[3] && y2 > other[1]);
  if (ruler) ruler.font = `600 12px ${getComputedStyle(document.body).fontFamily}`;
  const labels = [];
  for (const marker of named.slice(0, 400)) {
    const { x, y, radius, text } = marker;
    const [width, gap] = [(ruler?.measureText(text).width ?? 8 * text.length) + 10, radius + 8];
    const box = [
      [x - width / 2, y - gap - LABEL_HEIGHT],
      [x - width / 2, y + gap],
      [x + gap, y - LABEL_HEIGHT / 2],
      [x - gap - width, y - LABEL_HEIGHT / 2],
      [x - width / 2, y - gap - 2 * LABEL_HEIGHT - 6],
      [x - width / 2, y + gap + LABEL_HEIGHT + 6],
      [x + gap, y + gap / 2],
      [x - gap - width, y - gap / 2 - LABEL_HEIGHT],
      [x + gap, y - gap / 2 - LABEL_HEIGHT],
      [x - gap - width, y + gap / 2],
    ]
      .map(([left, top]) => [left, top, left + width, top + LABEL_HEIGHT])
      .find(isFree);
    if (!box) continue;
    taken.push(box.map((edge, i) => edge + (i < 2 ? -3 : 3)));
    if (labels.push({ marker, box }) === MOST_LABELS) break;
  }
  return labels;
}
