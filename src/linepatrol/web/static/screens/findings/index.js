// The queue of findings.
import {
  button,
  chooser,
  empty,
  findingBadge,
  remarkFlag,
  remarkNote,
  seenAgainNote,
} from "../../parts/controls.js";
import { desk, fold, foldActions } from "../../parts/desk.js";
import { el, focusField } from "../../parts/dom.js";
import { questionNote } from "../../parts/earlier.js";
import { closeUp } from "../../parts/pictures.js";
import { readTowerTitles, towerFilter } from "../../parts/towerpicker.js";
import { capital, stringName, towerOf } from "../../parts/words.js";
import { editorActions } from "../../stage/editor.js";
import { cameraOn, Viewer, viewerActions, viewerTools } from "../../stage/viewer.js";
import { need } from "../../store/cache.js";
import { contextOf } from "../../store/contexts.js";
import { currentId } from "../../store/current.js";
import { boxInHand } from "../../store/drafts.js";
import { amend, enter, filter } from "../../store/place.js";
import {
  extendQueue,
  goToRow,
  isSelectionJustUsed,
  listActions,
  loadCurrent,
  loadQueue,
  pruneFindings,
  upcoming,
} from "../../store/queue.js";
import { state } from "../../store/state.js";
import { h } from "../../vendor/preact.js";
import {
  currentFinding,
  findingActions,
  query,
  showResult,
  statusFilter,
  subjectOf,
} from "./deciding.js";
import { findingPanel } from "./panel.js";
import { searchNote, sharpen } from "./searching.js";
import { ContextFetcher } from "./views.js";

/** @type {[string, string][]} */
const SCORES = [
  ["", "any score"],
  ["0.7-1", "0.7 and up"],
  ["0.5-1", "0.5 and up"],
  ["0-0.5", "up to 0.5"],
  ["0-0.3", "up to 0.3"],
];

function readAgain() {
  state.queue.key = "";
  filter({});
}

function filters() {
  const { labels = [], severities = [] } = state.overview ?? {};
  /** @param {string} name @param {(string | [string, string])[]} options */
  const by = (name, options) =>
    chooser(
      `Filter by ${name}`,
      state.place[name] ?? "",
      options,
      (value) => filter({ [name]: value }),
      { id: `by-${name}` },
    );
  return [
    by("status", ["unreviewed", "confirmed", "rejected", ["any", "any status"]]),
    towerFilter(),
    by("label", [["", "any label"], ...labels]),
    by("severity", [["", "any severity"], ...severities.map(([code]) => code), "unrated"]),
    by("score", SCORES),
    (state.overview?.has_earlier || state.place.age) &&
      by("age", [
        ["", "new or not"],
        ["new", "new only"],
      ]),
    button({ title: "Refresh", about: "Read the list again", act: readAgain }),
  ];
}

/** @param {number} id */
function row(id) {
  const finding = state.cache.finding.get(id);
  if (!finding) return null;
  return [
    closeUp(finding.sightings[0]),
    el(
      "div",
      el(
        "p",
        remarkFlag(finding.remarks),
        el("b", `#${id} ${finding.label}`),
        el("small", { title: finding.tower }, ` ${finding.tower.split(" / ").at(-1)}`),
      ),
      el("p", findingBadge(finding, true), finding.carried_from && el("small", " again")),
    ),
  ];
}

function nothingListed() {
  if (!state.queue.key || state.queue.ids.length) return el("div.stage");
  const { inspected, unreviewed } = state.overview ?? {};
  const to = (/** @type {string} */ screen, /** @type {string} */ title) =>
    button({ title, act: () => enter(screen) });
  if (!inspected)
    return empty("No photo has been inspected yet", to("inspect", "Inspect a flight"));
  return empty(
    statusFilter() === "unreviewed" && !unreviewed
      ? "No finding is left to review"
      : "No findings match",
    el(
      "p.soft",
      "That doesn't show that the line is sound. Towers shows what was not seen, and Audit " +
        "estimates what was missed.",
    ),
    el("div.line", to("towers", "Go to Towers"), to("audit", "Go to Audit")),
  );
}

