// The keyboard. A key does just what its button would.
import { currentScreen, screens } from "./current.js";
import { enter } from "./place.js";
import { undo } from "./saving.js";
import { state } from "./state.js";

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
  const { target, key } = event;
  if (state.dialog || state.conflict || event.altKey || event.isComposing) return;
  if (event.defaultPrevented || !(target instanceof HTMLElement)) return;
  if (target.matches("input:not([type=checkbox], [type=file]), textarea, select")) {
    if (key !== "Escape" && (key !== "Enter" || event.shiftKey)) return;
    event.preventDefault();
    return target.blur();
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
