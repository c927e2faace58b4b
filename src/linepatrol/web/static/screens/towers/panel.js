// A tower's coverage and visits, and what can be decided about it.
import { badge, button, facts, field, section } from "../../parts/controls.js";
import { closeDialog, form, openDialog, sendOrCancel } from "../../parts/dialog.js";
import { el } from "../../parts/dom.js";
import { movePhotos } from "../../parts/towerpicker.js";
import { capital, counted, number, when } from "../../parts/words.js";
import { go } from "../../store/place.js";
import { targets } from "../../store/queue.js";
import { decide } from "../../store/saving.js";
import { state, update } from "../../store/state.js";
import { useState } from "../../vendor/hooks.js";
import { h } from "../../vendor/preact.js";
import { signOff } from "./signing.js";

const MOST_VISITS = 100;

/** @param {TowerView} tower */
export const stringsSeen = ({ strings, expected }) =>
  `${strings ?? 0} seen, ${expected === null ? "no count given" : `${expected} expected`}`;

/** Those in doubt first. @param {TowerContents | undefined} contents */
const visitsOf = (contents) =>
  (contents?.visits ?? []).toSorted((a, b) => Number(!a.doubt) - Number(!b.doubt));

/** @param {Visit} visit */
const sizeOf = (visit) => counted(Object.keys(visit.photos).length, "photo");

/** @param {Visit} visit */
const move = (visit) =>
  movePhotos(`Move this visit's ${sizeOf(visit)} to`, { seen: { photo: { ...visit.photos } } });

/** @param {Visit} visit @param {TowerView} tower */
const accept = (visit, tower) =>
  decide({ verb: "move", seen: { photo: { ...visit.photos } }, body: { tower: tower.id } });

/** @param {{start: string, target: ReturnType<typeof targets>}} props */
function CountForm({ start, target }) {
  const [typed, setTyped] = useState(start);
  function save() {
    if (!/^\d*$/.test(typed.trim())) return update({ fault: { text: "Give a whole number." } });
    const strings = typed.trim() ? Number(typed) : null;
    decide({ verb: "count", body: { strings }, ...target, onSaved: closeDialog });
  }
  return form(
    save,
    field(
      "Strings that it has",
      el("input.first", {
        value: typed,
        inputMode: "numeric",
        onInput: (event) => setTyped(event.currentTarget.value),
        onFocus: (/** @type {import("../../parts/dom.js").FieldEvent} */ event) =>
          event.currentTarget.select(),
      }),
      "A double string is two, and a pole may have 0. Leave it empty to go back to the tower list's count.",
    ),
    sendOrCancel("Save the count"),
  );
}

/** @param {TowerView | undefined} tower @param {TowerContents | undefined} contents */
export function towerActions(tower, contents) {
  const { size } = state.selection;
  const [visit] = visitsOf(contents);
  /**
   * @param {string} key @param {string} title
   * @param {(tower: TowerView, byKey: boolean) => unknown} act @param {Partial<Action>} [more]
   * @returns {Action}
   */
  const on = (key, title, act, more) => ({
    key,
    title,
    ...more,
    disabled: !tower || more?.disabled,
    act: (byKey) => tower && act(tower, byKey),
  });
  const withdraw = (/** @type {TowerView} */ shown) =>
    decide({ verb: "sign-off", body: { signed: false }, ...targets("tower", shown) });
  /** @param {TowerView} shown */
  function count(shown) {
    const props = { start: size ? "" : `${shown.expected ?? ""}`, target: targets("tower", shown) };
    const subject = size ? counted(size, "selected tower") : shown.title;
    openDialog(`The strings of ${subject}`, () => h(CountForm, props));
  }
  const isSigned = !size && Boolean(tower?.signed_by);
  return {
    signOff: on(isSigned ? "" : "s", "Sign off", signOff, {
      about: "Sign off: I saw every string in its photos, or looked over other components",
      disabled: !size && !(tower?.id && tower.photos),
    }),
    withdraw: on(isSigned ? "s" : "", "Withdraw", withdraw, {
      about: "Withdraw the sign-off",
      disabled: !size && !Object.keys(tower?.signed_for ?? {}).length && !tower?.lapse,
    }),
    count: on("n", "Count of strings…", count, { disabled: !size && !tower?.id }),
    findings: on("Enter", "Its findings", ({ id }) =>
      go({ screen: "findings", status: "any", tower: `${id}` }),
    ),
    photos: on("v", "Its photos", ({ id }) =>
      go({ screen: "photos", kind: "all", tower: `${id}` }),
    ),
    accept: on("c", "The doubtful visit is of this tower", (shown) => accept(visit, shown), {
      disabled: !visit?.doubt || !tower?.id,
    }),
    move: on("m", "Move a visit to another tower", () => move(visit), { disabled: !visit }),
  };
}

