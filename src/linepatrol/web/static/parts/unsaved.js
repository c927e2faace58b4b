// The bar of what has not reached the survey: text, boxes and decisions.
import { discard, saveDraft, strandedDrafts } from "../store/drafts.js";
import { go } from "../store/place.js";
import { forgetFailed, submit } from "../store/sending.js";
import { state } from "../store/state.js";
import { wordsFor } from "./conflict.js";
import { button } from "./controls.js";
import { el } from "./dom.js";
import { capital } from "./words.js";

/** @param {[string, Draft]} stranded */
const ofDraft = ([key, draft]) => ({
  words: draft.title + ("field" in draft ? `: “${draft.value}”` : ""),
  error: draft.error,
  place: draft.place,
  save: () => saveDraft(key),
  drop: () => discard(key),
});

/** @param {Command} command */
function ofCommand(command) {
  const [kind, versions] = Object.entries(command.seen)[0] ?? ["", {}];
  const [id, ...more] = Object.keys(versions);
  const subject = kind === "finding" && !more.length ? `finding ${id}: ` : "";
  return {
    words: capital(subject + wordsFor(command)),
    error: "It did not reach the survey.",
    place: command.place,
    save() {
      forgetFailed(command);
      submit(command);
    },
    drop: () => forgetFailed(command),
  };
}

export function unsavedBar() {
  const [first, ...more] = [...strandedDrafts().map(ofDraft), ...state.failed.map(ofCommand)];
  if (!first) return null;
  // Any other box that is out of sight may be half drawn.
  const save = () => [first, ...more.filter(({ error }) => error)].map((one) => one.save());
  const others = more.length ? ` (and ${more.length} more)` : "";
  return el(
    "div.unsaved",
    { role: "group", "aria-label": "Not saved" },
    el("p", { title: first.error }, el("b", `Not saved${others}. `), first.words),
    button({ title: "Show", act: () => go(first.place) }, "small"),
    button({ title: "Save now", act: save }, "small"),
    button({ title: "Discard", act: first.drop }, "small"),
  );
}
