// Drawing a defect on a disc, and correcting a string's name or its count of discs.
import { EntryPicker } from "../../parts/catalogue.js";
import { button, field } from "../../parts/controls.js";
import { closeDialog, form, openDialog, sendOrCancel } from "../../parts/dialog.js";
import { el } from "../../parts/dom.js";
import { askAbout } from "../../parts/earlier.js";
import { aroundDisc } from "../../parts/pictures.js";
import { capital } from "../../parts/words.js";
import { isOccupied } from "../../store/queue.js";
import { decide } from "../../store/saving.js";
import { get } from "../../store/server.js";
import { attempt, state, update } from "../../store/state.js";
import { useState } from "../../vendor/hooks.js";
import { h } from "../../vendor/preact.js";
import { across, cellName, stripFrame } from "./strip.js";

/** @param {StringView} string */
export const nameOf = ({ name }) => name || "a string with no place";

/** A drawn finding is confirmed at once, so this can only be asked afterwards. @param {number} id */
async function askIfEarlier(id) {
  const { place } = state;
  /** @type {[FindingView[], FindingContext]} */
  const [[finding], { may_be }] = await Promise.all([
    get("findings", { id }),
    get(`findings/${id}/context`),
  ]);
  if (finding && may_be.length && place === state.place && !isOccupied()) askAbout(finding, may_be);
}

/**
 * Nothing is saved until a label is chosen.
 * @param {TowerContents} contents @param {StringView} string @param {Strip} strip @param {number} i
 */
export function drawOnDisc({ visits }, string, strip, i) {
  const { photo, cells, name } = strip;
  const { box } = cells[i];
  const version = visits.find(({ photos }) => photo in photos)?.photos[photo] ?? 0;
  /** @param {Decision} decision */
  function onSaved({ findings: [made] }) {
    closeDialog();
    if (state.overview?.has_earlier) attempt(() => askIfEarlier(made));
  }
  /** @param {string} label */
  const choose = (label) =>
    decide({ verb: "draw", seen: { photo: { [photo]: version } }, body: { box, label }, onSaved });
  openDialog(`A defect on ${cellName(cells[i], i, string)}`, () => [
    stripFrame(strip, { alt: "The string" }, el("span.mark.chosen", { style: across(cells[i]) })),
    el(
      "figure.disc",
      el("img.close-up", { src: aroundDisc(photo, box, 800), alt: "The disc, close up" }),
      el("figcaption", `${capital(nameOf(string))}, in ${name}`),
    ),
    el("p", "What is wrong with it? It becomes a confirmed finding."),
    h(EntryPicker, { choose }),
    el("div.ends", button({ title: "Cancel", act: closeDialog })),
  ]);
}

/**
 * @param {object} props
 * @param {Strip} props.strip
 * @param {string} props.label
 * @param {string} props.hint
 * @param {string} props.start
 * @param {string} props.inputMode
 * @param {(typed: string) => unknown} props.save
 */
function Correction({ strip, label, hint, start, inputMode, save }) {
  const [typed, setTyped] = useState(start);
  const input = el("input.first", {
    value: typed,
    inputMode,
    autocomplete: "off",
    onInput: (event) => setTyped(event.currentTarget.value),
    onFocus: (/** @type {import("../../parts/dom.js").FieldEvent} */ event) =>
      event.currentTarget.select(),
  });
  return form(
    () => (typed === start ? closeDialog() : save(typed.trim())),
    stripFrame(strip, { alt: "The string" }),
    field(label, input, hint),
    sendOrCancel("Save"),
  );
}

/** @param {TowerContents} contents @param {string} verb @param {Command["body"]} body */
const correct = ({ id, version }, verb, body) =>
  decide({ verb, seen: { tower: { [id]: version } }, body, onSaved: closeDialog });

/** @param {TowerContents} contents @param {StringView} string */
export function rename(contents, { key, name, strips }) {
  const props = {
    strip: strips[0],
    label: "Name",
    hint: "Later surveys keep it. Leave it empty to go back to the program's name.",
    start: name,
    inputMode: "text",
    save: (/** @type {string} */ name) => correct(contents, "name-string", { string: key, name }),
  };
  openDialog("The name of this string", () => h(Correction, props), true);
}

/** @param {TowerContents} contents @param {StringView} string */
export function countDiscs(contents, string) {
  /** @param {string} typed */
  function save(typed) {
    if (!/^\d*$/.test(typed)) return update({ fault: { text: "Give a whole number." } });
    correct(contents, "count-discs", { string: string.key, discs: typed ? Number(typed) : null });
  }
  const props = {
    strip: string.strips[0],
    label: "Discs that it has",
    hint: "Count those that have lost their shell too. Leave it empty to go back to the program's count.",
    start: `${string.discs ?? ""}`,
    inputMode: "numeric",
    save,
  };
  openDialog(`The discs of ${nameOf(string)}`, () => h(Correction, props), true);
}
