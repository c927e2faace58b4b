// A tower's strings, each with its best view, its discs, its findings and its other views.
import {
  badge,
  button,
  chooser,
  empty,
  findingBadge,
  remarkNote,
  seenAgainNote,
} from "../../parts/controls.js";
import { discRow } from "../../parts/discs.js";
import { el } from "../../parts/dom.js";
import { closeUp, stringCrop } from "../../parts/pictures.js";
import { repairRow } from "../../parts/repairs.js";
import { capital, counted, flawOf, stringName } from "../../parts/words.js";
import { go } from "../../store/place.js";
import { decide } from "../../store/saving.js";
import { address } from "../../store/server.js";
import { state } from "../../store/state.js";
import { useState } from "../../vendor/hooks.js";
import { h } from "../../vendor/preact.js";

const [OTHER_VIEWS, UNMATCHED, SIGHTINGS] = [4, 12, 3];

/** @param {StringPicture} view @param {number} pixels @param {FindingView[]} findings */
function picture(view, pixels, findings) {
  const marks = findings
    .flatMap(({ id, sightings }) => sightings.map(({ photo }) => ({ id, photo })))
    .filter(({ photo }) => photo.id === view.photo)
    .flatMap(({ id, photo }) => photo.marks.filter((mark) => mark.finding === id));
  const act = () =>
    go({ screen: "photos", kind: "all", tower: state.place.id, id: `${view.photo}` });
  const face = [stringCrop(view, pixels, marks), view.flaw && el("small.flaw", flawOf(view.flaw))];
  return button({ title: "Open this photo", act }, "picture", face);
}

/** @param {{views: StringPicture[], most: number, findings: FindingView[]}} props */
function Gallery({ views, most, findings }) {
  const [isOpen, setOpen] = useState(false);
  const hidden = isOpen || views.length <= most ? 0 : views.length - most + 1;
  return el(
    "div.gallery",
    views.slice(0, views.length - hidden).map((view) => picture(view, 320, findings)),
    hidden > 0 && button({ title: `${hidden} more`, act: () => setOpen(true) }),
  );
}

/** @param {FindingView} finding */
function findingRow(finding) {
  const { id, version, label, status, severity, at_disc, sightings } = finding;
  /** @param {Record<string, string>} body */
  const set = (body) => decide({ verb: "decide", seen: { finding: { [id]: version } }, body });
  /** @param {string} title @param {Status} to @param {string} look */
  const verdict = (title, to, look) =>
    button({ title, pressed: status === to, act: () => set({ status: to }) }, look);
  /** @param {number} [spot] */
  const open = (spot) =>
    go({
      screen: "findings",
      status: "any",
      tower: state.place.id,
      id: `${id}`,
      spot: spot?.toString(),
    });
  const codes = state.overview?.severities.map(([code]) => code) ?? [];
  const rate = (/** @type {string} */ severity) =>
    set(severity ? { status: "confirmed", severity } : { severity });
  return el(
    "li.finding",
    { key: id, "aria-label": `Finding ${id}` },
    el(
      "div.sightings",
      sightings
        .slice(0, SIGHTINGS)
        .map((seen) =>
          button({ title: "Look closely", act: () => open(seen.spot) }, "picture", closeUp(seen)),
        ),
    ),
    el(
      "div.about",
      el(
        "p.clip",
        el("b", `#${id} ${label}`),
        at_disc && `, disc ${at_disc}`,
        el("small", ` ${finding.seen}`),
      ),
      el(
        "p.clip",
        findingBadge(finding),
        finding.note && el("small", { title: finding.note }, ` ${finding.note}`),
      ),
      el(
        "div.line",
        verdict("Confirm", "confirmed", "yes"),
        verdict("Reject", "rejected", "no"),
        chooser("Severity", severity, [["", "not rated"], ...codes], rate),
      ),
      remarkNote(finding.remarks),
      seenAgainNote(finding),
    ),
  );
}

