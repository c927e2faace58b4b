// What can be done to the finding on show, or to the selected ones.
import { pickEntry } from "../../parts/catalogue.js";
import { fold } from "../../parts/desk.js";
import { focusField } from "../../parts/dom.js";
import { decideOrAsk } from "../../parts/earlier.js";
import { beginDrawing } from "../../stage/editor.js";
import { cameraOn, sight } from "../../stage/viewer.js";
import { currentId } from "../../store/current.js";
import { beginBox, boxInHand, changeBox } from "../../store/drafts.js";
import { go, shift } from "../../store/place.js";
import { goToRow, isSelectionJustUsed, moveOnFrom, targets } from "../../store/queue.js";
import { decide } from "../../store/saving.js";
import { state, update } from "../../store/state.js";
import { showHeatMap } from "./heatmap.js";

export const currentFinding = () =>
  state.queue.key ? state.cache.finding.get(currentId() ?? -1) : undefined;

/** @param {FindingView} finding @returns {Required<Subject>} */
export function subjectOf({ sightings }) {
  const sighting = sightings.find(({ spot }) => `${spot}` === state.place.spot) ?? sightings[0];
  return { photo: sighting.photo, sighting };
}

/** The status that the list is filtered by, or "" for any. */
export const statusFilter = () => (state.place.status === "any" ? "" : (state.place.status ?? ""));

/** What the list is filtered by. */
export function query() {
  const { label, severity, tower, score } = state.place;
  const [least, most] = score?.split("-") ?? [];
  return {
    status: statusFilter(),
    label,
    severity,
    tower,
    least,
    most,
    new: state.place.age && "true",
  };
}

/** That of the findings that were picked, else that of the filter, else unreviewed. */
function bulkStatus() {
  const picked = new Set([...state.selection.values()].map(({ status }) => status));
  return (picked.size === 1 && [...picked][0]) || statusFilter() || "unreviewed";
}

/**
 * A key goes on to the next finding. A click stays, so that a severity or a note can follow it.
 * @param {FindingView} finding @param {Command["body"]} values @param {boolean} movesOn
 * @param {string} [verb]
 */
export function decideOn(finding, values, movesOn, verb = "decide") {
  if (movesOn && !state.selection.size && sight(subjectOf(finding)) === "loading") {
    return update({ message: "Not decided: its photo was not on show yet." });
  }
  const target = targets("finding", finding);
  const isBulk = state.selection.size > 1 && ["confirmed", "rejected"].includes(`${values.status}`);
  const body = isBulk ? { ...values, only_status: bulkStatus() } : values;
  const onSaved = () => movesOn && !target.usesSelection && moveOnFrom(finding.id);
  decideOrAsk(finding, { verb, body, ...target, onSaved });
}

/** A box that is being drawn comes first. @param {FindingView} finding @param {string} label */
export function relabel(finding, label) {
  if (boxInHand()?.spot === null) changeBox({ label });
  else decideOn(finding, { label }, false);
}

/** @param {FindingView} finding @param {Subject} _ @param {boolean} byKey */
function accept(finding, _, byKey) {
  const ids = state.selection.size ? [...state.selection.keys()] : [finding.id];
  const shown = ids.flatMap((id) => state.cache.finding.get(id) ?? []);
  const suggested = Object.fromEntries(shown.map(({ id, suggested }) => [id, suggested]));
  decideOn(finding, { suggested }, byKey, "accept");
}

/**
 * A drawing, a join and a split each lead to the finding that they made.
 * @param {Decision} decision
 */
export function showResult({ findings: [made] }, from = currentId()) {
  return made && state.place.screen === "findings" && from === currentId() && goToRow(made);
}

