// The towers in the list, by state, on a map that needs no tiles.
import { button, empty } from "../parts/controls.js";
import { el, placed } from "../parts/dom.js";
import { counted, number } from "../parts/words.js";
import { currentId } from "../store/current.js";
import { filter } from "../store/place.js";
import { goToRow } from "../store/queue.js";
import { state, update } from "../store/state.js";
import { useLayoutEffect } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { FEW, fitting, layLabels, limit, metresPerPixel, project, tiles } from "./geography.js";
import { cameraOr, Stage, toScreen, zoomActions } from "./stage.js";

/**
 * Gravest first. Those before "not verified", and any to fly again, are loud: larger, and never
 * under a label.
 */
export const STATES = [
  "needs a crew",
  "to review",
  "not photographed",
  "could not judge",
  "partly seen",
  "to watch",
  "not verified",
  "repaired",
  "no defect seen",
];
export const FLY_AGAIN = "fly again";

/** @param {TowerView} tower */
const gravity = (tower) => Math.max(0, STATES.indexOf(tower.state));
/** @param {TowerView} tower */
const hasPosition = (tower) => tower.latitude !== null;
const everyTower = () => [...state.cache.tower.values()];
const listed = () => state.queue.ids.flatMap((id) => state.cache.tower.get(id) ?? []);

function projector() {
  const near = everyTower().find(hasPosition)?.longitude ?? 0;
  /** @param {{latitude: number | null, longitude: number | null}} place */
  return ({ latitude, longitude }) => project(latitude ?? 0, longitude ?? 0, near);
}

function mapCamera() {
  const points = listed().filter(hasPosition).map(projector());
  return points.length ? cameraOr(fitting(`map ${state.queue.key}`, points)) : undefined;
}

export function mapActions() {
  const [camera, tower] = [mapCamera(), state.cache.tower.get(currentId() ?? -1)];
  const isMap = state.place.view === "map" && camera !== undefined;
  /** @satisfies {Record<string, Action>} */
  const actions = {
    ...zoomActions(isMap ? camera : undefined, limit),
    all: {
      key: "f",
      title: "Show all",
      about: "Show all towers in the list",
      disabled: !isMap,
      act: () => update({ camera: null }),
    },
    close: {
      key: "z",
      title: "Zoom to tower",
      disabled: !isMap || !tower || !hasPosition(tower),
      act: () => camera && tower && update({ camera: fitting(camera.key, [projector()(tower)]) }),
    },
  };
  return actions;
}

export function TowerMap() {
  const [camera, at, id] = [mapCamera(), projector(), currentId()];
  const current = state.cache.tower.get(id ?? -1);
  useLayoutEffect(() => {
    if (!camera || !current || !hasPosition(current) || !state.stage.width) return;
    const [x, y] = at(current);
    if (!isInSight(toScreen(camera, [x, y]), 0)) update({ camera: { ...camera, x, y } });
  }, [id]);
  if (!camera) return [nothingToDraw(), legend()];

  const hasLines =
    new Set(
      everyTower()
        .filter((it) => it.id)
        .map((it) => it.line),
    ).size > 1;
  const inSight = listed()
    .filter(hasPosition)
    .map((tower) => {
      const [x, y] = toScreen(camera, at(tower));
      const isLoud = gravity(tower) < STATES.indexOf("not verified") || tower.needs_flying;
      return { tower, x, y, isLoud, text: hasLines ? tower.title : tower.name };
    })
    .filter(({ x, y }) => isInSight([x, y], 20));
  const quiet = inSight.length > 300 ? 2 : inSight.length > FEW ? 3 : 6;
  const markers = inSight
    .map((it) => ({
      ...it,
      radius: gravity(it.tower) ? (it.isLoud ? quiet + 3 : quiet) : quiet + 5,
    }))
    .sort((a, b) => gravity(a.tower) - gravity(b.tower));
  const chosen = markers.filter(({ tower }) => tower.id === id);
  const others = markers.filter(({ tower }) => tower.id !== id);
  const labels = layLabels([
    ...chosen.map((it) => ({ ...it, isLoud: true, radius: it.radius + 4 })),
    ...others,
  ]);

  /** @param {import("./stage.js").Point} tap */
  function onTap([across, down]) {
    const away = (/** @type {typeof markers[0]} */ { x, y }) => Math.hypot(x - across, y - down);
    const nearest = markers.filter((it) => away(it) < 22).sort((a, b) => away(a) - away(b));
    const named = labels.find(
      ({ box: [x1, y1, x2, y2] }) => x1 <= across && across <= x2 && y1 <= down && down <= y2,
    );
    const hit = nearest.find((it) => away(it) <= it.radius) ?? named?.marker ?? nearest[0];
    if (hit) goToRow(hit.tower.id);
  }

  const ring = (/** @type {typeof markers[0]} */ { x, y, radius }, gap = 0) => ({
    cx: x,
    cy: y,
    r: radius + gap,
  });
  const pictures = state.program.tiles ? tiles(camera) : [];
  return [
    h(
      Stage,
      { camera, limit, onTap, attributes: { id: "map", role: "img", "aria-label": "Map" } },
      pictures.map(({ url, box }) =>
        el("img", {
          key: url,
          src: url,
          alt: "",
          draggable: false,
          style: placed(toScreen(camera, box), "px"),
        }),
      ),
      el(
        "svg",
        el("path.route", { d: routes(camera) }),
        el("path.leaders", { d: labels.map(leader).join("") }),
        el("path.cameras", { d: cameras(camera) }),
        markers
          .toReversed()
          .map((marker) =>
            el(
              "g.marker",
              { key: marker.tower.id, "data-state": marker.tower.state },
              el("title", `${marker.tower.title}: ${marker.tower.state}`),
              marker.tower.needs_flying && el("circle.refly", ring(marker, 3.5)),
              el("circle.dot", ring(marker)),
              state.selection.has(marker.tower.id) && el("circle.picked", ring(marker, 2)),
            ),
          ),
        chosen.map((marker) => el("circle.current", ring(marker, 7))),
      ),
      labels.map(({ marker: { tower, text, isLoud }, box }) =>
        el(
          "span.label",
          {
            key: tower.id,
            class: isLoud && "loud",
            "data-state": tower.state,
            style: placed(box, "px"),
          },
          text,
        ),
      ),
      scaleBar(camera),
    ),
    legend(),
  ];
}

