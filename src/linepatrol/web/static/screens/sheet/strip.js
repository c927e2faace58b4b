// One straightened view of a string, with its discs and what is marked on them.
import { isRepeat } from "../../parts/controls.js";
import { el } from "../../parts/dom.js";
import { capital, hiddenAs } from "../../parts/words.js";
import { address } from "../../store/server.js";

/** The share of a strip's height that is shown. The rest is ground, and the discs would be smaller. */
const CROP = 0.82;
const PIXELS = 160;

/** @param {Strip} strip */
export function stripAddress({ photo, line, reach }) {
  const [x, y] = [0, 1].map((side) => line.map((point) => point[side].toFixed(1)));
  const query = { x, y, reach: Math.max(reach * CROP, 1).toFixed(1), height: PIXELS };
  return address(`photos/${photo}/strip`, query);
}

/** @param {Cell} cell @param {number} i @param {StringView} string */
export const cellName = ({ number }, i, { discs }) =>
  number ? `disc ${number}` : `${discs ? "disc" : "part"} ${i + 1} from the left`;

/** @param {{start: number, end: number}} part */
export const across = ({ start, end }) => ({
  left: `${100 * Math.min(start, end)}%`,
  width: `${100 * Math.abs(end - start)}%`,
});

/** @param {string} state */
const isHidden = (state) => !["shown", "waits for a look"].includes(state);

/** @param {StripMark} mark */
export const markWords = ({ finding, label, status }) =>
  finding ? `finding ${finding}: ${label}, ${status}` : `${label} alarm, overruled by other views`;

/** Tab stops once on a strip, and the arrows go along it. @param {KeyboardEvent} event */
function alongByArrows(event) {
  const { target, key } = event;
  if (!(target instanceof HTMLElement) || !["ArrowLeft", "ArrowRight"].includes(key)) return;
  const next = key === "ArrowLeft" ? target.previousElementSibling : target.nextElementSibling;
  event.preventDefault();
  if (next instanceof HTMLElement) next.focus();
}

/** @param {() => unknown} act @returns {(event: MouseEvent) => void} */
const once = (act) => (event) => {
  if (event.detail && event.currentTarget instanceof HTMLElement) event.currentTarget.blur();
  if (!isRepeat(event)) act();
};

/**
 * @param {Strip} strip @param {import("../../parts/dom.js").Attributes} picture
 * @param {Child[]} over
 */
export function stripFrame(strip, picture, ...over) {
  const style = { "--ratio": strip.ratio / CROP };
  return el("div.strip", { style }, el("img", { src: stripAddress(strip), ...picture }), ...over);
}

/**
 * @param {StringView} string @param {Strip} strip
 * @param {(cell: number) => unknown} onCell @param {(finding: number) => unknown} onMark
 */
export function stripMarks(string, strip, onCell, onMark) {
  /** @param {Cell} cell @param {number} i */
  function disc(cell, i) {
    const { here, state, start, end } = cell;
    const middle = (start + end) / 2;
    const marks = strip.marks.filter((mark) => mark.start <= middle && middle <= mark.end);
    const unseen = isHidden(state) ? "everywhere" : isHidden(here) && "here";
    const why =
      unseen &&
      (unseen === "here" ? `${hiddenAs(here)} here` : hiddenAs(state || strip.flaw || here));
    const name = capital(cellName(cell, i, string));
    const isThere = here !== "out-of-frame" && start !== end;
    return el("button.cell", {
      type: "button",
      style: across(cell),
      tabIndex: i ? -1 : 0,
      title: [name, why, ...marks.map(markWords)].filter(Boolean).join("; "),
      "aria-label": name,
      "aria-disabled": !isThere,
      "data-unseen": unseen || undefined,
      onClick: once(() => isThere && onCell(i)),
    });
  }
  /** One that stands for no defect lets a click through to its disc. @param {StripMark} mark */
  function bracket(mark) {
    const { finding, status } = mark;
    const look = { style: across(mark), "data-state": status };
    if (!finding || status === "rejected") return el("span.mark", look);
    const title = capital(markWords(mark));
    const onClick = once(() => onMark(finding));
    return el("button.mark", { ...look, type: "button", title, "aria-label": title, onClick });
  }
  return [
    el("div", { onKeyDown: alongByArrows }, strip.cells.map(disc)),
    el("div", strip.marks.map(bracket)),
  ];
}
