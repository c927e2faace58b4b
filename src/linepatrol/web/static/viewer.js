// The photo, at any zoom. Whatever is in sight is fetched at the screen's resolution.
import { address } from "./api.js";
import { $, cover, h } from "./dom.js";

const COLOURS = { unreviewed: "#ffe600", confirmed: "#ff7a6b", rejected: "#9aa7b5", string: "#00e0ff" };
const CONTEXT = 5, CLOSEST = 2;

// One unit is one pixel of the photo, and y runs down.
const crs = L.extend({}, L.CRS.Simple, { transformation: new L.Transformation(1, 0, 1, 0) });
const still = { zoomAnimation: false, fadeAnimation: false, inertia: false, keyboard: false, attributionControl: false };
export const map = L.map("viewer", { crs, zoomSnap: 0, minZoom: -8, maxZoom: 4, wheelPxPerZoomLevel: 90, ...still }).setView([0, 0], 0);
map.createPane("photo").style.zIndex = 300;
const pictures = L.layerGroup().addTo(map), marks = L.layerGroup().addTo(map), loaded = new Map();
let photo = null, focus = null, sharp = null, isClose = true, lingering;

/** Resolves to whether the photo could be shown. */
export let ready = Promise.resolve(false);
export const bounds = ([x1, y1, x2, y2]) => L.latLngBounds([y1, x1], [y2, x2]);
export const shown = () => photo;
/** The thermal frame that was taken with a photo, if there is one. */
export const thermal = (one) => one.thermal && h("img.inset", { src: address(`thermal/${one.thermal}.jpg`), alt: "The thermal frame of this capture" });

function framing(one, box) {
  const { x, y } = map.getSize(), whole = Math.log2(Math.min(x / one.width, y / one.height));
  if (!box) return [L.latLng(one.height / 2, one.width / 2), whole];
  const close = Math.log2(Math.min(x / (box[2] - box[0]), y / (box[3] - box[1])) / CONTEXT);
  const zoom = Math.max(whole, Math.min(close, CLOSEST)), centre = bounds(box).getCenter();
  const within = (at, screen, side) => {
    const half = Math.min(screen / 2 ** zoom, side) / 2;
    return Math.min(Math.max(at, half), side - half);
  };
  return [L.latLng(within(centre.lat, y, one.height), within(centre.lng, x, one.width)), zoom];
}

function load(one, centre, zoom) {
  const scale = 2 ** zoom, { x, y } = map.getSize().divideBy(2 * scale);
  const [x1, y1] = [centre.lng - x, centre.lat - y].map((edge) => Math.max(0, Math.floor(edge)));
  const [x2, y2] = [Math.min(one.width, Math.ceil(centre.lng + x)), Math.min(one.height, Math.ceil(centre.lat + y))];
  if (x2 <= x1 || y2 <= y1) return Promise.resolve(null);
  const url = address(`photos/${one.id}/view`, { x1, y1, x2, y2, width: Math.ceil((x2 - x1) * scale * devicePixelRatio) });
  if (!loaded.has(url)) {
    const image = h("img", { src: url, alt: one.name });
    loaded.set(url, image.decode().then(() => ({ image, box: [x1, y1, x2, y2] }), () => loaded.delete(url) && null));
    if (loaded.size > 12) loaded.delete(loaded.keys().next().value);
  }
  return loaded.get(url);
}

const lay = ({ image, box }) => L.imageOverlay(image, bounds(box), { pane: "photo" }).addTo(pictures);

async function sharpen(centre = map.getCenter(), zoom = map.getZoom()) {
  const wanted = photo, part = await load(photo, centre, zoom);
  if (part && wanted === photo && sharp?.getElement() !== part.image) {
    if (sharp) pictures.removeLayer(sharp);
    sharp = lay(part);
  }
  return Boolean(part);
}

map.on("moveend", () => {
  clearTimeout(lingering);
  lingering = setTimeout(() => photo && sharpen(), 120);
});

function frame() {
  const [centre, zoom] = framing(photo, isClose ? focus : null);
  map.setView(centre, zoom, { reset: true });
  clearTimeout(lingering);
  return sharpen(centre, zoom);
}

/** Show a photo, close on `box` if there is one. If it is the one on show, only its marks change. */
export function show(next, box, spot, standIn) {
  marks.clearLayers();
  const outline = (edges, kind, more) => L.rectangle(bounds(edges), { color: COLOURS[kind], fill: false, weight: 2, interactive: false, ...more }).addTo(marks);
  for (const edges of next.strings ?? []) outline(edges, "string", { weight: 1, dashArray: "6 6" });
  for (const one of next.marks) {
    outline(one.box, one.status, { color: "black", weight: 4, opacity: 0.5 });
    outline(one.box, one.status, one.spot === spot || !spot ? {} : { dashArray: "4 4" });
    const corner = [one.box[1], (one.box[0] + one.box[2]) / 2];
    L.tooltip(corner, { content: h("span", `${one.finding} ${one.label}`), permanent: true, direction: "top" }).addTo(marks);
  }
  if (photo?.id === next.id && String(focus) === String(box) && $("cover").hidden) return;
  if (photo?.id !== next.id) {
    pictures.clearLayers();
    sharp = null;
  }
  [photo, focus, isClose] = [next, box, true];
  cover();
  map.invalidateSize();
  $("viewer").ariaBusy = true;
  ready = frame().then((isThere) => {
    if (photo !== next) return false;
    $("viewer").ariaBusy = false;
    if (!isThere) cover(standIn && h("img", { src: standIn, alt: "The stored close-up" }), h("p", `${next.path} can't be read. If it has moved, find it with linepatrol relink.`));
    else if (box) setTimeout(() => photo === next && underlay(next), 400);
    return isThere;
  });
}

async function underlay(one) {
  const whole = await load(one, ...framing(one));
  if (whole && photo === one) lay({ ...whole, image: whole.image.cloneNode() }).bringToBack();
}

export function clear(...words) {
  photo = null;
  ready = Promise.resolve(false);
  cover(...words);
}

/** Fetch a photo before it is asked for. */
export const prepare = (one, box) => load(one, ...framing(one, box));

const pan = (x, y) => () => map.panBy([x * 150, y * 150], { animate: false });
export const keys = [
  { key: "f", title: "Whole photo, or close up", act: () => { isClose = !isClose; if (photo) frame(); } },
  { key: "+", also: "=", title: "Zoom in", act: () => map.zoomIn(1) },
  { key: "-", title: "Zoom out", act: () => map.zoomOut(1) },
  { key: "h", title: "Hide or show the boxes", act: () => $("viewer").classList.toggle("bare") },
  ...Object.entries({ Left: [-1, 0], Right: [1, 0], Up: [0, -1], Down: [0, 1] }).map(([way, by]) => (
    { key: `Shift+Arrow${way}`, title: way === "Left" && "Pan, with any arrow", act: pan(...by) })),
].map((one) => ({ ...one, atOnce: true, repeats: true }));
