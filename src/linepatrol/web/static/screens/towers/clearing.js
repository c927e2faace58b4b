// Saying why a tower is not cleared, with what could clear it.
import { button } from "../../parts/controls.js";
import { el } from "../../parts/dom.js";
import { capital } from "../../parts/words.js";
import { goToRow } from "../../store/queue.js";
import { state, update } from "../../store/state.js";
import { towerActions } from "./panel.js";

/** @param {TowerView} tower */
const isUncleared = ({ id, coverage }) => id > 0 && coverage !== "seen";

/** @param {TowerView} tower */
const why = ({ remarks, coverage }) => `${capital(remarks || coverage)}.`;

/**
 * About the tower that was last called sound, which is seldom still the one on show.
 * @param {TowerView | undefined} shown
 */
export function stillUncleared(shown) {
  const tower = state.cache.tower.get(state.lookedAlong ?? -1);
  // Until the decision's own tower has been read again, this would tell of how it was before.
  const isStale = state.commands.some(({ verb }) => verb === "look");
  if (!tower || !isUncleared(tower) || isStale || state.selection.size) return null;
  const { count, signOff } = towerActions(tower, undefined);
  const isBehind = tower !== shown;
  const words = `Tower ${tower.title} is still not cleared. `;
  return el(
    "div.note.warn.line.uncleared",
    { role: "group", "aria-label": "Still not cleared" },
    el("p.grow", { title: why(tower) }, el("b", words), why(tower)),
    isBehind && [
      button({ ...count, key: "", title: "Its count…" }, "small"),
      button({ ...signOff, key: "", title: "Sign it off…" }, "small"),
      button({ title: "Back to it", act: () => goToRow(tower.id) }, "small"),
    ],
    button({ title: "Dismiss", act: () => update({ lookedAlong: null }) }, "small quiet", "✕"),
  );
}
