// Elements, tersely. Text is always a text node, so nothing that a user wrote becomes markup.
import { h, isValidElement } from "../vendor/preact.js";

/**
 * @typedef {import("preact").VNode<any> | Child[] | string | number | boolean | null} Content
 * @typedef {Event & {currentTarget: HTMLInputElement}} FieldEvent
 * @typedef {{
 *   onClick?: (event: MouseEvent) => unknown,
 *   onInput?: (event: FieldEvent) => unknown,
 *   onChange?: (event: FieldEvent) => unknown,
 *   onKeyDown?: (event: KeyboardEvent) => unknown,
 *   onSubmit?: (event: Event) => unknown,
 *   class?: string | false | null,
 *   [attribute: string]: unknown,
 * }} Attributes
 */

/**
 * `el("p.soft", "text")`, or with attributes first: `el("a", { href }, "text")`.
 * @param {string} selector
 * @param {Attributes | Content} [first]
 * @param {Child[]} children
 */
export function el(selector, first, ...children) {
  const [tag, ...classes] = selector.split(".");
  const isChild = !first || typeof first !== "object" || Array.isArray(first);
  const hasAttributes = !isChild && !isValidElement(first);
  const attributes = hasAttributes ? /** @type {Attributes} */ (first) : {};
  const names = [...classes, attributes.class].filter(Boolean).join(" ");
  const all = hasAttributes || first === undefined ? children : [first, ...children];
  return h(tag, /** @type {object} */ ({ ...attributes, class: names || undefined }), ...all);
}

/** A style that puts an element at `box`. @param {number[]} box @param {string} unit */
export function placed([x1, y1, x2, y2], unit) {
  const [left, top, width, height] = [x1, y1, x2 - x1, y2 - y1].map((size) => size + unit);
  return { left, top, width, height };
}

/** @param {string} id */
export function focusField(id) {
  // A folded panel must be drawn first.
  queueMicrotask(() => document.getElementById(id)?.focus());
}