/** Why the decisions are off, if they are. @param {FindingView} finding */
function onHold({ id }) {
  if (boxInHand()?.spot === null) return el("b", "Save the new box, and then rate it.");
  const goOn = { title: `Go on with finding ${id}`, act: () => goToRow(id) };
  return isSelectionJustUsed() && [el("b", "The selection is decided."), button(goOn, "link bare")];
}

function view() {
  const finding = currentFinding();
  const subject = finding && subjectOf(finding);
  const { named, severities } = findingActions(finding);
  const next = upcoming()
    .flatMap((id) => state.cache.finding.get(id) ?? [])
    .map(subjectOf);
  const from = currentId();
  const onDrawn = (/** @type {Decision} */ decision) => showResult(decision, from);
  return desk({
    list: { kind: "finding", filters: filters(), row },
    tools: viewerTools(subject),
    stage: subject
      ? [
          h(Viewer, { subject, upcoming: next, onDrawn }),
          finding.whereabouts && !boxInHand() && el("p.whereabouts", capital(finding.whereabouts)),
        ]
      : nothingListed(),
    notes: [
      finding && [
        remarkNote(finding.remarks),
        seenAgainNote(finding),
        !state.selection.size &&
          !boxInHand() &&
          questionNote(finding, contextOf(finding.id)?.may_be ?? []),
        h(ContextFetcher, { finding }),
      ],
      searchNote(),
    ],
    caption:
      finding &&
      (onHold(finding) || [
        el("b", `Finding ${finding.id}: ${finding.label}`),
        findingBadge(finding),
        el(
          "span.soft.clip",
          [towerOf(finding), stringName(finding), finding.status !== "rejected" && finding.damage]
            .filter(Boolean)
            .join(" · "),
        ),
      ]),
    decisions: [
      el(
        "div.group",
        button(named.confirm, "yes"),
        button(named.reject, "no"),
        button(named.accept, "long"),
      ),
      el(
        "div.group",
        severities.map((action) =>
          button(
            action,
            !state.selection.size && action.title === finding?.suggested ? "suggested" : "",
          ),
        ),
      ),
    ],
    panel: finding && findingPanel(finding),
  });
}

function actions() {
  const finding = currentFinding();
  const subject = finding && subjectOf(finding);
  const [draft, looking] = [boxInHand(), Object.values(viewerActions(subject))];
  if (draft && subject) {
    return [...editorActions(draft, cameraOn(subject), subject.photo, showResult), ...looking];
  }
  const { named, severities } = findingActions(finding);
  const toFilters = () => {
    fold("list", false);
    focusField("by-status");
  };
  return [
    ...Object.values(named),
    ...severities,
    ...Object.values(listActions("finding")),
    { key: "/", title: "Go to the filters", act: toFilters },
    ...looking,
    ...Object.values(foldActions()),
  ];
}

async function load() {
  const { unreviewed, confirmed, rejected } = state.overview ?? {};
  if (!state.place.status)
    amend({ status: !unreviewed && (confirmed || rejected) ? "any" : "unreviewed" });
  const needsTitles = state.place.tower && !state.towerTitles.length;
  await Promise.all([loadQueue("finding", query), needsTitles && readTowerTitles()]);
  need("finding", upcoming()).catch(() => {});
}

/** @param {Decision} [decision] @param {number} [heir] */
async function refresh(decision, heir) {
  if (!decision) return Promise.all([extendQueue("finding", query()), pruneFindings()]);
  if (heir) amend({ id: `${heir}` });
  const touched = decision.versions.finding;
  if (touched) sharpen();
  // Having moved on, the next finding is in hand, and need not be waited for.
  const loading = loadCurrent("finding");
  need("finding", upcoming()).catch(() => {});
  if (!touched || (currentId() ?? 0) in touched || !currentFinding()) await loading;
  else loading.catch(() => {});
}

/** @type {PageScreen} */
export const findings = { title: "Findings", key: "q", load, refresh, view, actions };
