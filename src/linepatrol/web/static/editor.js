// Drawing a box, or adjusting one, with the pointer or the keys.
import { button, chooser } from "./actions.js";
import { status } from "./api.js";
import { $, fill, h, offer } from "./dom.js";
import * as viewer from "./viewer.js";

const { map } = viewer, STEP = 10, GRIP = 12;
const outline = L.rectangle([[0, 0], [0, 0]], { color: "#5ab0ff", weight: 2, fillOpacity: 0.08, interactive: false });
const labels = chooser("Label", () => {});
let box, finish, drag;

export const isActive = () => Boolean(finish);

function set([x1, y1, x2, y2]) {
  box = [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];
  outline.setBounds(viewer.bounds(box));
}

/** `done(box, label)` saves it. Without a `start`, it is a new box in the middle of the view. */
export async function begin(done, start) {
  if (!await viewer.ready) throw new Error("The photo can't be shown, so nothing can be drawn on it.");
  const { lng: x, lat: y } = map.getCenter(), half = 40 / 2 ** map.getZoom();
  finish = done;
  set(start ?? [x - half, y - half, x + half, y + half]);
  outline.addTo(map);
  map.dragging.disable();
  $("viewer").classList.replace("bare", "editing") || $("viewer").classList.add("editing");
  const choice = !start && [offer(labels, status.labels.map((name) => [name])), h("kbd", "L")];
  fill($("editing"), h("span.soft", "Drag, or use the arrows. Shift resizes."), choice, button(keep, { className: "main" }), button(cancel)).hidden = false;
}

export function end() {
  finish = drag = null;
  outline.remove();
  map.dragging.enable();
  $("viewer").classList.remove("editing");
  $("editing").hidden = true;
}

$("viewer").addEventListener("pointerdown", (event) => {
  if (!finish || event.target.closest(".leaflet-control")) return;
  $("viewer").setPointerCapture(event.pointerId);
  const { lng: x, lat: y } = map.mouseEventToLatLng(event), grip = GRIP / 2 ** map.getZoom(), from = box;
  const [side, end] = [[0, 2].find((i) => Math.abs(box[i] - x) < grip), [1, 3].find((i) => Math.abs(box[i] - y) < grip)];
  const isNear = x > box[0] - grip && x < box[2] + grip && y > box[1] - grip && y < box[3] + grip;
  if (!isNear) drag = (toX, toY) => set([x, y, toX, toY]);
  else if (side === undefined && end === undefined) drag = (toX, toY) => set(from.map((edge, i) => edge + (i % 2 ? toY - y : toX - x)));
  else drag = (toX, toY) => set(from.map((edge, i) => (i === side ? toX : i === end ? toY : edge)));
});
$("viewer").addEventListener("pointermove", (event) => {
  const { lng, lat } = map.mouseEventToLatLng(event);
  drag?.(lng, lat);
});
$("viewer").addEventListener("pointerup", () => { drag = null; });

const nudge = (...by) => () => set(box.map((edge, i) => edge + by[i] * STEP / 2 ** map.getZoom()));
const keep = { key: "Enter", title: "Save", act: async () => { await finish?.(box, labels.value); end(); } };
const cancel = { key: "Escape", title: "Cancel", act: end };
export const keys = [
  keep,
  cancel,
  { key: "l", title: "Next label", act: () => { labels.selectedIndex = (labels.selectedIndex + 1) % labels.length; } },
  ...Object.entries({ Left: [-1, 0], Right: [1, 0], Up: [0, -1], Down: [0, 1] }).flatMap(([way, [x, y]]) => [
    { key: `Arrow${way}`, repeats: true, act: nudge(x, y, x, y) },
    { key: `Shift+Arrow${way}`, repeats: true, act: nudge(0, 0, x, y) },
  ]),
  ...viewer.keys.filter((one) => "+-".includes(one.key)),
];
