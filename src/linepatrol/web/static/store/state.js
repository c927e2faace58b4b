// The one store. Everything on the page is drawn from `state`, and drawn again after `update`.

export const isNarrow = () => matchMedia("(max-width: 1000px)").matches;

/** The part of the state that belongs to one survey. */
export function surveyState() {
  /** @satisfies {Partial<State>} */
  const fresh = {
    places: {},
    overview: null,
    queue: { key: "", ids: [], versions: new Map() },
    cache: { finding: new Map(), photo: new Map(), tower: new Map(), detail: new Map() },
    selection: new Map(),
    selectionUsedAt: null,
    drafts: {},
    failed: [],
    done: [],
    conflict: null,
    message: "",
    camera: null,
    towerTitles: [],
    towerContents: null,
    lookedAlong: null,
    comparison: null,
    search: null,
    audit: null,
    form: {
      photos: "",
      dropped: [],
      towers: "",
      tower_columns: "",
      crs: "",
      encoding: "",
      tower_reach: "",
      strings: "",
      towers_from_folders: false,
      replace_towers: false,
    },
    formFault: null,
    outcomes: null,
    delivery: {},
    returned: null,
  };
  return fresh;
}

/** @type {State} */
export const state = {
  ...surveyState(),
  program: { who: "", tiles: "", first: null, here: "" },
  who: "",
  place: {},
  commands: [],
  dialog: null,
  fault: null,
  waiting: 0,
  folded: { list: isNarrow(), panel: isNarrow() },
  stage: { width: 0, height: 0 },
  hidesBoxes: false,
  hasLargeStrips: false,
  recent: null,
  copying: null,
};

let draw = () => {};
let isDue = false;

/** @param {() => void} render */
export function onUpdate(render) {
  draw = render;
}

/** @param {Partial<State>} [changes] */
export function update(changes) {
  Object.assign(state, changes);
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    draw();
  });
}

/**
 * Marks the page as busy meanwhile, and shows a failure.
 * @template T
 * @param {() => Promise<T>} work
 * @returns {Promise<T | undefined>}
 */
export async function attempt(work) {
  update({ waiting: state.waiting + 1 });
  try {
    return await work();
  } catch (error) {
    if (!isAborted(error)) update({ fault: faultOf(error) });
  } finally {
    update({ waiting: state.waiting - 1 });
  }
}

/** @param {unknown} error */
export const isAborted = (error) => error instanceof DOMException && error.name === "AbortError";

/** @param {unknown} error @returns {Fault} */
export function faultOf(error) {
  if (!(error instanceof Error)) return { text: String(error) };
  const fields = "fields" in error && Array.isArray(error.fields) ? error.fields : [];
  return { text: error.message, fields };
}

/** Keeps what a reload must not lose. */
export function keep() {
  const { drafts, failed, done, form, places, place } = state;
  if (!place.survey) return;
  // Bulk decisions are large, so the oldest give way when there is no room.
  for (const count of [500, 20, 1, 0]) {
    try {
      const kept = { drafts, failed, form, places, done: count ? done.slice(-count) : [] };
      return sessionStorage.setItem(place.survey, JSON.stringify(kept));
    } catch {}
  }
}

/** @param {string} survey @returns {Partial<State>} */
export function kept(survey) {
  /** @type {Partial<State>} */
  const stored = JSON.parse(sessionStorage.getItem(survey) ?? "{}");
  for (const draft of Object.values(stored.drafts ?? {})) {
    if ("field" in draft) draft.error ??= "The page was left before it was saved.";
  }
  return stored;
}
