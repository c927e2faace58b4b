// The towers: on a map, or one at a time with its strings.
import { badge, button, chooser, empty, remarkFlag, remarkNote } from "../../parts/controls.js";
import { desk, fold, foldActions } from "../../parts/desk.js";
import { el, focusField } from "../../parts/dom.js";
import { counted } from "../../parts/words.js";
import { FLY_AGAIN, mapActions, STATES, TowerMap } from "../../stage/map.js";
import { currentId } from "../../store/current.js";
import { amend, filter, go } from "../../store/place.js";
import { listActions, setQueue } from "../../store/queue.js";
import { get } from "../../store/server.js";
import { state, update } from "../../store/state.js";
import { h } from "../../vendor/preact.js";
import { carriedLink } from "../sheet/defects.js";
import { enlargeAction, stringSheet } from "../sheet/index.js";
import { soundAction } from "../sheet/vouching.js";
import { stillUncleared } from "./clearing.js";
import { currentContents as contents, fetchAhead, forgetAhead, readContents } from "./contents.js";
import { stringsSeen, towerActions, towerPanel } from "./panel.js";

const DOUBT = "with a doubtful visit";
/** A decision on more towers than this has them all read again. */
const FEW = 4;

const currentTower = () => (state.queue.key ? state.cache.tower.get(currentId() ?? -1) : undefined);

/** @param {TowerView} tower */
function isListed(tower) {
  const { show, line } = state.place;
  if (line && tower.line !== line) return false;
  if (show === FLY_AGAIN) return tower.needs_flying;
  if (show === DOUBT) return tower.doubtful > 0 || !tower.id;
  return !show || (tower.id > 0 && tower.state === show);
}

/** @param {number} [only] */
async function readTowers(only) {
  /** @type {TowerView[]} */
  const read = await get("towers", { only });
  if (only === undefined) state.cache.tower.clear();
  for (const tower of read) state.cache.tower.set(tower.id, tower);
  update();
}

async function load() {
  const keyOf = () => `tower ${state.place.screen} ${state.place.show} ${state.place.line}`;
  const key = keyOf();
  if (state.queue.key !== key) {
    const isFilter = state.queue.key.startsWith("tower");
    update({ queue: { key: "", ids: [], versions: new Map() }, towerContents: null });
    forgetAhead();
    if (!isFilter) await readTowers();
    if (key !== keyOf()) return;
    const listed = [...state.cache.tower.values()].filter(isListed);
    if (!state.cache.tower.has(currentId() ?? -1)) amend({ id: listed[0]?.id.toString() });
    if (!state.place.view) amend({ view: state.cache.tower.size === 1 ? "strings" : "map" });
    setQueue(key, {
      ids: listed.map(({ id }) => id),
      versions: listed.map(({ version }) => version),
    });
  }
  if (!contents()) await readContents();
  fetchAhead();
}

/** @param {Decision} [decision] */
async function refresh(decision) {
  const named = Object.keys(decision?.versions.tower ?? {}).map(Number);
  const reading = named.length && named.length <= FEW ? named.map(readTowers) : [readTowers()];
  await Promise.all([...reading, readContents()]);
  if (!state.queue.key.startsWith("tower")) return;
  // Rows stay where they are, although they may no longer pass the filter.
  const kept = state.queue.ids.filter((id) => state.cache.tower.has(id));
  const passing = [...state.cache.tower.values()].filter(isListed).map(({ id }) => id);
  state.queue.ids = [...new Set([...kept, ...passing])];
  if (!currentTower()) amend({ id: state.queue.ids[0]?.toString() });
  await (contents() ? update() : readContents());
  fetchAhead();
}

/** @param {TowerView} tower */
const standing = (tower) => [
  tower.id > 0 && badge(tower.state),
  tower.needs_flying && badge(FLY_AGAIN),
];

/** @param {number} id */
function row(id) {
  const tower = state.cache.tower.get(id);
  if (!tower) return null;
  const more = [
    counted(tower.photos, "photo"),
    tower.doubtful > 0 && "in doubt",
    tower.signed_by && "signed off",
    tower.waiting && "waits for a look",
  ];
  return el(
    "div",
    el(
      "p",
      remarkFlag(tower.lapse),
      el("b", tower.title),
      el("small", ` ${more.filter(Boolean).join(", ")}`),
    ),
    el("p", standing(tower)),
  );
}

function filters() {
  const towers = [...state.cache.tower.values()];
  const lines = [...new Set(towers.map(({ line }) => line))].filter(Boolean);
  const { show = "", line = "" } = state.place;
  const states = STATES.filter((code) => code === show || towers.some((it) => it.state === code));
  return [
    chooser(
      "Which towers",
      show,
      [["", "all towers"], ...states, FLY_AGAIN, DOUBT],
      (show) => filter({ show }),
      { id: "by-state" },
    ),
    chooser("Which line", line, [["", "all lines"], ...lines], (line) => filter({ line }), {
      disabled: lines.length < 2,
    }),
  ];
}

/** @returns {Action[]} */
function viewActions() {
  return [
    ["map", "Map"],
    ["strings", "Strings"],
  ].map(([view, title]) => {
    const pressed = state.place.view === view;
    const about = view === "map" ? "Show the map" : "Show this tower's strings";
    return {
      key: pressed ? "" : "w",
      title,
      about,
      pressed,
      act: () => go({ ...state.place, view }),
    };
  });
}

function stage() {
  const tower = currentTower();
  if (state.queue.key && !state.cache.tower.size) {
    return empty("There are no towers yet", el("p.soft", "They come with the first inspection."));
  }
  if (state.place.view !== "strings") return h(TowerMap, null);
  return tower
    ? stringSheet(tower, contents())
    : state.queue.key && empty("No tower matches this filter");
}

function view() {
  const [tower, map] = [currentTower(), mapActions()];
  const { signOff, withdraw, count } = towerActions(tower, contents());
  const [isSheet, shown] = [state.place.view === "strings", contents()];
  return desk({
    list: { kind: "tower", filters: filters(), row },
    tools: [
      el(
        "div.switch",
        viewActions().map((action) => button(action, "bare")),
      ),
      isSheet
        ? [shown && carriedLink(shown), button(enlargeAction())]
        : [
            button(map.out, "square bare", "−"),
            button(map.in, "square bare", "+"),
            button(map.all, "bare"),
            button(map.close, "bare"),
          ],
    ],
    stage: stage(),
    notes: [remarkNote(tower?.lapse), isSheet && stillUncleared(tower)],
    caption: tower && [
      el("b", tower.title),
      standing(tower),
      el(
        "span.soft.clip",
        tower.signed_by && `Signed off by ${tower.signed_by} · `,
        tower.id > 0 && `Strings: ${stringsSeen(tower)}`,
      ),
    ],
    decisions: el(
      "div.group",
      isSheet && button(soundAction(shown), "yes long"),
      button(signOff, !isSheet ? "yes" : ""),
      button(withdraw),
      button(count, "long"),
    ),
    panel: tower && towerPanel(tower, contents()),
  });
}

function actions() {
  const toFilters = () => {
    fold("list", false);
    focusField("by-state");
  };
  return [
    soundAction(contents()),
    ...Object.values(towerActions(currentTower(), contents())),
    ...viewActions(),
    ...Object.values(listActions("tower")),
    { key: "/", title: "Go to the filters", act: toFilters },
    ...(state.place.view === "strings" ? [enlargeAction()] : Object.values(mapActions())),
    ...Object.values(foldActions()),
  ];
}

/** @type {PageScreen} */
export const towers = { title: "Towers", key: "t", load, refresh, view, actions };
