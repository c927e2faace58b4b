// What keys and buttons do. Actions run one after another, so quick typing can't reorder them.
import { h, say } from "./dom.js";

let line = Promise.resolve(), waiting = 0;

// Leaving a field saves it and redraws the page, which would take a button from under the pointer.
let pressed = Promise.resolve();
addEventListener("pointerdown", () => {
  pressed = new Promise((done) => {
    addEventListener("pointerup", () => setTimeout(done), { once: true, capture: true });
    setTimeout(done, 1500);
  });
}, true);

export function run(action) {
  document.body.ariaBusy = ++waiting > 0;
  line = line.then(() => pressed).then(action).catch((error) => say(error.message, true)).then(() => {
    document.body.ariaBusy = --waiting > 0;
  });
  return line;
}

/** A key is { key, title, act }. With `atOnce` it skips the line, as moving the focus must. */
export const press = (one) => (one.atOnce ? one.act() : run(one.act));

export const keyName = (key) => ({ Enter: "↵", Escape: "Esc" })[key] ?? key.toUpperCase();

export function button(one, more = {}, title = one.title) {
  const onclick = (event) => {
    event.currentTarget.blur();
    press(one);
  };
  return h("button", { onclick, type: "button", ...more }, title, one.key && [" ", h("kbd", keyName(one.key))]);
}

/** A select that gives the keys back once it has been used. */
export function chooser(ariaLabel, changed) {
  const onchange = (event) => {
    if (!event.target.dataset.byKeys) event.target.blur();
    run(changed);
  };
  const onkeydown = (event) => { event.target.dataset.byKeys = "yes"; };
  const onpointerdown = (event) => { delete event.target.dataset.byKeys; };
  return h("select", { ariaLabel, onchange, onkeydown, onpointerdown });
}
