// The list beside the stage. Only the rows in sight are drawn and fetched.
import { need } from "../store/cache.js";
import { currentId } from "../store/current.js";
import { currentIndex, goToRow, listActions, selectUpTo, toggle } from "../store/queue.js";
import { isNarrow, state, update } from "../store/state.js";
import { useEffect, useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { button } from "./controls.js";
import { el } from "./dom.js";
import { counted, number } from "./words.js";

const ROW = 60;

/**
 * @typedef {object} ListProps
 * @property {Kind} kind
 * @property {Child} filters
 * @property {(id: number) => Child} row
 * @property {boolean} [isFixed] Nothing can be selected.
 */

/** @param {ListProps} props */
export function List(props) {
  const { kind, filters, isFixed } = props;
  const [{ size }, { length }, actions] = [state.selection, state.queue.ids, listActions(kind)];
  const count = size ? `${number(size)} selected` : counted(length, kind);
  return [
    el("div.filters", {}, filters),
    el(
      "div.selecting",
      el("span.count", { class: size > 0 && "chosen" }, state.queue.key && count),
      !isFixed && [actions.all, actions.range, actions.clear].map((it) => button(it, "small bare")),
    ),
    h(Rows, props),
  ];
}

/** @param {ListProps} props */
function Rows({ kind, row, isFixed }) {
  const scroller = useRef(/** @type {HTMLElement | null} */ (null));
  const [top, setTop] = useState(0);
  const { ids, key } = state.queue;
  const [index, current] = [currentIndex(), currentId()];
  const first = Math.max(0, Math.floor(top / ROW) - 2);
  const inSight = ids.slice(first, first + Math.ceil(innerHeight / ROW) + 3);

  useEffect(() => {
    if (kind !== "tower") need(kind, inSight).catch(() => {}); // the current row reports it
  });
  useLayoutEffect(() => {
    const list = scroller.current;
    if (!list || index < 0) return;
    const [above, below] = [index * ROW, (index + 1) * ROW - list.clientHeight];
    list.scrollTop = Math.min(Math.max(list.scrollTop, below), above);
  }, [index, key]);

  /** @param {number} id @param {number} i */
  function draw(id, i) {
    const isSelected = state.selection.has(id);
    const tick = el("input", {
      type: "checkbox",
      checked: isSelected,
      disabled: kind === "tower" && !id,
      "aria-label": `Select ${kind} ${id}`,
      onClick(event) {
        (event.shiftKey ? selectUpTo : toggle)(kind, id);
        if (event.detail) /** @type {HTMLElement} */ (event.currentTarget).blur();
      },
    });
    /** @param {MouseEvent} event */
    function onClick(event) {
      if (event.shiftKey && !isFixed) selectUpTo(kind, id);
      else if ((event.ctrlKey || event.metaKey) && !isFixed) toggle(kind, id);
      else if (isNarrow() && !state.selection.size)
        update({ folded: { ...state.folded, list: true } });
      goToRow(id);
    }
    return el(
      "li.row",
      {
        key: id,
        class: isSelected && "selected",
        style: { top: `${(first + i) * ROW}px` },
        "aria-current": id === current,
      },
      !isFixed && el("label.tick", tick),
      el("div.entry", { onClick }, row(id)),
    );
  }

  return el(
    "div.rows",
    { ref: scroller, onScroll: () => setTop(scroller.current?.scrollTop ?? 0) },
    el("ul", { style: { height: `${ids.length * ROW}px` } }, inSight.map(draw)),
  );
}
