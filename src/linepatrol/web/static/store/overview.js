// Following the survey's counts, and any inspection that is running.
import { outdate } from "./cache.js";
import { currentId, currentScreen } from "./current.js";
import { get, NO_ANSWER } from "./server.js";
import { attempt, faultOf, isAborted, state, update } from "./state.js";

const [BUSY, IDLE] = [700, 5000];
let timer = 0;
let latest = 0;

export const isInspecting = () =>
  ["running", "cancelling"].includes(state.overview?.job?.state ?? "");

export async function readOverview() {
  const turn = ++latest;
  try {
    /** @type {Overview} */
    const overview = await get("overview");
    if (turn === latest || !state.overview) update({ overview });
  } finally {
    pollIn(isInspecting() ? BUSY : IDLE);
  }
}

/** @param {number} milliseconds */
export function pollIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(poll, milliseconds);
}

async function poll() {
  const [before, wasInspecting] = [state.overview, isInspecting()];
  if (!before) return;
  try {
    await readOverview();
  } catch (error) {
    if (!state.fault && !isAborted(error)) update({ fault: faultOf(error) });
    return;
  }
  if (state.fault?.text === NO_ANSWER) update({ fault: null });
  const hasEnded = wasInspecting && !isInspecting();
  if (hasEnded && state.overview?.job?.state === "finished") state.form.dropped = [];
  // What is on show never changes by itself: a decision on it is refused instead, with the change.
  if (hasEnded || state.overview?.last_step !== before.last_step) outdate(currentId());
  const hasNews = state.overview?.inspected !== before.inspected;
  const wantsNews = !state.queue.ids.length || state.place.screen === "inspect";
  // Another program may be inspecting, and a decision can join or part findings that it doesn't name.
  const hasRegrouped =
    !isInspecting() && findingsIn(state.overview ?? before) !== findingsIn(before);
  const isListStale = hasRegrouped && state.place.screen === "findings";
  if (hasEnded || isListStale || (hasNews && wantsNews)) attempt(() => currentScreen().refresh());
}

/** @param {Overview} overview */
export const findingsIn = ({ unreviewed, confirmed, rejected }) =>
  unreviewed + confirmed + rejected;
