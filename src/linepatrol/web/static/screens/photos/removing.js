// Taking photos out of the survey, and putting them back.
import { button, findingBadge } from "../../parts/controls.js";
import { closeDialog, openDialog } from "../../parts/dialog.js";
import { el } from "../../parts/dom.js";
import { closeUp } from "../../parts/pictures.js";
import { counted, fileName, number, towerOf } from "../../parts/words.js";
import { targets } from "../../store/queue.js";
import { decide, whenSaved } from "../../store/saving.js";
import { post } from "../../store/server.js";
import { attempt, state } from "../../store/state.js";

/** Whether all that a decision would go to is out. @param {PhotoView | undefined} shown */
export function areOut(shown) {
  if (!state.selection.size) return Boolean(shown?.is_removed);
  const asListed = state.place.kind === "removed";
  return [...state.selection.keys()].every(
    (id) => state.cache.photo.get(id)?.is_removed ?? asListed,
  );
}

/** @param {PhotoView} shown */
export const putBack = (shown) =>
  decide({ verb: "remove", body: { removed: false }, ...targets("photo", shown) });

/** It asks first if confirmed findings would go too. @param {PhotoView} shown */
export function takeOut(shown) {
  const { size } = state.selection;
  const ids = size ? [...state.selection.keys()] : [shown.id];
  const title = `Take out ${size ? counted(size, "selected photo") : fileName(shown.name)}`;
  return attempt(async () => {
    const { place } = state;
    await whenSaved(); // a box that was just drawn is a confirmed finding
    const target = targets("photo", shown);
    /** @type {Loss} */
    const loss = await post("photos/loss", { photos: ids });
    const isSame = Object.keys(target.seen.photo ?? {}).length === ids.length;
    if (place !== state.place || !isSame || state.conflict) return;
    const remove = () =>
      decide({ verb: "remove", body: { removed: true }, ...target, onSaved: closeDialog });
    if (loss.confirmed) openDialog(title, () => warning(loss, remove));
    else remove();
  });
}

/** @param {FindingView} finding */
function lostRow(finding) {
  const { id, label, sightings, carried_from, repair } = finding;
  return el(
    "li.change",
    closeUp(sightings[0]),
    el(
      "div.stack",
      el("p", el("b", `Finding ${id}: ${label}`), ` at ${towerOf(finding)}`),
      el("p", findingBadge(finding), el("small", ` Work order ${repair.work_order}`)),
      carried_from && el("small", `What ${carried_from} saw of it stays.`),
    ),
  );
}

/** @param {Loss} loss @param {() => unknown} remove */
function warning({ confirmed, unreviewed, first }, remove) {
  const also = unreviewed ? `, and ${number(unreviewed)} still to review` : "";
  return [
    el(
      "p.note.warn",
      `This also takes out ${counted(confirmed, "confirmed finding")}${also}, which no other `,
      "photo shows. Reports and work orders will leave them out.",
    ),
    el("ul.changes", first.map(lostRow)),
    confirmed > first.length && el("p", `And ${number(confirmed - first.length)} more.`),
    el("p.soft", "No file is deleted. Put back brings back all that was decided."),
    el(
      "div.ends",
      button({ title: "Take out anyway", act: remove }, "danger"),
      button({ title: "Cancel", act: closeDialog }, "main first"),
    ),
  ];
}
