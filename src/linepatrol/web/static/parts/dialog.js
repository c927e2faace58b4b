// The one dialog. While it is open, no key decides anything.
import { state, update } from "../store/state.js";
import { useLayoutEffect, useRef } from "../vendor/hooks.js";
import { button, faultNote } from "./controls.js";
import { el } from "./dom.js";

/** @param {string} title @param {() => Child} body @param {boolean} [isWide] */
export const openDialog = (title, body, isWide = false) =>
  update({ dialog: { title, body, isWide }, fault: null });

export const closeDialog = () => update({ dialog: null, fault: null });

/** @param {{title: string, isWide?: boolean, onClose(): void, children?: Child}} props */
export function Dialog({ title, isWide, onClose, children }) {
  const dialog = useRef(/** @type {HTMLDialogElement | null} */ (null));
  useLayoutEffect(() => {
    dialog.current?.showModal();
    /** @type {HTMLElement | null | undefined} */
    const first = dialog.current?.querySelector(".first");
    (first ?? dialog.current)?.focus();
  }, []);
  /** @param {Event} event */
  function onCancel(event) {
    event.preventDefault();
    onClose();
  }
  return el(
    "dialog",
    { ref: dialog, class: isWide && "wide", "aria-label": title, tabIndex: -1, onCancel },
    el("header", el("h2", title), button({ title: "Close", act: onClose }, "quiet", "✕")),
    el("div.stack", {}, children, faultNote(state.fault)),
  );
}

/** A form that Enter sends. @param {() => unknown} send @param {Child[]} content */
export function form(send, ...content) {
  /** @param {Event} event */
  function onSubmit(event) {
    event.preventDefault();
    if (!state.waiting) send();
  }
  return el("form.stack", { onSubmit, noValidate: true }, ...content);
}

/** @param {string} title @param {boolean} [disabled] */
const sendButton = (title, disabled = false) =>
  el("button.main", { type: "submit", disabled }, title);

/** @param {string} title @param {boolean} [disabled] */
export const sendOrCancel = (title, disabled) =>
  el("div.ends", button({ title: "Cancel", act: closeDialog }), sendButton(title, disabled));
