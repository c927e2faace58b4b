// Searching photos for what the model missed: by choice, or in the audit's random order.
import {
  badge,
  button,
  chooser,
  empty,
  facts,
  historyList,
  section,
} from "../../parts/controls.js";
import { desk, fold, foldActions } from "../../parts/desk.js";
import { el, focusField } from "../../parts/dom.js";
import { thermalFrame } from "../../parts/pictures.js";
import { movePhotos, readTowerTitles, towerFilter } from "../../parts/towerpicker.js";
import { counted, fileName, flawOf, towerOf, when } from "../../parts/words.js";
import { beginDrawing, editorActions } from "../../stage/editor.js";
import { cameraOn, sight, Viewer, viewerActions, viewerTools } from "../../stage/viewer.js";
import { need } from "../../store/cache.js";
import { currentId } from "../../store/current.js";
import { boxInHand } from "../../store/drafts.js";
import { filter, go } from "../../store/place.js";
import {
  extendQueue,
  listActions,
  loadCurrent,
  loadQueue,
  moveOnFrom,
  targets,
  upcoming,
} from "../../store/queue.js";
import { decide } from "../../store/saving.js";
import { state, update } from "../../store/state.js";
import { h } from "../../vendor/preact.js";
import { auditPanel, readAudit } from "./audit.js";
import { areOut, putBack, takeOut } from "./removing.js";

/** @type {[string, string][]} */
const KINDS = [
  ["no finding", "with no finding"],
  ["unchecked", "not checked"],
  ["poor", "can't be judged"],
  ["all", "all photos"],
  ["removed", "taken out"],
];

const isAudit = () => state.place.screen === "audit";
const kind = () => state.place.kind ?? "no finding";
const query = () => (isAudit() ? { kind: "audit" } : { kind: kind(), tower: state.place.tower });
const currentPhoto = () => (state.queue.key ? state.cache.photo.get(currentId() ?? -1) : undefined);
/** @param {PhotoView} photo */
const openMarks = (photo) => photo.marks.filter(({ status }) => status === "unreviewed");
/** @param {number} id */
const toFinding = (id) => go({ screen: "findings", status: "any", id: `${id}` });

/** @param {PhotoView} photo */
function standing(photo) {
  if (photo.is_removed) return badge("taken out");
  if (!photo.checked) return badge("unchecked", "not checked");
  return openMarks(photo).length ? badge("unreviewed", "findings open") : badge("checked");
}

/** @param {PhotoView | undefined} photo */
function photoActions(photo) {
  const { size } = state.selection;
  const isOnShow = sight(photo && { photo }) === "ready";
  const isOut = areOut(photo);
  /**
   * @param {string} key @param {string} title
   * @param {(photo: PhotoView, byKey: boolean) => unknown} act @param {Partial<Action>} [more]
   * @returns {Action}
   */
  const on = (key, title, act, more) => ({
    key,
    title,
    ...more,
    disabled: !photo || (more?.disabled ?? isOut),
    act: (byKey) => photo && act(photo, byKey),
  });
  /** @param {PhotoView} shown @param {string} verb @param {Command["body"]} body */
  const mark = (shown, verb, body, movesOn = false) =>
    decide({
      verb,
      body,
      ...targets("photo", shown),
      onSaved: () => movesOn && moveOnFrom(shown.id),
    });
  /** @param {PhotoView} shown @param {boolean} byKey */
  function check(shown, byKey) {
    if (size || isOnShow) return mark(shown, "check", { checked: true }, byKey && !size);
    update({ fault: { text: "Not marked as checked: the photo is not on show." } });
  }
  const moved = size ? counted(size, "selected photo") : "this photo";
  const isGood = !photo?.flaw;
  return {
    check: on("c", "Checked", check, {
      about: "Checked: I searched all of it",
      pressed: !size && photo?.checked,
    }),
    uncheck: on("0", "Uncheck", (shown) => mark(shown, "check", { checked: false })),
    draw: on("d", "Draw missed", (photo) => beginDrawing({ photo }, cameraOn({ photo })), {
      about: "Draw a defect that was missed",
      disabled: !isOnShow || photo?.is_removed || Boolean(boxInHand()),
    }),
    judge: on(
      "r",
      isGood ? "Can't be judged" : "Can be judged",
      (shown) => mark(shown, "judge", { judgeable: !isGood }),
      {
        about: isGood ? "It is too poor to judge" : "It is good enough to judge after all",
      },
    ),
    move: on("m", "Move…", (shown) => movePhotos(`Move ${moved} to`, targets("photo", shown)), {
      about: `Move ${moved} to another tower`,
    }),
    remove: on("Delete", isOut ? "Put back" : "Take out", isOut ? putBack : takeOut, {
      about: isOut ? `Put ${moved} back into the survey` : `Take ${moved} out of the survey`,
      // To choose which photos leave the audit's sample would bias it.
      disabled: isAudit(),
    }),
    restore: on("", "Use the program's verdict", (shown) =>
      mark(shown, "judge", { judgeable: null }),
    ),
    open: on(
      "Enter",
      "Go to its findings",
      (shown) => toFinding((openMarks(shown)[0] ?? shown.marks[0]).finding),
      {
        disabled: !photo?.marks.length,
      },
    ),
  };
}

