// Browsing this computer's folders. A browser's own chooser would not give their paths.
import { get } from "../store/server.js";
import { attempt, faultOf, state, update } from "../store/state.js";
import { useLayoutEffect, useRef, useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { badge, button, faultNote, isRepeat } from "./controls.js";
import { closeDialog, form, openDialog } from "./dialog.js";
import { el } from "./dom.js";
import { counted, number } from "./words.js";

/**
 * @typedef {object} Browsing
 * @property {"folder" | "survey" | "file"} wanted
 * @property {string} start
 * @property {(path: string) => unknown} choose
 * @property {string[]} [suffixes] Of the files to list.
 * @property {() => void} [cancel]
 */

/** @param {string} title @param {Browsing} browsing */
export function browse(title, browsing) {
  const choose = (/** @type {string} */ path) => {
    closeDialog();
    browsing.choose(path);
  };
  openDialog(title, () => h(FolderBrowser, { ...browsing, choose }));
}

/** @param {Browsing} props */
export function FolderBrowser({ wanted, start, choose, suffixes = [], cancel = closeDialog }) {
  const [listing, setListing] = useState(/** @type {Listing | null} */ (null));
  const [typed, setTyped] = useState(start);
  const [fault, setFault] = useState(/** @type {Fault | null} */ (null));
  const turns = useRef(0);

  /** @param {string} path @param {string} [fallback] */
  function show(path, fallback) {
    const turn = ++turns.current;
    return attempt(async () => {
      try {
        /** @type {Listing} */
        const next = await get("/folder", { path, suffix: suffixes });
        if (turn !== turns.current) return;
        setListing(next);
        setTyped(next.path);
        setFault(null);
        update({ program: { ...state.program, here: next.path } });
      } catch (error) {
        if (fallback === undefined) setFault(faultOf(error));
        else await show(fallback);
      }
    });
  }
  useLayoutEffect(() => void show(start || state.program.here, ""), []);

  /** @param {FolderEntry} entry */
  function row({ name, path, is_folder, is_survey }) {
    const isChoice = !is_folder || (is_survey && wanted === "survey");
    /** @param {MouseEvent} event */
    const onClick = (event) => isRepeat(event) || (isChoice ? choose(path) : show(path));
    return el(
      "li",
      { key: path },
      el(
        "button.place",
        { type: "button", class: is_folder ? "folder" : "file", onClick },
        el("span", name),
        is_survey && badge("survey"),
      ),
    );
  }

  const isTyping = typed !== listing?.path;
  const isFit = listing && !isTyping && (wanted === "folder" || listing.is_survey);
  const up = listing?.parent;
  return [
    form(
      () => show(typed),
      el(
        "div.line",
        button({
          title: "Up",
          about: "The folder above",
          disabled: !up,
          act: () => up && show(up),
        }),
        el("input.grow", {
          "aria-label": "Path",
          value: typed,
          spellcheck: false,
          onInput: (event) => setTyped(event.currentTarget.value),
        }),
        el("button", { type: "submit" }, "Go"),
      ),
    ),
    el(
      "div.line.wrap",
      listing?.shortcuts.map(({ name, path }) =>
        button({ title: name, about: path, act: () => show(path) }, "small"),
      ),
    ),
    el(
      "ul.places",
      fault && el("li", faultNote(fault)),
      listing?.entries.map(row),
      listing &&
        !listing.entries.length &&
        el("li.soft", `No folders${wanted === "file" ? " or files of this kind" : ""} in here.`),
      !!listing?.left_out && el("li.soft", `And ${number(listing.left_out)} more: type the path.`),
    ),
    el(
      "div.ends",
      el("span.soft.grow", !!listing?.photos && `${counted(listing.photos, "photo")} in here`),
      button({ title: "Cancel", act: cancel }),
      wanted !== "file" &&
        button(
          {
            title: wanted === "survey" ? "Open this survey" : "Choose this folder",
            disabled: !isFit,
            act: () => listing && choose(listing.path),
          },
          "main",
        ),
    ),
  ];
}