/** From a marker to its label. @param {{marker: {x: number, y: number}, box: number[]}} label */
function leader({ marker: { x, y }, box: [x1, y1, x2, y2] }) {
  return `M${x} ${y}L${Math.min(Math.max(x, x1), x2)} ${Math.min(Math.max(y, y1), y2)}`;
}

/** @param {number[]} point @param {number} margin */
function isInSight([x, y], margin) {
  const { width, height } = state.stage;
  return x > -margin && y > -margin && x < width + margin && y < height + margin;
}

/** Each line, through all of its listed towers in their order. @param {Camera} camera */
function routes(camera) {
  const at = projector();
  const placedTowers = everyTower().filter((tower) => tower.position_of === "tower");
  const longest = 2000 / metresPerPixel(camera);
  const points = placedTowers.map((tower) => toScreen(camera, at(tower)));
  return points
    .map(([x, y], i) => {
      const [lastX, lastY] = points[i - 1] ?? [Infinity, Infinity];
      const isSpan = Math.hypot(x - lastX, y - lastY) < longest;
      const goesOn = isSpan && placedTowers[i - 1].line === placedTowers[i].line;
      return `${goesOn ? "L" : "M"}${x.toFixed(1)} ${y.toFixed(1)}`;
    })
    .join("");
}

/**
 * Where the current tower was photographed from, once that can be told apart.
 * @param {Camera} camera
 */
function cameras(camera) {
  const contents = state.towerContents;
  if (contents?.id !== currentId() || metresPerPixel(camera) > 1.5) return "";
  const at = projector();
  return contents.visits
    .flatMap((visit) => visit.cameras)
    .slice(0, 2000)
    .map(([latitude, longitude, yaw]) => {
      const [x, y] = toScreen(camera, at({ latitude, longitude }));
      const [turn, length] = [((yaw ?? 0) * Math.PI) / 180, yaw === null ? 0 : 12];
      const dot = `M${x - 2} ${y}a2 2 0 1 0 4 0a2 2 0 1 0 -4 0`;
      return `${dot}M${x} ${y}l${length * Math.sin(turn)} ${-length * Math.cos(turn)}`;
    })
    .join("");
}

/** @param {Camera} camera */
function scaleBar(camera) {
  const most = 120 * metresPerPixel(camera);
  const power = 10 ** Math.floor(Math.log10(most));
  const metres = power * ([5, 2].find((step) => step * power <= most) ?? 1);
  const words = metres < 1000 ? `${metres} m` : `${number(metres / 1000)} km`;
  return el("span.scale", { style: { width: `${metres / metresPerPixel(camera)}px` } }, words);
}

function nothingToDraw() {
  if (!state.queue.key) return el("div.stage");
  if (!state.queue.ids.length) return empty("No tower matches this filter");
  return empty(
    everyTower().some(hasPosition)
      ? "None of these towers has a position"
      : "No tower has a position",
    el("p.soft", "So there is no map. Positions come from a tower list, or from the photos' GPS."),
    el("p.soft", "Choose a tower in the list, and look at its strings."),
  );
}

/** Each entry is also a filter. */
function legend() {
  const { line } = state.place;
  const towers = everyTower().filter((tower) => tower.id && (!line || tower.line === line));
  /** @param {string} code @param {number} count */
  const entry = (code, count) => {
    const pressed = state.place.show === code;
    const act = () => filter({ show: pressed ? undefined : code });
    const face = el("span.badge", { "data-state": code }, `${code} `, el("b", number(count)));
    return count > 0 && button({ title: `Only: ${code}`, pressed, act }, "quiet small", face);
  };
  const unplaced = listed().filter((tower) => tower.id && !hasPosition(tower)).length;
  return el(
    "div.legend",
    STATES.map((code) => entry(code, towers.filter((tower) => tower.state === code).length)),
    entry(FLY_AGAIN, towers.filter((tower) => tower.needs_flying).length),
    el(
      "small",
      unplaced
        ? `${counted(unplaced, "tower")} with no position`
        : "North is up. Blue marks are cameras.",
    ),
  );
}
