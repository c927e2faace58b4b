// What is around every screen: the tabs, the status line, errors and dialogs.

import { currentScreen } from "../store/current.js";
import { keyName, tabActions, undoAction } from "../store/keys.js";
import { findingsIn, isInspecting } from "../store/overview.js";
import { enter, go } from "../store/place.js";
import { state, update } from "../store/state.js";
import { useErrorBoundary } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { ConflictDialog } from "./conflict.js";
import { button, empty } from "./controls.js";
import { closeDialog, Dialog, openDialog } from "./dialog.js";
import { el } from "./dom.js";
import { unsavedBar } from "./unsaved.js";
import { counted, number } from "./words.js";

/** @type {Action} */
const help = {
  key: "?",
  title: "Keys",
  about: "List this screen's keys",
  act: () => openDialog(`Keys: ${currentScreen().title}`, keyList, true),
};

export const commonActions = () => [undoAction(), ...tabActions(), help];

function keyList() {
  const actions = [...currentScreen().actions(), ...commonActions()];
  return el(
    "ul.keys",
    actions.map(
      ({ key, title, about }) => key && title && el("li", el("kbd", keyName(key)), about ?? title),
    ),
  );
}

export function Frame() {
  const { dialog, conflict, overview, place } = state;
  return [
    header(),
    overview?.notice && el("p.notice", overview.notice),
    el("main", h(Guarded, { key: `${place.survey} ${place.screen}` }), !dialog && toast()),
    overview && footer(),
    conflict && h(ConflictDialog, conflict),
    dialog && h(Dialog, { key: dialog.title, ...dialog, onClose: closeDialog }, dialog.body()),
  ];
}

/** A fault in one screen must not blank the page. */
function Guarded() {
  const [error, reset] = useErrorBoundary((error) => console.error(error));
  if (!error) return h(Screen, null);
  return empty(
    "This screen could not be drawn",
    el("p.soft", `Your saved decisions are safe. The fault was: ${error}`),
    button({ title: "Try again", act: reset }, "main"),
  );
}

function Screen() {
  const isLoading = state.place.survey ? !state.overview : !state.place.screen;
  return isLoading ? null : currentScreen().view();
}

function header() {
  const { overview } = state;
  const home = { title: "Surveys", about: "Open another survey, or make a new one" };
  /** @param {import("./dom.js").FieldEvent} event */
  function onInput({ currentTarget: { value } }) {
    update({ who: value });
    localStorage.setItem(`reviewer ${state.program.who}`, value);
  }
  return el(
    "header.top",
    button(
      { ...home, act: () => go({ survey: undefined, screen: "start" }) },
      "quiet home",
      el("span", el("b.brand", "linepatrol"), overview && el("span.soft", " ▸ Surveys")),
    ),
    el("b.survey", { title: overview?.folder }, overview?.name),
    el(
      "nav",
      { "aria-label": "Screens" },
      tabActions().map((tab) => button(tab, "tab")),
    ),
    el("div.standing", overview && [warning(overview), tally(overview)]),
    el(
      "label.who",
      el("span", "Reviewer"),
      el("input", {
        value: state.who,
        maxLength: 200,
        "aria-invalid": !state.who.trim(),
        onInput,
      }),
    ),
    button(help, "quiet help"),
  );
}

/** @param {Overview} overview */
function tally(overview) {
  const [done, total] = [overview.confirmed + overview.rejected, findingsIn(overview)];
  if (!total) return null;
  return el(
    "div.tally",
    el("span", `${number(done)} of ${number(total)} reviewed`),
    el("progress", { max: total, value: done, "aria-hidden": true }),
  );
}

/** What Inspect has to say, on every screen. @param {Overview} overview */
function warning({ job, not_inspected: unread, can_resume }) {
  const act = () => enter("inspect");
  if (state.copying) return button({ title: "Copying photos…", act }, "chip");
  if (job && isInspecting()) {
    const share = job.stage === "inspecting" && job.total ? ` ${job.done} of ${job.total}` : "…";
    return button({ title: `Inspecting${share}`, act }, "chip");
  }
  if (job?.state === "failed") return button({ title: "Inspection failed", act }, "chip bad");
  if (unread)
    return button({ title: `${counted(unread, "file")} not inspected`, act }, "chip warn");
  return can_resume && button({ title: "Draft: inspection unfinished", act }, "chip warn");
}

function toast() {
  const { fault } = state;
  if (!fault) return null;
  const dismiss = () => update({ fault: null });
  return el(
    "div.toast",
    { role: "alert" },
    el("p", fault.text),
    button({ title: "Dismiss", act: dismiss }, "quiet", "✕"),
  );
}

function footer() {
  const words = state.commands.length && !state.message ? "Saving…" : state.message;
  return el(
    "footer",
    unsavedBar(),
    el("p.said", { role: "status", title: words }, state.overview?.report_error || words),
    button(undoAction()),
  );
}
