// What is typed or drawn stays a draft until the server has it, or the user discards it.
import { submit } from "./sending.js";
import { keep, state, update } from "./state.js";

/** A box belongs to the row and the sighting that it was begun on. @param {Place} place */
const boxKey = ({ screen, id, spot }) => `box ${screen} ${id} ${spot ?? ""}`;

/** @param {string} key */
const isSaving = (key) => state.commands.some((command) => command.draft === key);

/**
 * The attributes of a field whose text is saved when it is left.
 * @param {"finding" | "detail"} kind @param {{id: number, version: number}} owner
 * @param {TextDraft["field"]} field @param {string} saved @param {string} title
 * @returns {import("../parts/dom.js").Attributes}
 */
export function draftField(kind, { id, version }, field, saved, title) {
  const key = `${field} ${id}`;
  const draft = state.drafts[key];
  return {
    key,
    value: draft && "value" in draft ? draft.value : saved,
    title: draft?.error,
    autocomplete: "off",
    "aria-invalid": Boolean(draft?.error),
    onInput({ currentTarget: { value } }) {
      // The version is that at the first keystroke, since later ones may not have been read.
      const seen = state.drafts[key]?.seen ?? { [kind]: { [id]: version } };
      state.drafts[key] = { title, seen, place: state.place, field, value };
      if (value === saved && !isSaving(key)) delete state.drafts[key];
      changed();
    },
    onBlur: () => state.drafts[key]?.error || saveDraft(key),
  };
}

/** The box that is being edited here, if any. */
export function boxInHand() {
  const draft = state.drafts[boxKey(state.place)];
  return draft && "box" in draft ? draft : undefined;
}

/** @param {Subject} subject @param {Box} box @param {FindingView} [finding] To adjust its box. */
export function beginBox({ photo, sighting }, box, finding) {
  const owner = finding ?? photo;
  state.drafts[boxKey(state.place)] = {
    title: finding ? `The box of finding ${finding.id}` : `The box drawn on ${photo.name}`,
    seen: { [finding ? "finding" : "photo"]: { [owner.id]: owner.version } },
    place: state.place,
    photo: photo.id,
    spot: finding && sighting ? sighting.spot : null,
    box,
    label: state.overview?.labels[0] ?? "",
    isTouched: false,
  };
  update({ hidesBoxes: false });
}

/** @param {Partial<BoxDraft>} changes */
export function changeBox(changes) {
  const draft = boxInHand();
  if (!draft || isSaving(boxKey(state.place))) return;
  const isTouched = draft.isTouched || "box" in changes;
  state.drafts[boxKey(state.place)] = { ...draft, ...changes, isTouched, error: undefined };
  update();
}

/** @param {Command["onSaved"]} [onSaved] */
export const saveBox = (onSaved) => saveDraft(boxKey(state.place), onSaved);
export const discardBox = () => discard(boxKey(state.place));

/** @param {string} key */
export function discard(key) {
  delete state.drafts[key];
  update({ fault: null });
  changed();
}

/** @param {string} key @param {Command["onSaved"]} [onSaved] */
export function saveDraft(key, onSaved) {
  const draft = state.drafts[key];
  if (!draft) return;
  const request = requestFor(draft);
  const isSame = (/** @type {Command} */ command) =>
    command.draft === key && JSON.stringify(command.body) === JSON.stringify(request.body);
  if (state.commands.some(isSame)) return;
  submit({
    ...request,
    seen: structuredClone(draft.seen),
    place: draft.place,
    draft: key,
    onSaved(decision) {
      if ("field" in draft) showSaved(draft);
      // More may have been typed meanwhile.
      if (state.drafts[key] === draft) delete state.drafts[key];
      return onSaved?.(decision);
    },
  });
}

/** Before a decision: the text that is being typed, and the box that is on show. */
export function saveDraftsInHand() {
  if (boxInHand()?.isTouched) saveBox();
  leaveDrafts();
}

/** Before going elsewhere. A box is kept for the user to save, since it may be half drawn. */
export function leaveDrafts() {
  for (const [key, draft] of Object.entries(state.drafts)) {
    if ("field" in draft && !draft.error) saveDraft(key);
    if ("box" in draft && !draft.isTouched && !isSaving(key)) delete state.drafts[key];
  }
}

/** Those that need the user: they failed, or are boxes that are out of sight. */
export function strandedDrafts() {
  return Object.entries(state.drafts).filter(
    ([key, draft]) => !isSaving(key) && (draft.error || ("box" in draft && draft !== boxInHand())),
  );
}

/** @param {Draft} draft @returns {Pick<Command, "verb" | "body">} */
function requestFor(draft) {
  if ("field" in draft) {
    return { verb: draft.seen.detail ? "detail" : "decide", body: { [draft.field]: draft.value } };
  }
  const { box, spot, label } = draft;
  return spot ? { verb: "adjust", body: { spot, box } } : { verb: "draw", body: { box, label } };
}

/** Until it is read again, so that the old text does not flash. @param {TextDraft} draft */
function showSaved({ seen, field, value }) {
  const id = Number(Object.keys(seen.detail ?? seen.finding ?? {})[0]);
  Object.assign(state.cache[seen.detail ? "detail" : "finding"].get(id) ?? {}, { [field]: value });
}

function changed() {
  update();
  keep();
}
