// Going from place to place. The place is in the URL, so Back and reload keep it.
import { forgetCache } from "./cache.js";
import { currentScreen, screens } from "./current.js";
import { leaveDrafts } from "./drafts.js";
import { readOverview } from "./overview.js";
import { attempt, keep, kept, state, surveyState, update } from "./state.js";

/** Go somewhere new, which Back then returns from. @param {Place} place */
export function go(place) {
  return arrive({ survey: state.place.survey, ...place }, "pushState");
}

/** Change a part of the place, such as the current row. @param {Place} changes */
export function shift(changes) {
  return arrive({ ...state.place, ...changes }, "replaceState");
}

/** As `shift`, without loading anything. @param {Place} changes */
export function amend(changes) {
  record({ ...state.place, ...changes }, "replaceState");
}

/** Change a filter, and start at the top of the list. @param {Place} changes */
export const filter = (changes) =>
  go({ ...state.place, id: undefined, spot: undefined, ...changes });

/** Go to a screen as it was left, with its list read afresh. @param {string} screen */
export function enter(screen) {
  state.queue.key = "";
  const isSame = screen === state.place.screen;
  return isSame ? shift({}) : go(state.places[screen] ?? { screen });
}

export function followUrl() {
  const place = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const start = { survey: state.program.first ?? undefined };
  return arrive(location.hash ? place : start, "replaceState");
}

/** @param {Place} place @param {"pushState" | "replaceState"} how */
function record(place, how) {
  const given = Object.entries(place).filter(([, value]) => value !== undefined && value !== "");
  const hash = `#${new URLSearchParams(/** @type {string[][]} */ (given))}`;
  if (hash !== location.hash) history[how](null, "", hash);
  update({ place: Object.fromEntries(given) });
  if (place.screen) state.places[place.screen] = state.place;
}

/** @param {Place} place @param {"pushState" | "replaceState"} how */
function arrive(place, how) {
  leaveDrafts();
  if (place.survey !== state.place.survey) {
    keep();
    forgetCache();
    state.copying?.stop.abort();
    update({ ...surveyState(), ...(place.survey ? kept(place.survey) : {}) });
  }
  if (place.screen !== state.place.screen) update({ selection: new Map(), dialog: null });
  if (!state.failed.length) update({ fault: null });
  record(place.survey ? place : { screen: "start" }, how);
  return attempt(async () => {
    if (state.place.survey && !state.overview) {
      await readOverview().catch((error) => {
        record({ screen: "start" }, "replaceState");
        screens.start.load();
        throw error;
      });
    }
    if (!state.place.screen) amend({ screen: state.overview?.inspected ? "findings" : "inspect" });
    await currentScreen().load();
  });
}
