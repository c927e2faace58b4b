// Marking a work order as repaired, and opening it again.
import { decide } from "../store/saving.js";
import { update } from "../store/state.js";
import { useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { button, field } from "./controls.js";
import { closeDialog, form, openDialog, sendOrCancel } from "./dialog.js";
import { el } from "./dom.js";
import { onDay, today } from "./words.js";

/** @typedef {{id: number, repair: RepairView}} Defect */

/** @param {Defect} defect @param {string | null} day @param {string} note */
function mark({ id, repair }, day, note) {
  decide({
    verb: "repair",
    seen: { repair: { [id]: repair.version } },
    body: { day, note },
    onSaved: closeDialog,
  });
}

/** @param {Defect} defect */
function RepairForm(defect) {
  const [day, setDay] = useState(today());
  const [note, setNote] = useState("");
  return form(
    () => (day ? mark(defect, day, note) : update({ fault: { text: "Give the day." } })),
    el("p.soft", "This goes for every defect of the order that was photographed by that day."),
    field(
      "Repaired on",
      el("input", {
        type: "date",
        value: day,
        onInput: (event) => setDay(event.currentTarget.value),
      }),
    ),
    field(
      "What was done (optional)",
      el("input.first", { value: note, onInput: (event) => setNote(event.currentTarget.value) }),
    ),
    sendOrCancel("Mark as repaired"),
  );
}

/** @param {Defect} defect @param {boolean} isConfirmed */
export function repairRow(defect, isConfirmed) {
  const { work_order: order, day, due, note } = defect.repair;
  const open = !due ? "open" : due < today() ? `overdue (${onDay(due)})` : `due ${onDay(due)}`;
  const standing = day ? `repaired on ${onDay(day)}` : open;
  const ask = () => openDialog(`Work order ${order} is repaired`, () => h(RepairForm, defect));
  const action = day
    ? { title: "Reopen", act: () => mark(defect, null, "") }
    : { title: "Mark repaired…", disabled: !isConfirmed, act: ask };
  const words = isConfirmed || day ? `Work order ${order}: ${standing}` : "No work order yet";
  return el(
    "div.line.repair",
    el("small.grow", { title: note || words }, words),
    button(action, "small"),
  );
}
