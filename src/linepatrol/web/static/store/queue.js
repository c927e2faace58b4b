// The list in hand: its order, the current row, and the selection.
import { need, outdate } from "./cache.js";
import { currentId } from "./current.js";
import { boxInHand } from "./drafts.js";
import { amend, shift } from "./place.js";
import { get } from "./server.js";
import { state, update } from "./state.js";

const AHEAD = 2;

export const currentIndex = () => state.queue.ids.indexOf(currentId() ?? -1);
export const upcoming = () => state.queue.ids.slice(currentIndex() + 1, currentIndex() + 1 + AHEAD);

/**
 * Makes it the list in hand. The place's row is put first if the list lacks it.
 * @param {string} key @param {{ids: number[], versions: number[]}} list
 */
export function setQueue(key, { ids, versions }) {
  const id = currentId();
  const queue = {
    key,
    ids: id === null || ids.includes(id) ? ids : [id, ...ids],
    versions: new Map(ids.map((id, i) => [id, versions[i]])),
  };
  update({ queue, selection: new Map() });
}

/**
 * Reads the list if the place asks for another, and then the current row.
 * @param {"finding" | "photo"} kind
 * @param {() => import("./server.js").Query} filters
 * @param {() => Promise<number | null>} [start] The row to start at, if not the first.
 */
export async function loadQueue(kind, filters, start) {
  const keyOf = () => `${kind} ${state.place.screen} ${JSON.stringify(filters())}`;
  const key = keyOf();
  if (state.queue.key !== key) {
    update({ queue: { key: "", ids: [], versions: new Map() } });
    /** @type {[{ids: number[], versions: number[]}, number | null | undefined]} */
    const [list, first] = await Promise.all([get(`queue/${kind}s`, filters()), start?.()]);
    if (key !== keyOf()) return;
    if (currentId() === null && first) amend({ id: `${first}` });
    state.cache[kind].clear();
    outdate();
    setQueue(key, list);
  }
  await loadCurrent(kind);
}

/**
 * Adds what is new at the end, so that no row moves.
 * @param {"finding" | "photo"} kind @param {import("./server.js").Query} filters
 */
export async function extendQueue(kind, filters) {
  const { queue } = state;
  /** @type {{ids: number[], versions: number[]}} */
  const { ids, versions } = await get(`queue/${kind}s`, filters);
  const listed = new Set(queue.ids);
  for (const [i, id] of ids.entries()) {
    if (listed.has(id)) continue;
    queue.ids.push(id);
    queue.versions.set(id, versions[i]);
  }
  if (queue === state.queue) await loadCurrent(kind);
}

/**
 * Reads the rows after the current one afresh, in their new order.
 * @param {"finding" | "photo"} kind @param {import("./server.js").Query} filters
 */
export async function reorderQueue(kind, filters) {
  const { queue } = state;
  /** @type {{ids: number[], versions: number[]}} */
  const { ids, versions } = await get(`queue/${kind}s`, filters);
  if (queue !== state.queue) return;
  queue.ids = [...new Set([...queue.ids.slice(0, currentIndex() + 1), ...ids])];
  queue.versions = new Map([...new Map(ids.map((id, i) => [id, versions[i]])), ...queue.versions]);
  await loadCurrent(kind);
}

/** Drops the rows of findings that have become part of others. The one on show stays. */
export async function pruneFindings() {
  const { queue } = state;
  const listed = new Set(queue.ids);
  /** @type {{ids: number[]}} */
  const { ids } = await get("queue/findings");
  const there = new Set(ids);
  queue.ids = queue.ids.filter((id) => there.has(id) || !listed.has(id) || id === currentId());
  update();
}

/** If the current row has gone, its neighbour takes over. @param {"finding" | "photo"} kind */
export async function loadCurrent(kind) {
  const { queue } = state;
  while (queue === state.queue && queue.key) {
    if (currentId() === null && !queue.ids.length) break;
    const id = currentId() ?? queue.ids[0];
    const index = Math.max(queue.ids.indexOf(id), 0);
    if (currentId() === null) amend({ id: `${id}` });
    await need(kind, [id]);
    if (queue !== state.queue || currentId() !== id) return;
    if (state.cache[kind].has(id)) {
      if (!queue.ids.includes(id)) queue.ids.unshift(id);
      break;
    }
    queue.ids = queue.ids.filter((other) => other !== id);
    amend({ id: queue.ids[Math.min(index, queue.ids.length - 1)]?.toString(), spot: undefined });
  }
  update();
}

