// Saying that the strings on show are sound.
import { counted } from "../../parts/words.js";
import { moveOnFrom } from "../../store/queue.js";
import { decide } from "../../store/saving.js";
import { state, update } from "../../store/state.js";
import { showingOf } from "./shown.js";

/** Those on which a look would still tell something. @param {TowerContents} contents */
const toLookAlong = ({ strings }) =>
  strings.filter(({ strips, looked_by }) => !strips[0].flaw && !looked_by);

/** @param {StringView} string */
function scrollTo({ key }) {
  document.getElementById(`string ${key}`)?.scrollIntoView({ block: "start" });
}

/** It goes on to the next tower once no listed string is left to show. @param {TowerContents} contents */
function vouch(contents) {
  const { id, version } = contents;
  if (state.commands.some(({ place }) => place.id === `${id}`)) {
    return update({ message: "Not decided: the last decision here was still being saved." });
  }
  const open = toLookAlong(contents);
  const having = (/** @type {string} */ how) => open.filter((it) => showingOf(it) === how);
  const [shown, failed, unshown] = ["shown", "failed", "not yet"].map(having);
  const next = unshown.find(({ is_listed }) => is_listed);
  function goOn() {
    if (next) return state.place.id === `${id}` && scrollTo(next);
    update({ lookedAlong: id });
    if (state.place.screen === "towers") moveOnFrom(id);
  }
  const left = [
    unshown.length > 0 && `${counted(unshown.length, "string")} not yet on show`,
    failed.length > 0 && `${counted(failed.length, "string")} whose photo can't be read`,
  ].filter(Boolean);
  const leftOut = left.length ? ` Left out: ${left.join(", and ")}.` : "";
  if (!shown.length) {
    update({ message: `Nothing was decided.${leftOut || " No string here waits for a look."}` });
    return goOn();
  }
  function onSaved() {
    update({ message: state.message + leftOut });
    goOn();
  }
  const body = { strings: shown.map(({ key }) => key) };
  decide({ verb: "look", seen: { tower: { [id]: version } }, body, onSaved });
}

/** @param {TowerContents | undefined} contents @returns {Action} */
export function soundAction(contents) {
  return {
    key: "y",
    title: "These are sound",
    about:
      "These are sound: I have looked along the strings on show, hatched discs too, and saw only what is marked",
    disabled:
      state.place.view !== "strings" || state.selection.size > 0 || !contents?.strings.length,
    act: () => contents && vouch(contents),
  };
}

/** @param {TowerContents} contents @param {StringView} string */
export function takeBackLook({ id, version }, { key }) {
  const body = { strings: [key], sound: false };
  decide({ verb: "look", seen: { tower: { [id]: version } }, body });
}
