// Finding more like the confirmed findings of a label. While it is open, each decision sharpens it.
import { button } from "../../parts/controls.js";
import { el } from "../../parts/dom.js";
import { number } from "../../parts/words.js";
import { outdate } from "../../store/cache.js";
import { currentId } from "../../store/current.js";
import { readOverview } from "../../store/overview.js";
import { go } from "../../store/place.js";
import { isOccupied, reorderQueue, upcoming } from "../../store/queue.js";
import { get, post } from "../../store/server.js";
import { attempt, faultOf, isAborted, state, update } from "../../store/state.js";
import { query } from "./deciding.js";

const [QUICK, SLOW] = [150, 1000];
let latest = 0;

const isOnFindings = () => state.place.screen === "findings";

/** @param {string} label */
function showProposals(label) {
  state.queue.key = "";
  return go({ screen: "findings", status: "unreviewed", label });
}

/**
 * The page stays in use meanwhile. `then` is left out if a later search has been asked for.
 * @param {{label: string, download?: boolean}} wish @param {() => Promise<unknown>} then
 */
async function search(wish, then) {
  const [turn, { survey }] = [++latest, state.place];
  const keep = isOnFindings() ? [currentId() ?? [], upcoming(), [...state.selection.keys()]] : [];
  const isWanted = () => turn === latest && survey === state.place.survey;
  try {
    /** @type {SearchState} */
    let now = await post("search", { ...wish, keep: keep.flat() });
    while (isWanted() && now.state === "running") {
      update({ search: now });
      await new Promise((wake) => setTimeout(wake, now.stage === "describing" ? SLOW : QUICK));
      if (isWanted()) now = await get("search");
    }
    if (!isWanted()) return;
    await attempt(async () => {
      update({ search: now });
      if (now.state === "finished") await Promise.all([readOverview(), then()]);
    });
  } catch (error) {
    if (isWanted() && !isAborted(error)) update({ search: null, fault: faultOf(error) });
  }
}

async function reorder() {
  outdate(currentId());
  if (isOnFindings()) await reorderQueue("finding", query());
}

/** Whoever has gone on to other work meanwhile is left there. @param {string} label */
function findMore(label, download = false) {
  const from = state.place;
  const isWaiting = () => from === state.place && !isOccupied() && !state.selection.size;
  search({ label, download }, () => (isWaiting() ? showProposals(label) : reorder()));
}

export function sharpen() {
  if (state.search && ["running", "finished"].includes(state.search.state)) {
    search({ label: state.search.label }, reorder);
  }
}

function close() {
  latest++;
  const wasRunning = state.search?.state === "running";
  update({ search: null });
  return wasRunning && attempt(() => post("search/cancel"));
}

/** @param {FindingView | undefined} finding @returns {Action} */
export const findMoreAction = (finding) => ({
  title: "Find more like these",
  about: "Search every photo for what looks like the confirmed findings of this label",
  disabled: !finding,
  act: () => finding && findMore(finding.label),
});

/** @param {SearchState} search */
function words({ label, state, stage, done, total, said, fields }) {
  if (fields.includes("download"))
    return "A search needs the DINOv2 network, which is not on this computer.";
  if (state === "finished") return `${said} Each decision sharpens it.`;
  if (state !== "running") return said || "The search was stopped.";
  if (stage !== "describing") return `Searching for ${label}…`;
  return `Getting to know the photos, which is done once: ${number(done)} of ${number(total)}.`;
}

export function searchNote() {
  const { search } = state;
  if (!search) return null;
  const { label } = search;
  const isListed = state.place.label === label && state.place.status === "unreviewed";
  return el(
    "div.note.search",
    { class: search.state === "failed" && "warn", role: "group", "aria-label": "Search" },
    el("p", words(search)),
    search.fields.includes("download") &&
      button({ title: "Download it (88 MB)", act: () => findMore(label, true) }, "small"),
    search.state === "finished" &&
      !isListed &&
      button({ title: "Show them", act: () => showProposals(label) }, "small"),
    button({ title: "Stop searching", act: close }, "small"),
  );
}
