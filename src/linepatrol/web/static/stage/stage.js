// A surface that pans and zooms by mouse, wheel and touch. The photo and the map are both on it.
import { el } from "../parts/dom.js";
import { state, update } from "../store/state.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";

/**
 * @typedef {[x: number, y: number]} Point
 * @typedef {(camera: Camera) => Camera} Limit Keeps a camera within reason.
 */

const TAP = 6;

/** The user's own camera for the same subject, or else `home`. @param {Camera} home */
export const cameraOr = (home) => (state.camera?.key === home.key ? state.camera : home);

/** @param {Camera} camera @param {number[]} points As x, y, x, y and so on. */
export function toScreen({ x, y, scale }, points) {
  const { width, height } = state.stage;
  return points.map((at, i) =>
    i % 2 ? (at - y) * scale + height / 2 : (at - x) * scale + width / 2,
  );
}

/** @param {Camera} camera @param {Point} point @returns {Point} */
export function toWorld({ x, y, scale }, [across, down]) {
  const { width, height } = state.stage;
  return [x + (across - width / 2) / scale, y + (down - height / 2) / scale];
}

/** @param {Camera} camera @param {number} across @param {number} down In screen pixels. */
export function panned(camera, across, down) {
  return { ...camera, x: camera.x + across / camera.scale, y: camera.y + down / camera.scale };
}

/** @param {Camera} camera @param {number} factor @param {Limit} limit @param {Point} about */
function zoomed(camera, factor, limit, about) {
  const { scale } = limit({ ...camera, scale: camera.scale * factor });
  const [x, y] = toWorld(camera, about);
  const ratio = camera.scale / scale;
  return { ...camera, scale, x: x + (camera.x - x) * ratio, y: y + (camera.y - y) * ratio };
}

/**
 * @param {Camera | undefined} camera
 * @param {Limit} limit
 * @returns {Record<"out" | "in", Action>}
 */
export function zoomActions(camera, limit) {
  /** @param {number} factor */
  const by = (factor) => ({
    disabled: !camera,
    repeats: true,
    act: () => camera && update({ camera: limit({ ...camera, scale: camera.scale * factor }) }),
  });
  return {
    out: { key: "-", title: "Zoom out", ...by(0.5) },
    in: { key: "+", also: "=", title: "Zoom in", ...by(2) },
  };
}

/**
 * @param {object} props
 * @param {Camera} props.camera
 * @param {Limit} props.limit
 * @param {(from: Point) => (to: Point) => void} [props.grab] Takes over dragging with one pointer.
 * @param {(at: Point) => void} [props.onTap] In screen pixels.
 * @param {import("../parts/dom.js").Attributes} props.attributes
 * @param {Child} [props.children]
 */
export function Stage({ camera, limit, grab, onTap, attributes, children }) {
  const surface = useRef(/** @type {HTMLElement | null} */ (null));
  const pointers = useRef(/** @type {Map<number, Point>} */ (new Map())).current;
  const gesture = useRef({ moved: 0, drag: /** @type {((to: Point) => void) | null} */ (null) });

  useLayoutEffect(() => {
    const element = surface.current;
    if (!element) return;
    const measure = () => {
      const [width, height] = [element.clientWidth, element.clientHeight];
      if (width === state.stage.width && height === state.stage.height) return;
      if (width && height) update({ stage: { width, height } });
    };
    const observer = new ResizeObserver(measure);
    measure();
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  /** @param {MouseEvent} event @returns {Point} */
  function pointOf({ clientX, clientY }) {
    const { left = 0, top = 0 } = surface.current?.getBoundingClientRect() ?? {};
    return [clientX - left, clientY - top];
  }

  /** @param {PointerEvent} event */
  function onPointerDown(event) {
    if (event.button) return;
    surface.current?.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pointOf(event));
    const isAlone = pointers.size === 1;
    const drag = isAlone && grab ? grab(toWorld(camera, pointOf(event))) : null;
    gesture.current = { moved: isAlone ? 0 : TAP, drag };
  }

  /** @param {PointerEvent} event */
  function onPointerMove(event) {
    const [from, to, now] = [pointers.get(event.pointerId), pointOf(event), cameraOr(camera)];
    if (!from) return;
    pointers.set(event.pointerId, to);
    gesture.current.moved += Math.hypot(to[0] - from[0], to[1] - from[1]);
    if (gesture.current.moved < TAP / 2) return;
    if (gesture.current.drag) return gesture.current.drag(toWorld(now, to));
    let next = panned(now, (from[0] - to[0]) / pointers.size, (from[1] - to[1]) / pointers.size);
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    if (other) {
      const gap = (/** @type {Point} */ [x, y]) => Math.hypot(x - other[0], y - other[1]) || 1;
      const middle = /** @type {Point} */ ([(to[0] + other[0]) / 2, (to[1] + other[1]) / 2]);
      next = zoomed(next, gap(to) / gap(from), limit, middle);
    }
    update({ camera: limit(next) });
  }

  /** @param {PointerEvent} event */
  function onPointerUp(event) {
    const isTap = pointers.delete(event.pointerId) && gesture.current.moved < TAP;
    if (isTap && event.type === "pointerup") onTap?.(pointOf(event));
  }

  /** @param {WheelEvent} event */
  function onWheel(event) {
    event.preventDefault();
    const factor = 2 ** (-event.deltaY / (event.deltaMode ? 6 : 200));
    update({ camera: limit(zoomed(cameraOr(camera), factor, limit, pointOf(event))) });
  }

  const handlers = { onPointerDown, onPointerMove, onPointerUp, onWheel };
  return el(
    "div.stage",
    { ref: surface, ...handlers, onPointerCancel: onPointerUp, ...attributes },
    state.stage.width > 0 && children,
  );
}
