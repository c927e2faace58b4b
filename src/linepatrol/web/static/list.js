// A list of any length. Only the entries in sight are fetched and drawn.
import { run } from "./actions.js";
import { fill, h } from "./dom.js";

const ROW = 64, AHEAD = 4;

export class List {
  ids = [];
  index = 0;
  known = new Map();
  selected = new Set();
  /** Each entry as it was when it was picked by hand. */
  picked = new Map();

  /** `fetch(ids)` gives entries, `draw(entry)` a row's content; `show(entry)` gets the current one. */
  constructor(name, { fetch, draw, show }) {
    Object.assign(this, { fetch, draw, show });
    const onclick = ({ clientY, ctrlKey, metaKey, shiftKey }) => {
      const index = Math.floor((clientY - this.rows.getBoundingClientRect().top) / ROW);
      run(() => (ctrlKey || metaKey || shiftKey ? this.toggle(this.ids[index]) : this.go(index)));
    };
    this.rows = h("div", { onclick });
    this.element = h("div.list", { role: "list", ariaLabel: name, onscroll: () => this.paint() }, this.rows);
  }

  get current() { return this.known.get(this.ids[this.index]); }
  get upcoming() { return this.ids.slice(this.index + 1, this.index + 3).map((id) => this.known.get(id)).filter(Boolean); }

  keys = [
    { key: "j", also: "ArrowDown", title: "Next", repeats: true, act: () => this.go(this.index + 1) },
    { key: "k", also: "ArrowUp", title: "Previous", repeats: true, act: () => this.go(this.index - 1) },
  ];

  /** Stay on the entry `id` if it is still there. */
  async fill(ids, id) {
    const all = new Set(ids);
    Object.assign(this, { ids, known: new Map(), selected: new Set([...this.selected].filter((one) => all.has(one))) });
    await this.go(ids.indexOf(id));
  }

  /** Go to an entry, even one that the filter left out. */
  async reach(id) {
    if (!this.ids.includes(id)) this.ids.splice(this.index, 0, id);
    this.known.clear();
    await this.go(this.ids.indexOf(id));
  }

  async refresh(ids) {
    for (const id of ids ?? [...this.known.keys()]) this.known.delete(id);
    await this.go(this.index);
  }

  async go(index) {
    this.index = Math.max(0, Math.min(index, this.ids.length - 1));
    if (!this.current) await this.load(this.ids.slice(this.index, this.index + AHEAD));
    if (this.ids.length && !this.current) {  // it has been joined to another, or undone
      this.ids.splice(this.index, 1);
      return this.go(this.index);
    }
    const { element } = this, top = this.index * ROW;
    this.rows.style.height = `${this.ids.length * ROW}px`;
    element.scrollTop = Math.min(Math.max(top - ROW, 0), Math.max(element.scrollTop, top + 3 * ROW - element.clientHeight));
    this.show(this.current);
    this.paint();
  }

  async load(ids) {
    const missing = ids.filter((id) => !this.known.has(id)), { known } = this;
    if (missing.length) for (const entry of await this.fetch(missing)) known.has(entry.id) || known.set(entry.id, entry);
    return missing.length > 0;
  }

  async paint(mayLoad = true) {
    const first = Math.floor(this.element.scrollTop / ROW);
    const ids = this.ids.slice(first, first + Math.ceil(this.element.clientHeight / ROW) + AHEAD);
    fill(this.rows, ids.map((id, i) => {
      const marks = { role: "listitem", ariaCurrent: first + i === this.index, ariaSelected: this.selected.has(id) };
      const row = h("div.entry", marks, this.known.has(id) && this.draw(this.known.get(id)));
      row.style.top = `${(first + i) * ROW}px`;
      return row;
    }));
    if (mayLoad && await this.load(ids).catch(() => false)) this.paint(false);
  }

  toggle(id) {
    this.picked.set(id, this.known.get(id));
    this.selected.delete(id) || this.selected.add(id);
    return this.go(this.index);
  }
}
