// Showing someone else's change before it can be overridden.
import { decideTheRest, giveWay, override } from "../store/saving.js";
import { state } from "../store/state.js";
import { h } from "../vendor/preact.js";
import { button, historyList } from "./controls.js";
import { Dialog } from "./dialog.js";
import { el } from "./dom.js";
import { closeUp } from "./pictures.js";
import { capital, counted, number } from "./words.js";

/** What may have changed, when no one has decided on it. @type {Record<string, string>} */
const UNSIGNED = {
  finding: "Its views, box or string have changed.",
  repair: "Its findings have changed.",
  photo: "Its findings or its tower have changed.",
  tower: "Its photos, its strings, the files near it or its count have changed.",
};

/** @param {Command} command */
export function wordsFor({ verb, body }) {
  /** @type {Record<string, string>} */
  const verbs = {
    join: "join them",
    split: "split it",
    adjust: "move its box",
    draw: `draw a box, as ${body.label}`,
    "tell-apart": "they are two defects",
    look: body.sound === false ? "take back the look" : "these strings are sound",
    "name-string": body.name ? `name the string “${body.name}”` : "the program's name",
    "count-discs": `${body.discs ?? "the program's count of"} discs`,
    move: "move to another tower",
    remove: body.removed ? "take out of the survey" : "put back",
    repair: body.day ? `repaired on ${body.day}` : "open",
    accept: "accept the suggested severity",
    check: body.checked ? "checked" : "not checked",
    judge: "change whether it can be judged",
    count: `${body.strings ?? "the list's"} strings`,
    "sign-off": body.signed ? "sign off" : "withdraw the sign-off",
    undo: `undo “${body.summary}”`,
  };
  const values = Object.entries(body).filter(([name, value]) => name !== "only_status" && value);
  const parts = values.map(([name, value]) => (name === "status" ? value : `${name} “${value}”`));
  return verbs[verb] ?? (parts.join(", ") || `no ${Object.keys(body).join(", ")}`);
}

/** @param {Change} change */
function theirs({ kind, id, title, now, history, version }) {
  const finding = kind === "finding" && version ? state.cache.finding.get(id) : undefined;
  return el(
    "li.change",
    finding && closeUp(finding.sightings[0]),
    el(
      "div.stack",
      el("p", el("b", capital(title)), ` is now ${now}.`),
      history.length ? historyList(history.slice(0, 3)) : el("small", UNSIGNED[kind]),
    ),
  );
}

/** @param {NonNullable<State["conflict"]>} conflict */
export function ConflictDialog({ commands, changes, versions }) {
  const stale = Object.values(versions).flatMap((seen) => Object.values(seen));
  const { verb, seen } = commands[commands.length - 1];
  const isUndo = verb === "undo";
  const rest = Object.values(seen).flatMap(Object.keys).length - stale.length;
  return h(
    Dialog,
    { title: "Not saved: this has changed since you saw it", onClose: giveWay },
    el("ul.changes", changes.map(theirs)),
    stale.length > changes.length && el("p", `And ${number(stale.length - changes.length)} more.`),
    el("p.note", el("b", "Yours: "), commands.map(wordsFor).join("; ")),
    el(
      "div.ends",
      // The strings may no longer be those that were looked along.
      verb !== "look" &&
        (isUndo || !stale.includes(0)) &&
        button(
          { title: isUndo ? "Undo it anyway" : "Override with mine", act: override },
          "danger",
        ),
      rest > 0 &&
        !["undo", "join", "tell-apart"].includes(verb) &&
        button({ title: `Only the ${counted(rest, "other")}`, act: decideTheRest }),
      button({ title: "Keep theirs", act: giveWay }, "main first"),
    ),
  );
}
