// The keyboard. A key does just what its button would.
import { currentScreen, screens } from "./current.js";
import { enter } from "./place.js";
import { undo } from "./saving.js";
import { state, update } from "./state.js";

const TEXT = "input:not([type=checkbox], [type=file]), textarea";
/** Typing has ended after this many milliseconds with no key, even if its field went earlier. */
const PAUSE = 500;
let typedAt = -Infinity;

/** @returns {Action} */
export function undoAction() {
  const last = state.done.at(-1);
  return {
    key: "u",
    also: "Control+z",
    title: "Undo",
    about: last ? `Undo “${last.summary}”` : "Undo this tab's last decision",
    disabled: !last && !state.commands.length,
    act: undo,
  };
}

/** @returns {Action[]} */
export function tabActions() {
  return Object.entries(screens)
    .filter(([, screen]) => screen.key !== undefined && state.overview)
    .map(([name, { key, title }]) => ({
      key,
      title,
      pressed: name === state.place.screen,
      act: () => enter(name),
    }));
}

/** @param {KeyboardEvent} event @param {Action[]} everywhere */
export function onKey(event, everywhere) {
  const { target, key, timeStamp } = event;
  if (!(target instanceof HTMLElement)) return;
  const isTyping = target.matches(TEXT) || timeStamp - typedAt < PAUSE;
  if (isTyping) typedAt = timeStamp;
  if (state.dialog || state.conflict || event.altKey || event.isComposing) return;
  if (event.defaultPrevented) return;
  if (target.matches(`${TEXT}, select`)) return inField(event, target);
  if (isTyping && key !== "Tab") {
    event.preventDefault();
    return update({ message: "That key did nothing, since you were typing." });
  }
  if (key === "Enter" && target.matches("button, summary, a")) return;
  const shifted = event.shiftKey && (key.length > 1 || key.toLowerCase() === "x") ? "Shift+" : "";
  const held = event.ctrlKey || event.metaKey ? "Control+" : "";
  const name = held + shifted + (key.length > 1 ? key : key.toLowerCase());
  const actions = [...currentScreen().actions(), ...everywhere];
  const action = actions.find(({ key, also }) => key === name || also === name);
  if (!action) return;
  event.preventDefault();
  if (!action.disabled && (action.repeats || !event.repeat)) action.act(true);
}

/**
 * Escape leaves a field, which saves it. Enter saves a line of text and stays in it.
 * @param {KeyboardEvent} event @param {HTMLElement} field
 */
function inField(event, field) {
  if (event.key !== "Escape" && (event.key !== "Enter" || field.matches("textarea"))) return;
  event.preventDefault();
  field.blur();
  if (event.key === "Enter" && field.matches("input")) field.focus();
}

/** @param {string} key */
export function keyName(key) {
  const names = {
    Escape: "Esc",
    Delete: "Del",
    ArrowLeft: "←",
    ArrowRight: "→",
    ArrowUp: "↑",
    ArrowDown: "↓",
  };
  return key
    .split(/\+(?=.)/)
    .map((part) => names[/** @type {keyof typeof names} */ (part)] ?? part)
    .map((part) => (part.length === 1 ? part.toUpperCase() : part))
    .join(" ");
}