/** Right after a bulk decision, a second click is meant for those rows, not for the one on show. */
export const isSelectionJustUsed = () =>
  !state.selection.size && state.selectionUsedAt === state.place;

/** @param {number} id */
export const goToRow = (id) => shift({ id: `${id}`, spot: undefined });

/** @param {number} by */
export function step(by) {
  const { ids } = state.queue;
  const id = ids[Math.max(0, Math.min(currentIndex() + by, ids.length - 1))];
  if (id !== undefined && id !== currentId()) goToRow(id);
}

/** Whether the user is typing, drawing or in a dialog, so that the screen must stay as it is. */
export const isOccupied = () =>
  Boolean(
    document.activeElement?.matches("input:not([type=checkbox]), textarea") ||
      boxInHand() ||
      state.dialog,
  );

/**
 * Goes on from row `id` once a decision is saved; the screen's `refresh` then fetches the row.
 * After a slow save the user may be elsewhere, or typing, and the next letters would decide.
 * @param {number} id
 */
export function moveOnFrom(id) {
  if (currentId() !== id || isOccupied()) return;
  const next = state.queue.ids[currentIndex() + 1];
  if (next === undefined) update({ message: `${state.message} That was the last in this list.` });
  else amend({ id: `${next}`, spot: undefined });
}

/**
 * Each as it was last on show, or else as it was listed.
 * @param {Kind} kind @param {number[]} ids
 */
function select(kind, ids) {
  for (const id of ids.filter((id) => kind !== "tower" || id)) {
    const view = state.cache[kind].get(id);
    const version = view?.version ?? state.queue.versions.get(id) ?? 0;
    state.selection.set(id, {
      version,
      status: view && "status" in view ? view.status : undefined,
    });
  }
  update();
}

/** @param {Kind} kind @param {number} id */
export function toggle(kind, id) {
  if (state.selection.delete(id)) update();
  else select(kind, [id]);
}

/** From the row that was selected last. @param {Kind} kind @param {number} id */
export function selectUpTo(kind, id) {
  const { ids } = state.queue;
  const from = [...state.selection.keys()].findLast((other) => other !== id) ?? currentId() ?? id;
  const ends = [ids.indexOf(from), ids.indexOf(id)];
  select(kind, ids.slice(Math.max(Math.min(...ends), 0), Math.max(...ends) + 1));
}

/**
 * What a decision goes to: the selection, or else the row on show.
 * @param {Kind} kind @param {{id: number, version: number}} shown
 * @returns {Pick<Command, "seen" | "usesSelection">}
 */
export function targets(kind, shown) {
  const selected = [...state.selection].map(([id, { version }]) => [id, version]);
  const pairs = selected.length ? selected : [[shown.id, shown.version]];
  return { seen: { [kind]: Object.fromEntries(pairs) }, usesSelection: selected.length > 0 };
}

/** @param {Kind} kind */
export function listActions(kind) {
  const [id, index, { length }] = [currentId(), currentIndex(), state.queue.ids];
  const { size } = state.selection;
  /** @param {string} key @param {string} title @param {number} by @returns {Action} */
  const move = (key, title, by) => ({
    key,
    title,
    repeats: true,
    disabled: by < 0 ? index <= 0 : index >= length - 1,
    act: () => step(by),
  });
  /** @satisfies {Record<string, Action>} */
  const actions = {
    next: { ...move("j", "Next", 1), also: "ArrowDown" },
    previous: { ...move("k", "Previous", -1), also: "ArrowUp" },
    pageDown: move("PageDown", "Ten on", 10),
    pageUp: move("PageUp", "Ten back", -10),
    first: move("Home", "First", -Infinity),
    last: move("End", "Last", Infinity),
    toggle: {
      key: "x",
      title: "Select, or unselect",
      disabled: id === null,
      act: () => id !== null && toggle(kind, id),
    },
    all: {
      key: "*",
      title: "All",
      about: "Select all in the list",
      disabled: !length,
      // A row that was only visited has no version here, since the filter did not list it.
      act: () =>
        select(
          kind,
          state.queue.ids.filter((id) => state.queue.versions.has(id)),
        ),
    },
    range: {
      key: "Shift+x",
      title: "Range",
      about: "Select from the last ticked row to the current one",
      disabled: !size,
      act: () => id !== null && selectUpTo(kind, id),
    },
    clear: {
      key: "Escape",
      title: "Clear",
      about: "Clear the selection",
      disabled: !size,
      act: () => update({ selection: new Map() }),
    },
  };
  return actions;
}
