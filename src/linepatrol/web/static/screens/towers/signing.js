// Signing towers off: their strings, and any other component that a person has looked over.
import { components } from "../../parts/catalogue.js";
import { button, remarkNote } from "../../parts/controls.js";
import { closeDialog, form, openDialog } from "../../parts/dialog.js";
import { el } from "../../parts/dom.js";
import { capital, counted } from "../../parts/words.js";
import { targets } from "../../store/queue.js";
import { decide } from "../../store/saving.js";
import { state } from "../../store/state.js";
import { useState } from "../../vendor/hooks.js";
import { h } from "../../vendor/preact.js";

const MOST_NAMED = 12;

/** @param {TowerView[]} towers */
function named(towers) {
  const titles = towers.slice(0, MOST_NAMED).map(({ title }) => title);
  return titles.join(", ") + (towers.length > MOST_NAMED ? ", …" : "");
}

/**
 * @param {object} props
 * @param {TowerView[]} props.towers Those that it would sign off, of so many `picked`.
 * @param {number} props.picked
 * @param {(components: string[]) => unknown} props.sign
 */
function SignOffForm({ towers, picked, sign }) {
  const [strings, ...others] = components();
  const isBare = towers.every(({ expected }) => expected === 0);
  const isDone = towers.every(({ signed_by }) => signed_by);
  const [ticked, setTicked] = useState(isBare || isDone ? [] : [strings]);
  const clears = (/** @type {TowerView} */ it) =>
    it.expected === 0 ? ticked.length > 0 : ticked.includes(strings);
  const toFly = towers.filter((it) => it.needs_flying && clears(it));
  /** @param {string} words @param {(tower: TowerView) => boolean} holds */
  const warning = (words, holds) =>
    towers.some(holds) && el("p.note.warn", `${words} ${named(towers.filter(holds))}.`);
  const unreviewed = towers.reduce((sum, it) => sum + it.unreviewed, 0);
  /** @param {string} name */
  function box(name) {
    const checked = ticked.includes(name);
    const onChange = () =>
      setTicked(checked ? ticked.filter((it) => it !== name) : [...ticked, name]);
    const words = capital(name) + (name === strings && !isBare ? ": every string" : "");
    const who = picked < 2 && towers[0].signed_for[name];
    const tick = el("input", { type: "checkbox", checked, onChange });
    return el(
      "label.line",
      { key: name },
      tick,
      el("span", words),
      who && el("small", `by ${who}`),
    );
  }
  const isStringsAlone = !isBare && ticked.length === 1 && ticked[0] === strings;
  return form(
    () => ticked.length && sign(ticked),
    el("p", "You vouch that the photos show these, and that you have looked them over."),
    el("div.pairs", [strings, ...others].map(box)),
    !picked && remarkNote(towers[0].lapse),
    warning("No photo can be judged at", (it) => !it.judged),
    warning("A visit may be of another tower at", (it) => it.doubtful > 0),
    toFly.length > 0 &&
      el(
        "p.note.warn",
        `This takes ${counted(toFly.length, "tower")} off the list to fly again: ${named(toFly)}.`,
      ),
    unreviewed > 0 && el("p.note", `${counted(unreviewed, "finding")} will still need review.`),
    picked > towers.length &&
      el(
        "p.note",
        `Left out, with no photo that can be judged: ${counted(picked - towers.length, "tower")}.`,
      ),
    el(
      "div.ends",
      button({ title: "Cancel", act: closeDialog }),
      el(
        "button.main.first",
        { type: "submit", disabled: !ticked.length },
        isStringsAlone ? "I saw every string" : "I looked these over",
      ),
    ),
  );
}

/** It first says what a sign-off vouches for and overrules. @param {TowerView} shown */
export function signOff(shown) {
  const [target, { size }] = [targets("tower", shown), state.selection];
  const picked = [...state.selection.keys()].flatMap((id) => state.cache.tower.get(id) ?? []);
  const towers = (size ? picked : [shown]).filter((it) => size < 2 || it.judged);
  /** @param {string[]} components */
  const sign = (components) =>
    decide({
      verb: "sign-off",
      body: { signed: true, components },
      ...target,
      onSaved: closeDialog,
    });
  openDialog(`Sign off ${size ? counted(size, "selected tower") : shown.title}`, () =>
    h(SignOffForm, { towers, picked: size, sign }),
  );
}