/** Without those that have a place of their own. @param {TowerView} tower */
function otherRemarks({ remarks, missing, waiting }) {
  const parts = remarks.replace(missing, "").replace(waiting, "").split("; ");
  return parts.filter(Boolean).join("; ");
}

/** @param {string} words A string's name, a colon, and what is missing of it. */
function unseenRow(words) {
  const end = words.lastIndexOf(": ") + 1;
  return el("li", el("b", capital(words.slice(0, end))), words.slice(end));
}

/** @param {TowerView} tower @param {TowerContents | undefined} contents */
export function towerPanel(tower, contents) {
  const actions = towerActions(tower, contents);
  const { latitude, longitude } = tower;
  const position = `${latitude?.toFixed(6)}, ${longitude?.toFixed(6)} (the ${tower.position_of}'s)`;
  const visits = visitsOf(contents);
  const carried = contents?.carried.filter(({ repair }) => !repair.day).length ?? 0;
  const remarks = otherRemarks(tower);
  /** @param {Visit} visit */
  const visitCard = (visit) =>
    el(
      "div.card.stack",
      el("p", [when(visit.taken), sizeOf(visit)].filter(Boolean).join(", ")),
      el("small.path", `from ${visit.first}`),
      visit.doubt && el("p.note.warn", `In doubt: ${visit.doubt}.`),
      el(
        "div.even",
        button({ title: "Move visit…", act: () => move(visit) }),
        visit.doubt &&
          tower.id > 0 &&
          button({ title: "It is this tower", act: () => accept(visit, tower) }),
      ),
    );
  return [
    el(
      "section.stack",
      el("h2.clip", { title: tower.title }, tower.title),
      el("div.pairs", button(actions.findings), button(actions.photos)),
      facts([
        ["State", tower.id > 0 && badge(tower.state)],
        ["Coverage", tower.id > 0 && tower.coverage + (tower.needs_flying ? ": fly again" : "")],
        ["Strings", tower.id > 0 && stringsSeen(tower)],
        ["Findings", `${tower.confirmed} confirmed, ${tower.unreviewed} to review`],
        ["Carried", carried > 0 && `${counted(carried, "open defect")}, not seen again`],
        [
          "Photos",
          `${number(tower.photos)}: ${tower.judged} good enough, ${tower.checked} searched`,
        ],
        ["Position", latitude !== null && position],
        ...Object.entries(tower.extra),
      ]),
      tower.waiting && el("p.note.warn", `${capital(tower.waiting)}.`),
      remarks && el("p.note", `${capital(remarks)}.`),
    ),
    tower.missing &&
      section("What no photo shows", el("ul.unseen", tower.missing.split("; ").map(unseenRow))),
    visits.length > 0 &&
      section(
        counted(visits.length, "visit"),
        visits.slice(0, MOST_VISITS).map(visitCard),
        visits.length > MOST_VISITS && el("small", "Move the others under Its photos."),
      ),
  ];
}
