// Findings and photos, fetched as they come into sight.
import { get } from "./server.js";
import { state, update } from "./state.js";

/** @typedef {"finding" | "photo"} Fetched */

/** Those that need no fetching, by kind and id. @type {Map<string, Promise<unknown>>} */
const fresh = new Map();
const RETRY = 3000;

/**
 * They stay on show until they have been fetched again.
 * @param {number | null} [except] An id to leave as it is.
 */
export function outdate(except = null) {
  for (const key of fresh.keys()) if (!key.endsWith(` ${except}`)) fresh.delete(key);
  update();
}

export const forgetCache = () => fresh.clear();

/**
 * Resolves once they are in `state.cache`, or are known not to exist.
 * @param {Fetched} kind @param {number[]} ids @returns {Promise<unknown>}
 */
export function need(kind, ids) {
  /** @param {number} id */
  const keyOf = (id) => `${kind} ${id}`;
  const wanted = ids.filter((id) => !fresh.has(keyOf(id)));
  if (wanted.length) {
    /** @type {Promise<(FindingView & PhotoView)[]>} */
    const answer = get(`${kind}s`, { id: wanted });
    /** @type {Promise<unknown>} */
    const fetching = answer.then((views) => {
      // A decision since the request may have made the answer stale.
      const stale = wanted.filter((id) => fresh.get(keyOf(id)) !== fetching);
      const byId = new Map(views.map((view) => [view.id, view]));
      for (const id of wanted.filter((id) => !stale.includes(id))) {
        const view = byId.get(id);
        // What only an earlier survey has seen is shown at its tower, and is in no list.
        if (view && !view.is_carried) state.cache[kind].set(id, view);
        else forget(kind, id);
      }
      update();
      return need(kind, stale);
    });
    // The wait keeps a list from asking again at once, without end.
    fetching.catch(() =>
      setTimeout(() => {
        for (const id of wanted) if (fresh.get(keyOf(id)) === fetching) fresh.delete(keyOf(id));
        update();
      }, RETRY),
    );
    for (const id of wanted) fresh.set(keyOf(id), fetching);
  }
  return Promise.all(ids.map((id) => fresh.get(keyOf(id))));
}

/** @param {Fetched} kind @param {number} id */
function forget(kind, id) {
  state.cache[kind].delete(id);
  if (state.queue.key.startsWith(kind)) {
    state.queue.ids = state.queue.ids.filter((other) => other !== id);
  }
}
