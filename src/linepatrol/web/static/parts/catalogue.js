// Choosing a defect from the catalogue: from a menu, or by a few letters of it.
import { state } from "../store/state.js";
import { useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";
import { button, chooser } from "./controls.js";
import { closeDialog, form, openDialog } from "./dialog.js";
import { el } from "./dom.js";
import { capital } from "./words.js";

const LISTED = 200;

const entries = () => state.overview?.entries ?? [];

/** Those that can be signed off, the strings' first. */
export function components() {
  const every = entries().map(({ component }) => component);
  return [...new Set([state.overview?.of_strings ?? "", ...every])].filter((it) => it !== "other");
}

/** @param {string} label */
export const titleOf = (label) => entries().find((it) => it.label === label)?.title ?? label;

/** @param {string} text */
const wordsOf = (text) =>
  text
    .normalize("NFD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);

/** Each typed word starts one of theirs. A whole code or title comes first. @param {string} typed */
function matching(typed) {
  const wanted = wordsOf(typed);
  /** @param {string} text */
  const has = (text) => wanted.every((part) => wordsOf(text).some((it) => it.startsWith(part)));
  /** @param {EntryView} entry */
  const rank = ({ code, title }) => {
    const isWhole = [code, title].some((it) => wordsOf(it).join("") === wanted.join(""));
    return wanted.length && isWhole ? 0 : has(title) ? 1 : 2;
  };
  return entries()
    .filter((it) => rank(it) < 2 || has(`${it.code} ${it.title} ${it.component} ${it.fault}`))
    .toSorted((a, b) => rank(a) - rank(b));
}

/** Enter takes the one that is marked, once something has been typed or an arrow pressed.
 * @param {{choose(label: string): unknown}} props
 */
export function EntryPicker({ choose }) {
  const [{ typed, at }, set] = useState({ typed: "", at: -1 });
  const matches = matching(typed).slice(0, LISTED);
  /** @param {KeyboardEvent} event */
  function onKeyDown(event) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    set({ typed, at: Math.min(Math.max(at + by, 0), matches.length - 1) });
  }
  /** @param {EntryView} entry @param {number} i */
  function row({ label, code, title, component, fault }, i) {
    const act = () => choose(label);
    const action = { title, act, pressed: i === at, disabled: state.commands.length > 0 };
    const about = [code, title.includes(fault) ? "" : `${component}: ${fault}`].filter(Boolean);
    /** @param {HTMLElement | null} item */
    const ref = (item) => i === at && item?.scrollIntoView({ block: "nearest" });
    const face = [el("span", capital(title)), el("small", about.join(", "))];
    return el("li", { key: label, ref }, button(action, "place", face));
  }
  return form(
    () => matches[at] && !state.commands.length && choose(matches[at].label),
    el("input.first", {
      "aria-label": "Find a defect",
      placeholder: "Type a few letters of its name, or its code",
      autocomplete: "off",
      value: typed,
      onKeyDown,
      onInput: ({ currentTarget: { value } }) => set({ typed: value, at: value.trim() ? 0 : -1 }),
    }),
    el(
      "ul.places.entries",
      matches.map(row),
      !matches.length && el("li.soft", "The catalogue has no such defect."),
    ),
  );
}

/** @param {string} title @param {(label: string) => unknown} chosen */
export function pickEntry(title, chosen) {
  /** @param {string} label */
  function choose(label) {
    closeDialog();
    chosen(label);
  }
  openDialog(title, () => h(EntryPicker, { choose }));
}

/**
 * A menu, by component.
 * @param {string} name @param {string} value @param {(label: string) => unknown} choose
 * @param {string} [unlisted] The words for a `value` that is no entry's.
 */
export function entryChooser(name, value, choose, unlisted = value) {
  /** @type {Map<string, [string, string][]>} */
  const groups = new Map();
  for (const { component, label, title } of entries()) {
    groups.set(component, [...(groups.get(component) ?? []), [label, title]]);
  }
  /** @type {[string, string][]} */
  const own = entries().some(({ label }) => label === value) ? [] : [[value, unlisted]];
  return chooser(name, value, own, choose, { class: "entries" }, groups);
}