/** @param {FindingView | undefined} finding */
export function findingActions(finding) {
  const { size } = state.selection;
  const subject = finding && subjectOf(finding);
  const canDraw = sight(subject) === "ready" && !boxInHand();
  // A box that is being drawn is a finding of its own, which has no number to decide on yet.
  const isOnHold = isSelectionJustUsed() || boxInHand()?.spot === null;
  const from = currentId();
  const onSaved = (/** @type {Decision} */ decision) => showResult(decision, from);
  /**
   * @param {string} key @param {string} title
   * @param {(finding: FindingView, subject: Required<Subject>, byKey: boolean) => unknown} act
   * @param {Partial<Action>} [more]
   * @returns {Action}
   */
  const on = (key, title, act, more) => ({
    key,
    title,
    ...more,
    disabled: !finding || more?.disabled,
    act: (byKey) => finding && subject && act(finding, subject, byKey),
  });
  /**
   * @param {string} key
   * @param {string} title
   * @param {Record<string, string>} values
   * @param {string} about
   */
  const verdict = (key, title, values, about) =>
    on(key, title, (shown, _, byKey) => decideOn(shown, values, byKey), {
      about,
      disabled: isOnHold,
      pressed:
        !size &&
        finding?.status === values.status &&
        (values.severity ?? finding.severity) === finding.severity,
    });
  /** @param {string} key @param {string} title @param {TextField} name */
  const write = (key, title, name) =>
    on(key, title, () => {
      fold("panel", false);
      focusField(name);
    });
  /** @param {string} key @param {string} title @param {number} by */
  const turn = (key, title, by) =>
    on(key, title, ({ sightings }, { sighting }) =>
      shift({
        spot: `${sightings.at((sightings.indexOf(sighting) + by) % sightings.length)?.spot}`,
      }),
    );
  const severities = (state.overview?.severities ?? []).map(([severity, action], i) =>
    verdict(
      `${i + 1}`,
      severity,
      { status: "confirmed", severity },
      `Confirm as ${severity}. ${action}`,
    ),
  );
  const named = {
    confirm: verdict(
      "c",
      "Confirm",
      { status: "confirmed" },
      "Confirm: it is a defect, in all of its photos",
    ),
    reject: verdict("r", "Reject", { status: "rejected" }, "Reject: these views show no defect"),
    accept: on("y", "Accept suggested", accept, {
      about: "Confirm with the severity that the rules suggest",
      disabled: isOnHold || (!size && !finding?.suggested),
    }),
    reset: on(
      "0",
      "Unreview",
      (shown) => decideOn(shown, { status: "unreviewed", severity: "" }, false),
      {
        about: "Back to unreviewed and unrated",
        disabled: isOnHold,
      },
    ),
    label: on(
      "l",
      "Find…",
      (shown) => pickEntry("Which defect is it?", (label) => relabel(shown, label)),
      { about: "Find another label in the catalogue" },
    ),
    note: write("n", "Write a note", "note"),
    name: write("w", "Name the string: circuit, phase, position, disc", "circuit"),
    adjust: on("b", "Adjust box", (shown, seen) => beginBox(seen, seen.sighting.box, shown), {
      disabled: !canDraw,
    }),
    draw: on("d", "Draw missed", (_, seen) => beginDrawing(seen, cameraOn(seen)), {
      about: "Draw a defect that was missed",
      disabled: !canDraw,
    }),
    heat: on("e", "Heat map", (shown, { sighting }) => showHeatMap(shown, sighting), {
      about: "Heat map: what made the program report this",
    }),
    photo: on(
      "v",
      "Open photo",
      (_, { photo }) => go({ screen: "photos", kind: "all", id: `${photo.id}` }),
      {
        about: "Open this photo in Photos",
      },
    ),
    nextView: turn("]", "Next view", 1),
    previousView: turn("[", "Previous view", -1),
    split: on(
      "s",
      "Split off",
      ({ id, version }, { sighting: { spot } }) =>
        decide({ verb: "split", seen: { finding: { [id]: version } }, body: { spot }, onSaved }),
      { about: "Split off: the view on show is another defect. Each part keeps its decisions" },
    ),
    join: on(
      "g",
      "Join selected",
      (shown) => decide({ verb: "join", body: {}, ...targets("finding", shown), onSaved }),
      { about: "Join the findings that are ticked in the list, as one defect", disabled: size < 2 },
    ),
  };
  return { named, severities };
}