/** @param {FindingView[]} findings */
function damage(findings) {
  /** @param {Status} wanted */
  const having = (wanted) => findings.filter(({ status }) => status === wanted);
  const [confirmed, open] = [having("confirmed"), having("unreviewed")];
  if (open.length) return badge("unreviewed", `${counted(open.length, "finding")} to review`);
  const left = confirmed.filter(({ repair }) => !repair.day);
  if (left.length) return badge("confirmed", counted(left.length, "defect"));
  return badge(confirmed.length ? "repaired" : "no defect seen");
}

/**
 * A row for each work order, which is open while any of its defects is.
 * @param {FindingView[]} findings
 */
function orderRows(findings) {
  const confirmed = findings.filter(({ status }) => status === "confirmed");
  if (!confirmed.length) return findings.slice(0, 1).map((first) => repairRow(first, false));
  return [...new Set(confirmed.map(({ string }) => string))].map((name) => {
    const order = confirmed.filter(({ string }) => string === name);
    return repairRow(order.find(({ repair }) => !repair.day) ?? order[0], true);
  });
}

/** @param {StringView} string @param {number} i */
function card(string, i) {
  const findings = string.findings.flatMap((id) => state.cache.finding.get(id) ?? []);
  const [best, ...others] = string.views;
  const where = [
    findings.map(stringName).find(Boolean),
    string.whereabouts,
    string.discs ? counted(string.discs, "disc") : "discs not counted",
    !string.is_located && "not matched between photos",
  ];
  const isUnjudged = !findings.some(({ status }) => status !== "rejected") && (!best || best.flaw);
  return el(
    "article.string-card",
    { key: `${state.place.id} ${i}` },
    el(
      "header",
      el("h2", best ? `String ${i + 1}` : "On no string"),
      el("span.soft.clip.grow", best && capital(where.filter(Boolean).join(", "))),
      isUnjudged ? badge("could not judge") : damage(findings),
    ),
    best &&
      el(
        "div.looks",
        picture(best, 800, findings),
        h(Gallery, { views: others, most: OTHER_VIEWS, findings }),
      ),
    el(
      "div.line.damage",
      discRow(string.discs, findings),
      el("b.clip", findings.find(({ status }) => status !== "rejected")?.damage),
    ),
    findings.length > 0 && el("ul", findings.map(findingRow)),
    orderRows(findings),
  );
}

/** @param {CarriedView} defect */
function carriedCard(defect) {
  const { id, label, severity, where, carried_from, remarks, repair } = defect;
  return el(
    "article.string-card",
    { key: id },
    el(
      "header",
      el("h2", `Left open by ${carried_from}`),
      el("span.grow"),
      badge(repair.day ? "repaired" : "confirmed", repair.day ? "repaired" : severity),
    ),
    el(
      "div.line",
      el("img.close-up.carried", { src: address(`carried/${id}.jpg`), alt: "" }),
      el(
        "div.stack",
        el("b", capital(label)),
        el("p.soft", where),
        el("p.soft", "No finding of this flight is known to be the same defect."),
      ),
    ),
    remarkNote(remarks),
    repairRow(defect, true),
  );
}

/** @param {TowerView} tower @param {TowerContents | undefined} contents */
export function towerStrings(tower, contents) {
  if (!contents) return el("div.stage");
  const { strings, unmatched, carried } = contents;
  if (!tower.id && !carried.length) {
    return empty(
      "These photos have no tower",
      el("p.soft", "Move each visit to its tower, under Details."),
    );
  }
  if (!strings.length && !unmatched.length && !carried.length) {
    const why = tower.photos ? "No string was found in its photos" : "This tower has no photo";
    return empty(why, el("p.soft", "That doesn't show that it is sound."));
  }
  return el(
    "div.strings",
    { key: tower.id },
    carried.map(carriedCard),
    strings.map(card),
    unmatched.length > 0 &&
      el(
        "article.string-card",
        el("header", el("h2", strings.length ? "Other strings seen" : "Strings seen")),
        el(
          "p.soft",
          "No defect was reported on these. They could not be matched between photos, so " +
            "some may be one string.",
        ),
        h(Gallery, { views: unmatched, most: UNMATCHED, findings: [] }),
      ),
  );
}
