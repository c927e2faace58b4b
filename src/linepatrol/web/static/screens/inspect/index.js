// Inspecting a flight: the form, and how the inspection stands.
import { button, faultNote, field } from "../../parts/controls.js";
import { el, focusField } from "../../parts/dom.js";
import { browse } from "../../parts/folders.js";
import { counted, number } from "../../parts/words.js";
import { cancel, fillIn, resume, start, take } from "../../store/intake.js";
import { isInspecting } from "../../store/overview.js";
import { state } from "../../store/state.js";
import { useLayoutEffect, useRef } from "../../vendor/hooks.js";
import { h } from "../../vendor/preact.js";
import { outcomesCard, readOutcomes } from "./outcomes.js";

const LISTS = [
  ".csv",
  ".tsv",
  ".txt",
  ".xlsx",
  ".geojson",
  ".json",
  ".kml",
  ".kmz",
  ".gpx",
  ".gpkg",
  ".zip",
];
const RARE = ["tower_columns", "crs", "encoding", "tower_reach", "replace_towers"];
/** @type {Record<string, string>} */
const STAGES = {
  starting: "Getting ready",
  inspecting: "Inspecting photos",
  reading: "Choosing a video's frames",
  describing: "Getting to know the photos, for a saved search",
  searching: "Searching by example",
  matching: "Matching each tower's photos",
};

/** @returns {Fault | null} */
function fault() {
  const job = state.overview?.job;
  if (state.formFault || job?.state !== "failed" || state.copying) return state.formFault;
  return { text: `The inspection failed. ${job.error}`, fields: job.fields };
}

function formActions() {
  const isBusy = isInspecting() || Boolean(state.copying);
  /** @satisfies {Record<string, Action>} */
  const actions = {
    start: { key: "Enter", title: "Start", disabled: isBusy, act: start },
    resume: {
      key: "r",
      title: "Resume",
      about: "Go on where the inspection stopped",
      disabled: isBusy || !state.overview?.can_resume,
      act: resume,
    },
    cancel: { key: "x", title: "Cancel", disabled: !isBusy, act: cancel },
    type: { key: "/", title: "Type the photos' folder", act: () => focusField("photos") },
  };
  return actions;
}

/**
 * The labels are those in answers.py, which errors name.
 * @param {Exclude<keyof InspectForm, "dropped" | "towers_from_folders" | "replace_towers">} name
 * @param {string} label @param {string} placeholder
 */
function text(name, label, placeholder) {
  return field(
    label,
    el("input", {
      id: name,
      placeholder,
      value: state.form[name],
      spellcheck: false,
      "aria-invalid": Boolean(fault()?.fields?.includes(name)),
      onInput: (event) => fillIn({ [name]: event.currentTarget.value }),
      onKeyDown: (event) => event.key === "Enter" && !formActions().start.disabled && start(),
    }),
  );
}

/** @param {"towers_from_folders" | "replace_towers"} name @param {string} label */
function tick(name, label) {
  const box = el("input", {
    type: "checkbox",
    checked: state.form[name],
    "aria-invalid": Boolean(fault()?.fields?.includes(name)),
    onChange: (event) => fillIn({ [name]: event.currentTarget.checked }),
  });
  return el("label.line", box, label);
}

/** @param {"photos" | "towers"} name @param {string} label @param {string} placeholder */
function path(name, label, placeholder) {
  const choose = (/** @type {string} */ chosen) => fillIn({ [name]: chosen });
  const title = name === "photos" ? "Choose the folder of photos" : "Choose the tower list";
  const act = () =>
    browse(title, {
      wanted: name === "photos" ? "folder" : "file",
      suffixes: name === "photos" ? [] : LISTS,
      start: state.form[name],
      choose,
    });
  return el(
    "div.line.bottom",
    text(name, label, placeholder),
    button({ title, act }, "", "Browse…"),
  );
}

function dropZone() {
  /** @param {import("../../parts/dom.js").FieldEvent} event */
  function onChange({ currentTarget: input }) {
    take([...(input.files ?? [])].map((file) => [file.name, file]));
    input.value = "";
  }
  return el(
    "label.drop",
    el("input", { type: "file", multiple: true, "aria-label": "Choose photos", onChange }),
    el("b", "Or drop photos or folders here"),
    el("small", "They are copied into the survey, and inspected at once."),
  );
}

