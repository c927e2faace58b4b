// Choosing a tower: as a filter, or as the place to move photos to.
import { filter } from "../store/place.js";
import { decide } from "../store/saving.js";
import { get } from "../store/server.js";
import { attempt, state, update } from "../store/state.js";
import { useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { button } from "./controls.js";
import { closeDialog, form, openDialog } from "./dialog.js";
import { el } from "./dom.js";
import { number } from "./words.js";

const LISTED = 200;

export const readTowerTitles = async () => update({ towerTitles: await get("towers/titles") });

/** @param {string} title @param {Parameters<typeof TowerPicker>[0]} props */
function pick(title, props) {
  attempt(readTowerTitles);
  openDialog(title, () => h(TowerPicker, props));
}

/** @param {string} title @param {Pick<Command, "seen" | "usesSelection">} photos */
export function movePhotos(title, photos) {
  pick(title, {
    isMove: true,
    choose: (tower) => decide({ verb: "move", body: { tower }, onSaved: closeDialog, ...photos }),
  });
}

/** A list of thousands is too long for a menu, so it is a button. */
export function towerFilter() {
  const { tower } = state.place;
  const chosen = state.towerTitles.find(([id]) => `${id}` === tower)?.[1];
  const choose = (/** @type {number | string} */ id) => {
    closeDialog();
    filter({ tower: `${id}` });
  };
  const act = () => pick("Show only one tower", { isMove: false, choose });
  const face = el("span", tower === undefined ? "any tower" : (chosen ?? "one tower"));
  return button({ title: "Filter by tower", act }, "menu", face);
}

/** @param {{isMove: boolean, choose(tower: number | string): unknown}} props */
function TowerPicker({ isMove, choose }) {
  const [typed, setTyped] = useState("");
  const name = typed.trim();
  const lower = name.toLowerCase();
  const matches = state.towerTitles.filter(
    ([id, title]) => (id || !isMove) && title.toLowerCase().includes(lower),
  );
  const exact = matches.filter(([, title]) => ` / ${title.toLowerCase()}`.endsWith(` / ${lower}`));
  const best = exact.length === 1 || matches.length !== 1 ? exact : matches;
  /** @param {string} title @param {number | string} tower */
  const row = (title, tower) =>
    el("li", { key: tower }, button({ title, act: () => choose(tower) }, "place"));
  const canMake = isMove && name && !exact.length && !state.overview?.has_tower_list;
  return form(
    () => best.length === 1 && choose(best[0][0]),
    el("input.first", {
      "aria-label": "Find a tower",
      placeholder: "Type a part of its name",
      value: typed,
      onInput: (event) => setTyped(event.currentTarget.value),
    }),
    el(
      "ul.places",
      !isMove && !name && row("any tower", ""),
      matches.slice(0, LISTED).map(([id, title]) => row(title, id)),
      matches.length > LISTED && el("li.soft", `And ${number(matches.length - LISTED)} more.`),
      canMake && row(`Make a new tower, “${name}”`, name),
      !matches.length && name && el("li.soft", "The survey has no tower of that name."),
    ),
  );
}
