// Buttons, fields and the other small things that every screen uses.
import { keyName } from "../store/keys.js";
import { el } from "./dom.js";
import { capital, when } from "./words.js";

const DOUBLE_TAP = 350;
let lastTap = { at: -Infinity, x: 0, y: 0 };

/**
 * Whether it is the second half of a double click, or of a double tap.
 * @param {MouseEvent} event
 */
export function isRepeat(event) {
  const { timeStamp: at, clientX: x, clientY: y } = event;
  const isNear = at - lastTap.at < DOUBLE_TAP && Math.hypot(x - lastTap.x, y - lastTap.y) < 20;
  lastTap = { at, x, y };
  const isTouch = event instanceof PointerEvent && event.pointerType === "touch";
  return event.detail > 1 || (isTouch && isNear);
}

/**
 * @param {Action} action
 * @param {string} [look] Its classes. "bare" leaves out the key.
 * @param {Child} [face] Shown instead of its title.
 */
export function button(action, look = "", face = undefined) {
  const key = action.key && keyName(action.key);
  /** @param {MouseEvent} event */
  function onClick(event) {
    // Else Enter, which has its own meaning, would press this again.
    if (event.detail && event.currentTarget instanceof HTMLElement) event.currentTarget.blur();
    if (!isRepeat(event) || action.repeats) action.act(false);
  }
  return el(
    "button",
    {
      type: "button",
      class: look,
      title: (action.about ?? action.title) + (key ? ` (${key})` : ""),
      disabled: action.disabled,
      "aria-pressed": action.pressed,
      "aria-label": action.title,
      onClick,
    },
    face ?? el("span", action.title),
    key && !look.includes("bare") && el("kbd", key),
  );
}

/** @param {string} label @param {Child} control @param {string} [hint] */
export function field(label, control, hint) {
  const wrapped = el("label.field", el("span", label), control);
  return hint ? el("div.hinted", wrapped, el("small", hint)) : wrapped;
}

/**
 * @param {string} label
 * @param {string} value
 * @param {(string | [value: string, title: string])[]} options
 * @param {(value: string) => unknown} choose
 * @param {import("./dom.js").Attributes} [more]
 * @param {Map<string, [value: string, title: string][]>} [groups] More options, under headings.
 */
export function chooser(label, value, options, choose, more = {}, groups = new Map()) {
  const pairs = options.map((option) => (Array.isArray(option) ? option : [option, option]));
  const option = (/** @type {string[]} */ [value, title]) =>
    el("option", { value, key: value }, title);
  /** @param {import("./dom.js").FieldEvent} event */
  function onChange({ currentTarget: select }) {
    const chosen = select.value;
    select.blur(); // or the next letter typed would choose again
    choose(chosen);
  }
  return el(
    "select",
    { "aria-label": label, value, onChange, ...more },
    pairs.map(option),
    [...groups].map(([label, own]) => el("optgroup", { label, key: label }, own.map(option))),
  );
}

/** A status or a state, in its colour. @param {string} code @param {string} [words] */
export const badge = (code, words = code) => el("span.badge", { "data-state": code }, words);

/** A severity that no person has accepted says so. @param {FindingView} finding */
export function findingBadge({ status, severity, suggested, repair }, isShort = false) {
  if (repair.day && status === "confirmed") return badge("repaired");
  const rating = suggested
    ? suggested + (isShort ? "?" : " suggested")
    : status !== "rejected" && severity;
  return badge(status, [status, rating].filter(Boolean).join(", "));
}

/** What must not be missed about a defect or a tower. @param {string | undefined} remarks */
export const remarkNote = (remarks) =>
  remarks ? el("p.note.warn.remarks", `${capital(remarks)}.`) : null;

/** The same, in a row of a list. @param {string} remarks */
export const remarkFlag = (remarks) => remarks && el("b.flag", { title: capital(remarks) }, "!");

/** @param {FindingView} finding */
export const seenAgainNote = ({ carried_from, repair }) =>
  carried_from
    ? el(
        "p.note.again",
        `Seen again: the defect of ${carried_from}, work order ${repair.work_order}.`,
      )
    : null;

/** @param {[string, Child][]} rows */
export function facts(rows) {
  const given = rows.filter(([, value]) => value);
  return el("dl.facts", ...given.flatMap(([name, value]) => [el("dt", name), el("dd", {}, value)]));
}

/** @param {HistoryEvent[]} events */
export function historyList(events) {
  return el(
    "ul.history",
    events.map(({ at, who, what }) => el("li", capital(what), el("small", `${who}, ${when(at)}`))),
  );
}

/** @param {string} title @param {Child[]} content */
export const section = (title, ...content) => el("section.stack", el("h3", title), ...content);

/** @param {string} title @param {Child[]} content */
export const empty = (title, ...content) => el("div.empty", el("h2", title), ...content);

/** @param {Fault | null | undefined} fault */
export const faultNote = (fault) => fault && el("p.note.bad", { role: "alert" }, fault.text);