/** @param {string} words @param {number} done @param {number} total */
function progress(words, done, total) {
  return [
    el("p", words, total ? `: ${number(done)} of ${number(total)}` : "…"),
    el("progress", total ? { key: "known", max: total, value: done } : { key: "unknown" }),
  ];
}

function Standing() {
  const [{ copying, overview }, problem] = [state, fault()];
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  const job = overview?.job;
  useLayoutEffect(() => {
    if (problem) element.current?.scrollIntoView({ block: "nearest" });
  }, [problem?.text]);
  const left = overview?.not_inspected ?? 0;
  function outcome() {
    if (copying) return progress("Copying files", copying.done, copying.total);
    if (job?.state === "cancelling") return progress("Stopping", 0, 0);
    if (job?.state === "running") {
      const hint = el("small", "You can review findings while it runs.");
      return [progress(STAGES[job.stage] ?? "Working", job.done, job.total), hint];
    }
    if (problem) return null;
    const how = job?.state === "cancelled" ? "Cancelled." : "The last inspection did not finish.";
    if (overview?.can_resume)
      return el(
        "p.note.warn",
        `${how} Resume goes on from where it stopped. Until then, reports are drafts.`,
      );
    if (job?.state === "cancelled") return el("p.note.warn", how);
    if (!job) return null;
    if (left)
      return el("p.note.warn", `Finished, but with ${counted(left, "file")} not inspected.`);
    return el("p.note.good", "Finished.");
  }
  const notes = copying ? [] : (job?.notes ?? []);
  return el(
    "div.stack",
    { ref: element, id: "standing" },
    faultNote(problem),
    outcome(),
    notes.map((note) => el("small", note)),
  );
}

/** @param {{isWanted: boolean}} props */
function RareSettings({ isWanted }) {
  const details = useRef(/** @type {HTMLDetailsElement | null} */ (null));
  useLayoutEffect(() => {
    if (isWanted && details.current) details.current.open = true;
  }, [isWanted]);
  return el(
    "details",
    { ref: details },
    el("summary", "If the tower list is not read rightly"),
    el(
      "div.pairs",
      text("tower_columns", "Columns", "tower=Mast,latitude=N,longitude=E"),
      text("crs", "Coordinate system", "EPSG:32633"),
      text("encoding", "Encoding", "cp1252"),
      text("tower_reach", "Greatest distance from a tower", "100 (metres)"),
    ),
    tick("replace_towers", "This list replaces the earlier ones"),
  );
}

function view() {
  const [{ overview, outcomes }, actions] = [state, formActions()];
  const isWanted = RARE.some((name) => fault()?.fields?.includes(name));
  return el(
    "div.sheet.two",
    el(
      "section.card.stack",
      el("h2", overview?.inspected ? "Add photos to this survey" : "Inspect a flight"),
      el("p.soft", "Your photos are only read, and stay on this computer."),
      path(
        "towers",
        "Tower list",
        overview?.has_tower_list
          ? "the survey keeps its list"
          : "optional: CSV, Excel, KML or another map file",
      ),
      el(
        "div.pairs.bottom",
        text("strings", "Strings per tower", "if the list has no count"),
        tick("towers_from_folders", "Each folder of photos is one tower"),
      ),
      path("photos", "Folder of photos", "such as E:\\DCIM"),
      dropZone(),
      el(
        "div.line",
        button(actions.start, "main large"),
        button(actions.resume, "large"),
        button(actions.cancel, "large"),
      ),
      h(Standing, null),
      h(RareSettings, { isWanted }),
    ),
    overview && outcomes?.counts.length
      ? outcomesCard(overview, outcomes)
      : el(
          "section.card.stack",
          el("h2", "No files yet"),
          el("p.soft", "What becomes of each file is shown here."),
        ),
  );
}

/** @type {PageScreen} */
export const inspect = {
  title: "Inspect",
  key: "i",
  load: readOutcomes,
  refresh: readOutcomes,
  view,
  actions: () => Object.values(formActions()),
};
