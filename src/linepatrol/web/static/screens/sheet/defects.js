// Under the string sheet: what earlier surveys left open, and the tower's findings by work order.
import {
  badge,
  button,
  chooser,
  findingBadge,
  remarkNote,
  seenAgainNote,
} from "../../parts/controls.js";
import { el } from "../../parts/dom.js";
import { decideOrAsk } from "../../parts/earlier.js";
import { carriedCloseUp, closeUp } from "../../parts/pictures.js";
import { repairRow } from "../../parts/repairs.js";
import { capital, counted, stringName } from "../../parts/words.js";
import { go } from "../../store/place.js";
import { state } from "../../store/state.js";

const SIGHTINGS = 3;

/** @param {number} id @param {number} [spot] */
export function openFinding(id, spot) {
  go({
    screen: "findings",
    status: "any",
    tower: state.place.id,
    id: `${id}`,
    spot: spot?.toString(),
  });
}

/** @param {FindingView} finding */
function findingRow(finding) {
  const { id, version, label, status, severity, at_disc, sightings } = finding;
  /** @param {Record<string, string>} body */
  const set = (body) =>
    decideOrAsk(finding, { verb: "decide", seen: { finding: { [id]: version } }, body });
  /** @param {string} title @param {Status} to @param {string} look */
  const verdict = (title, to, look) =>
    button({ title, pressed: status === to, act: () => set({ status: to }) }, look);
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
          button(
            { title: "Look closely", act: () => openFinding(id, seen.spot) },
            "picture",
            closeUp(seen),
          ),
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

/** Its order is open while any of its defects is. @param {FindingView[]} findings Of one order. */
function orderCard(findings) {
  const [first] = findings;
  const confirmed = findings.filter(({ status }) => status === "confirmed");
  const place = first.whereabouts.replace(/(, )?disc \d+ from the tower end$/, "");
  const where = [stringName(first), place].filter(Boolean).join(", ");
  const standing = confirmed.find(({ repair }) => !repair.day) ?? confirmed[0] ?? first;
  return el(
    "article.defect-card",
    { key: first.id },
    el(
      "header",
      el("b.clip.grow", capital(where || "its place is not known")),
      el("span.soft", findings.find(({ status }) => status !== "rejected")?.damage),
    ),
    el("ul", findings.map(findingRow)),
    repairRow(standing, confirmed.length > 0),
  );
}

/** @param {CarriedView} defect */
function carriedCard(defect) {
  const { id, label, severity, where, carried_from, remarks, repair } = defect;
  return el(
    "article.defect-card",
    { key: id },
    el(
      "header",
      el("h2", `Left open by ${carried_from}`),
      el("span.grow"),
      badge(repair.day ? "repaired" : "confirmed", repair.day ? "repaired" : severity),
    ),
    el(
      "div.line",
      el("div.carried", carriedCloseUp(defect)),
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

/** @param {TowerContents} contents */
export function towerDefects({ findings, carried }) {
  const latest = findings.map((finding) => state.cache.finding.get(finding.id) ?? finding);
  const orders = [...new Set(latest.map(({ string }) => string))];
  return [
    carried.length > 0 && el("h3", { id: "carried" }, "From earlier surveys"),
    carried.map(carriedCard),
    findings.length > 0 && el("h3", counted(findings.length, "finding")),
    orders.map((order) => orderCard(latest.filter(({ string }) => string === order))),
  ];
}

/** They come after the strings, so they may be out of sight. @param {TowerContents} contents */
export function carriedLink({ carried }) {
  const { length } = carried.filter(({ repair }) => !repair.day);
  const act = () => document.getElementById("carried")?.scrollIntoView();
  return (
    length > 0 && button({ title: `${counted(length, "earlier defect")} left open`, act }, "link")
  );
}
