// The audit's instructions and its estimate, in an inspector's words.
import { button } from "../../parts/controls.js";
import { el } from "../../parts/dom.js";
import { counted, number, percent } from "../../parts/words.js";
import { currentId } from "../../store/current.js";
import { goToRow } from "../../store/queue.js";
import { get } from "../../store/server.js";
import { state, update } from "../../store/state.js";

/** Why there is no miss rate yet. @type {Record<string, string>} */
const WITHHELD = {
  "queue open": "Review every finding to learn what share of the defects that is.",
  "rejected unchecked":
    "Go on to a photo whose findings you rejected, to learn what share of the defects that is.",
  "no defect": "No defect is known in this flight, so there is no share to give.",
};
let [latest, answered] = [0, 0];

/** Gives the photo to search next. */
export async function readAudit() {
  const turn = ++latest;
  update();
  /** @type {AuditProgress} */
  const audit = await get("audit");
  if (turn === latest) {
    answered = turn;
    update({ audit });
  }
  return audit.next;
}

/** @param {Audit} result */
function estimate(result) {
  const { sample, unflagged, missed, miss_rate: rate, left_out } = result;
  const [likely, least, most] = result.missed_in_all;
  const range =
    least === most
      ? ""
      : ` It could be from ${number(least)} to ${number(most)}; searching more narrows that.`;
  const spread =
    rate && rate[1] !== rate[2] ? ` (from ${percent(rate[1])} to ${percent(rate[2])})` : "";
  return [
    el("progress", { max: unflagged, value: sample, "aria-hidden": true }),
    el(
      "p",
      `You have searched ${number(sample)} of ${counted(unflagged, "photo")},`,
      ` and found a missed defect in ${number(missed)}.`,
    ),
    el(
      "p",
      el(
        "b",
        `${range ? "About " : ""}${counted(Math.round(likely), "photo")}`,
        " in all with a missed defect.",
      ),
      range,
    ),
    rate
      ? el(
          "p",
          el("b", `The program missed ${percent(rate[0])} of the photos with a defect`),
          `${spread}.`,
        )
      : el("p.soft", WITHHELD[result.withheld ?? "no defect"]),
    el(
      "small",
      `Only ${result.labels.join(" and ")} count here. The ranges are right 19 times in 20.`,
      left_out > 0 && ` Left out, as they can't be judged: ${counted(left_out, "photo")}.`,
    ),
  ];
}

export function auditPanel() {
  const { next = null, result = null } = state.audit ?? {};
  const toNext = {
    title: "Go to the first unchecked photo",
    disabled: next === null || next === currentId(),
    act: () => next && goToRow(next),
  };
  return [
    el(
      "section.stack",
      el("h2", "What did the program miss?"),
      el(
        "p.soft",
        "It caught nothing in these photos. Search each one, draw any defect that you see, " +
          "and press Checked. Skip none: photos after a gap don't count.",
      ),
      button(toNext),
    ),
    el(
      "section.stack",
      el("h3", answered === latest ? "So far" : "Working it out…"),
      result ? estimate(result) : el("p.soft", "Check the first photo to start."),
    ),
  ];
}
