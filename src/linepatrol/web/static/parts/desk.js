// The layout of the screens that have a list, a stage, a bar of decisions and a panel.
import { currentIndex, listActions } from "../store/queue.js";
import { state, update } from "../store/state.js";
import { h } from "../vendor/preact.js";
import { button } from "./controls.js";
import { el } from "./dom.js";
import { List } from "./list.js";
import { counted, number } from "./words.js";

/** @param {"list" | "panel"} part @param {boolean} isFolded */
export const fold = (part, isFolded) => update({ folded: { ...state.folded, [part]: isFolded } });

/** @returns {Record<"list" | "panel", Action>} */
export function foldActions() {
  const { list, panel } = state.folded;
  return {
    list: {
      key: ",",
      title: "List",
      about: "Show or fold the list",
      pressed: !list,
      act: () => fold("list", !list),
    },
    panel: {
      key: ".",
      title: "Details",
      about: "Show or fold the details",
      pressed: !panel,
      act: () => fold("panel", !panel),
    },
  };
}

/**
 * @param {object} parts
 * @param {import("./list.js").ListProps} parts.list
 * @param {Child} parts.tools Above the stage.
 * @param {Child} parts.stage
 * @param {Child} [parts.notes] Under the stage, so that they show even if the panel is folded.
 * @param {Child} parts.caption Says what the decisions go to, unless there is a selection.
 * @param {Child} parts.decisions
 * @param {Child} parts.panel
 */
export function desk({ list, tools, stage, notes, caption, decisions, panel }) {
  const [folds, moves] = [foldActions(), listActions(list.kind)];
  const [{ size }, { length }] = [state.selection, state.queue.ids];
  const position = currentIndex() >= 0 && `${number(currentIndex() + 1)} of ${number(length)}`;
  return el(
    "div.desk",
    { "data-list": !state.folded.list, "data-panel": !state.folded.panel },
    !state.folded.list && el("aside.list", { "aria-label": "List" }, h(List, list)),
    el(
      "div.tools",
      button(folds.list, "bare"),
      el("span.position", position),
      el("div.middle", {}, tools),
      button(folds.panel, "bare"),
    ),
    el("div.scene", {}, stage, el("div.notes", {}, notes)),
    el(
      "div.bar",
      { class: size > 0 && "bulk" },
      el(
        "p.caption",
        size > 0
          ? [
              el("b", `These buttons go to the ${counted(size, `selected ${list.kind}`)}.`),
              button({ ...moves.clear, title: "Clear the selection" }, "link bare"),
            ]
          : [caption],
      ),
      el(
        "div.buttons",
        button(moves.previous, "step bare", el("span", "‹")),
        el("div.decisions", {}, decisions),
        button(moves.next, "next"),
      ),
    ),
    !state.folded.panel && el("aside.panel", { "aria-label": "Details" }, panel),
  );
}