/** @param {number} id */
function row(id) {
  const photo = state.cache.photo.get(id);
  if (!photo) return null;
  const more = [photo.tower, photo.flaw && flawOf(photo.flaw)].filter(Boolean).join(", ");
  return el(
    "div",
    el("p", el("b", fileName(photo.name))),
    el("p", standing(photo), el("small", ` · ${more}`)),
  );
}

/** @param {PhotoView} photo */
function details(photo) {
  const findings = photo.marks.map(({ finding, label, status }) =>
    button(
      { title: `Finding ${finding}`, act: () => toFinding(finding) },
      "small",
      badge(status, `#${finding} ${label}`),
    ),
  );
  return [
    el(
      "section.stack",
      el("h2.clip", { title: photo.path }, fileName(photo.name)),
      facts([
        ["Tower", photo.tower],
        ["Taken", when(photo.taken)],
        ["Size", `${photo.width} × ${photo.height}`],
        ["Strings found", `${photo.strings.length}, in dashed blue`],
        ["File", el("small.path", photo.name)],
      ]),
      photo.flaw &&
        !photo.is_removed &&
        el("p.note.warn", `It doesn't count toward clearing its tower: ${flawOf(photo.flaw)}.`),
      photo.judgeable !== null && !state.selection.size && button(photoActions(photo).restore),
      photo.doubt && el("p.note.warn", `Check the tower: ${photo.doubt}.`),
    ),
    findings.length > 0 && section("Findings in it", el("div.line.wrap", findings)),
    photo.thermal && el("section", thermalFrame(photo)),
    photo.history.length > 0 && section("History", historyList(photo.history)),
  ];
}

function nothingListed() {
  if (!state.queue.key || state.queue.ids.length) return el("div.stage");
  if (!state.overview?.inspected && kind() !== "removed") {
    return empty("The survey has no inspected photo");
  }
  if (isAudit()) {
    const why =
      "Every photo has a finding that is confirmed or still to review, or can't be judged.";
    return empty("There is no photo to audit", el("p.soft", why));
  }
  const all = { title: "Show all photos", act: () => filter({ kind: "all", tower: undefined }) };
  return empty("No photos match", button(all));
}

function view() {
  const photo = currentPhoto();
  const subject = photo && { photo };
  const { check, uncheck, draw, judge, move, remove } = photoActions(photo);
  const next = upcoming()
    .flatMap((id) => state.cache.photo.get(id) ?? [])
    .map((photo) => ({ photo }));
  const filters = isAudit()
    ? el("p.soft.span", "In a random order. Work from the top.")
    : [
        chooser("Which photos", kind(), KINDS, (kind) => filter({ kind }), { id: "by-kind" }),
        towerFilter(),
      ];
  return desk({
    list: { kind: "photo", filters, row, isFixed: isAudit() },
    tools: viewerTools(subject),
    stage: subject ? h(Viewer, { subject, upcoming: next }) : nothingListed(),
    notes:
      photo?.is_removed &&
      el("p.note", "This photo is taken out. It and its findings are in no report."),
    caption: photo && [
      el("b", fileName(photo.name)),
      standing(photo),
      el(
        "span.soft.clip",
        isAudit() ? "Search it, draw what was missed, and press Checked." : towerOf(photo),
      ),
    ],
    decisions: [
      el("div.group", button(check, "yes"), button(uncheck), !isAudit() && button(remove)),
      el("div.group", button(draw), button(judge), button(move)),
    ],
    panel: [isAudit() && auditPanel(), photo && details(photo)],
  });
}

function actions() {
  const photo = currentPhoto();
  const [draft, looking] = [boxInHand(), Object.values(viewerActions(photo && { photo }))];
  if (draft && photo) return [...editorActions(draft, cameraOn({ photo }), photo), ...looking];
  const { toggle, all, range, clear, ...moves } = listActions("photo");
  const toFilters = () => {
    fold("list", false);
    focusField("by-kind");
  };
  const choosing = [
    toggle,
    all,
    range,
    clear,
    { key: "/", title: "Go to the filters", act: toFilters },
  ];
  return [
    ...Object.values(photoActions(photo)),
    ...Object.values(moves),
    ...(isAudit() ? [] : choosing),
    ...looking,
    ...Object.values(foldActions()),
  ];
}

async function load() {
  const needsTitles = state.place.tower && !state.towerTitles.length;
  const loading = loadQueue("photo", query, isAudit() ? readAudit : undefined);
  await Promise.all([loading, needsTitles && readTowerTitles()]);
  need("photo", upcoming()).catch(() => {});
}

/** @param {Decision} [decision] */
async function refresh(decision) {
  await (decision ? loadCurrent("photo") : extendQueue("photo", query()));
  need("photo", upcoming()).catch(() => {});
  // In a large survey the estimate takes a while, and the next decision need not wait for it.
  if (isAudit()) readAudit().catch(() => {});
}

/** @type {PageScreen} */
export const photos = { title: "Photos", key: "p", load, refresh, view, actions };
/** @type {PageScreen} */
export const audit = { ...photos, title: "Audit", key: "a" };
