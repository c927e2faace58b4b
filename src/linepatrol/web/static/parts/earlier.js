// Asking whether a finding is an earlier survey's defect, before it becomes a second work order.
import { dropQuestions } from "../store/contexts.js";
import { currentId } from "../store/current.js";
import { goToRow, isOccupied } from "../store/queue.js";
import { decide } from "../store/saving.js";
import { state } from "../store/state.js";
import { button } from "./controls.js";
import { closeDialog, openDialog } from "./dialog.js";
import { el } from "./dom.js";
import { carriedCloseUp, closeUp } from "./pictures.js";
import { capital, onDay } from "./words.js";

/** @typedef {Omit<Command, "place">} Confirmation */

/** @param {FindingView} finding @param {CarriedView} defect @param {Confirmation} [waiting] */
function same(finding, defect, waiting) {
  const from = state.place;
  /** @param {Decision} decision */
  function onSaved({ findings: [made], versions }) {
    closeDialog();
    for (const { id } of [finding, defect]) dropQuestions(id, () => true);
    const severity = waiting?.body.severity;
    const seen = { finding: { [made]: versions.finding?.[made] ?? 0 } };
    if (severity) decide({ verb: "decide", seen, body: { status: "confirmed", severity } });
    const isOnIt = from.screen === "findings" && state.place.screen === "findings";
    return isOnIt && currentId() === finding.id && goToRow(made);
  }
  /** @param {number} version */
  function join(version) {
    const seen = { finding: { [finding.id]: version, [defect.id]: defect.version } };
    decide({ verb: "join", seen, body: {}, onSaved });
  }
  if (finding.status !== "rejected") return join(finding.version);
  // A rejected finding can't be joined.
  decide({
    verb: "decide",
    seen: { finding: { [finding.id]: finding.version } },
    body: { status: "unreviewed" },
    onSaved: ({ versions }) => join(versions.finding?.[finding.id] ?? 0),
  });
}

/** @param {FindingView} finding @param {CarriedView} defect @param {Confirmation} [waiting] */
function another(finding, defect, waiting) {
  /** @param {Decision} decision */
  function onSaved({ versions }) {
    closeDialog();
    dropQuestions(finding.id, ({ id }) => id === defect.id);
    const version = versions.finding?.[finding.id] ?? 0;
    const seen = { finding: { [finding.id]: version } };
    if (waiting) decideOrAsk({ ...finding, version }, { ...waiting, seen });
  }
  const seen = { finding: { [finding.id]: finding.version, [defect.id]: defect.version } };
  decide({ verb: "tell-apart", seen, body: { finding: finding.id }, onSaved });
}

/** @param {FindingView} finding @param {CarriedView} defect @param {Confirmation} [waiting] @param {Child} [more] */
function question(finding, defect, waiting, more) {
  const { label, severity, where, carried_from, repair } = defect;
  const disabled = state.commands.length > 0;
  const order = `Work order ${repair.work_order}`;
  return el(
    "div.question",
    { key: defect.id, role: "group", "aria-label": order },
    el("figure", carriedCloseUp(defect), el("figcaption.clip", `Then: ${carried_from}`)),
    el("figure", closeUp(finding.sightings[0]), el("figcaption.clip", "Now")),
    el(
      "div.stack",
      el("b", `Is this the defect that ${carried_from} found?`),
      el(
        "p.soft",
        `${order}: ${[label, severity, where].filter(Boolean).join(", ")}.`,
        repair.day && ` Marked as repaired on ${onDay(repair.day)}.`,
      ),
      el(
        "div.line.wrap",
        button({ title: "Same defect", disabled, act: () => same(finding, defect, waiting) }),
        button({ title: "Another defect", disabled, act: () => another(finding, defect, waiting) }),
        more,
      ),
    ),
  );
}

/** @param {FindingView} finding @param {CarriedView[]} defects @param {Confirmation} [waiting] */
export function askAbout(finding, defects, waiting) {
  const body = () => [
    el(
      "p",
      finding.whereabouts && `${capital(finding.whereabouts)}. `,
      waiting && "It is not confirmed yet. ",
      "The same defect keeps its work order. Another defect gets its own.",
    ),
    defects.map((defect) => question(finding, defect, waiting)),
  ];
  openDialog(`Finding ${finding.id} may have been found before`, body, true);
}

/** Under the finding. @param {FindingView} finding @param {CarriedView[]} defects */
export function questionNote(finding, defects) {
  if (!defects.length || finding.status === "rejected" || finding.carried_from) return null;
  const enlarge = { title: "Larger pictures", act: () => askAbout(finding, defects) };
  return el(
    "div.note.warn.questions",
    defects.map((defect) => question(finding, defect, undefined, button(enlarge, "link"))),
  );
}

/**
 * The server confirms no finding that may be an earlier defect. If that was the one on show, this
 * asks, and confirms it once that is answered.
 * @param {FindingView} finding @param {Confirmation} command
 */
export function decideOrAsk(finding, command) {
  const { screen, id } = state.place;
  /** @param {Decision} decision */
  function onSaved(decision) {
    const defects = decision.left_out?.[finding.id];
    if (!defects || command.usesSelection) return command.onSaved?.(decision);
    const isStillHere = state.place.screen === screen && state.place.id === id;
    if (isStillHere && !isOccupied()) askAbout(finding, defects, command);
  }
  return decide({ ...command, onSaved });
}
