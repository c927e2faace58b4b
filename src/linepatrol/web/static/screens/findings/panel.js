// The details of the finding on show.
import { entryChooser, titleOf } from "../../parts/catalogue.js";
import { badge, button, field, historyList, section } from "../../parts/controls.js";
import { discRow } from "../../parts/discs.js";
import { el } from "../../parts/dom.js";
import { closeUp, previewOf, thermalFrame } from "../../parts/pictures.js";
import { repairRow } from "../../parts/repairs.js";
import { capital, counted, scoreOf, towerOf } from "../../parts/words.js";
import { boxInHand, draftField } from "../../store/drafts.js";
import { go, shift } from "../../store/place.js";
import { state } from "../../store/state.js";
import { h } from "../../vendor/preact.js";
import { findingActions, relabel, subjectOf } from "./deciding.js";
import { findMoreAction } from "./searching.js";
import { OtherViews } from "./views.js";

/** @type {TextField[]} */
const PLACE = ["circuit", "phase", "position", "disc"];

/** @param {FindingView} finding */
const isCounting = (finding) =>
  [finding, ...finding.beside].some((it) => it.status === "unreviewed");

/**
 * It is saved when it is left. It is off while decisions go to a selection or to a new box.
 * @param {FindingView} finding @param {TextField} name
 */
function text(finding, name) {
  const title = `The ${name} of finding ${finding.id}`;
  return field(
    capital(name),
    el(name === "note" ? "textarea" : "input", {
      ...draftField("finding", finding, name, finding[name], title),
      id: name,
      disabled: state.selection.size > 0 || boxInHand()?.spot === null,
      maxLength: name === "note" ? 5000 : 60,
      inputMode: name === "disc" ? "numeric" : "text",
    }),
  );
}

/** @param {FindingView} finding */
function labelChooser(finding) {
  const [{ size }, box] = [state.selection, boxInHand()];
  const choose = (/** @type {string} */ label) => label && relabel(finding, label);
  const own = size ? ["", `for the ${size} selected`] : [finding.label];
  const [value, unlisted] = box?.spot === null ? [box.label] : own;
  return field("Label", entryChooser("Label", value, choose, unlisted));
}

/** @param {FindingView} finding */
function views(finding) {
  const shown = subjectOf(finding).sighting;
  return el(
    "div.views",
    finding.sightings.map((sighting, i) => {
      const act = () => shift({ spot: `${sighting.spot}` });
      const action = {
        title: `View ${i + 1}`,
        about: sighting.photo.name,
        pressed: sighting === shown,
        act,
      };
      return button(action, "picture", closeUp(sighting));
    }),
  );
}

/** @param {FindingView} finding */
function itsString(finding) {
  const { tower_id, beside, whereabouts, discs, damage } = finding;
  const toTower = () => go({ screen: "towers", view: "strings", id: `${tower_id ?? 0}` });
  return section(
    damage || discs ? "Its string" : "Its place",
    button({ title: `See all strings of ${towerOf(finding)}`, act: toTower }),
    repairRow(finding, finding.status === "confirmed"),
    discRow(discs, [finding]),
    finding.status !== "rejected" &&
      damage &&
      el("p", el("b", damage), isCounting(finding) && ", if its unreviewed findings are real"),
    whereabouts && el("p.soft", capital(whereabouts)),
    beside.length > 0 && el("p.soft", `${counted(beside.length, "other finding")} on this string:`),
    el(
      "div.line.wrap",
      beside.map(({ finding, label, status }) => {
        const act = () => shift({ id: `${finding}`, spot: undefined });
        return button(
          { title: `Finding ${finding}`, act },
          "small",
          badge(status, `#${finding} ${label}`),
        );
      }),
    ),
  );
}

/** What varies in height comes last, so that no control moves. @param {FindingView} finding */
export function findingPanel(finding) {
  const { named } = findingActions(finding);
  const { photo, sighting } = subjectOf(finding);
  const tools = [named.adjust, named.draw, named.split, named.join, named.heat, named.photo];
  return [
    el(
      "section.stack",
      el(
        "h2.clip",
        capital(titleOf(finding.label)),
        el("small", ` finding ${finding.id}, ${scoreOf(finding)}`),
      ),
      el("div.line.bottom", labelChooser(finding), button(named.label), button(named.reset)),
      text(finding, "note"),
      el("div.even", ...PLACE.map((name) => text(finding, name))),
    ),
    el(
      "section.stack",
      el(
        "div.pairs",
        tools.map((tool) => button(tool)),
      ),
      button(findMoreAction(finding)),
      el("h3", capital(finding.seen)),
      views(finding),
      h(OtherViews, { key: finding.id, id: finding.id }),
    ),
    itsString(finding),
    section(
      "In its photo",
      photo.doubt && el("p.note.warn", `Check the tower: ${photo.doubt}.`),
      el("img.inset", { src: previewOf(sighting, "whole"), alt: "Where it is in the photo" }),
      el("small.path", { title: photo.path }, photo.name),
      thermalFrame(photo),
    ),
    finding.history.length > 0 && section("History", historyList(finding.history)),
  ];
}
