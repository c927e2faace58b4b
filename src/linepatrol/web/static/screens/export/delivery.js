// The report's details, the whole delivery, and the workbook that comes back.
import { badge, button, chooser, faultNote, field } from "../../parts/controls.js";
import { el } from "../../parts/dom.js";
import { browse } from "../../parts/folders.js";
import { capital, counted, fileName, number } from "../../parts/words.js";
import { draftField } from "../../store/drafts.js";
import { decide, whenSaved } from "../../store/saving.js";
import { get, post } from "../../store/server.js";
import { attempt, faultOf, state, update } from "../../store/state.js";
import { useLayoutEffect, useRef } from "../../vendor/hooks.js";
import { h } from "../../vendor/preact.js";

export async function readDetails() {
  /** @type {DetailView[]} */
  const details = await get("details");
  for (const detail of details) state.cache.detail.set(detail.id, detail);
  update();
}

export function detailsCard() {
  const fields = [...state.cache.detail.values()].map((detail) => {
    const label = detail.name === "flown" ? "Flight dates" : capital(detail.name);
    const draft = draftField("detail", detail, "text", detail.text, `The report's ${detail.name}`);
    return field(label, el("input", { ...draft, maxLength: 200 }));
  });
  return el(
    "section.card.stack",
    el("h2", "On the report's first page"),
    el("div.details", fields),
  );
}

/** @param {State["delivery"]} changes */
const change = (changes) => update({ delivery: { ...state.delivery, ...changes } });
const output = () => state.delivery.output ?? `${state.overview?.folder}-delivery`;

async function write() {
  const { survey } = state.place;
  change({ isWriting: true, written: undefined, fault: undefined });
  await whenSaved();
  /** @type {State["delivery"]} */
  let outcome;
  try {
    if (Object.values(state.drafts).some((draft) => "field" in draft || draft.isTouched)) {
      throw new Error("First save or discard what is not saved: see the bottom of the page.");
    }
    const { severity, paper } = state.delivery;
    outcome = { written: await post("delivery", { output: output(), severity, paper }) };
  } catch (error) {
    outcome = { fault: faultOf(error) };
  }
  if (survey === state.place.survey) change({ isWriting: false, ...outcome });
}

/** @returns {Action} */
export const writeAction = () => ({
  key: "d",
  title: "Write the delivery",
  disabled: state.delivery.isWriting,
  act: () => attempt(write),
});

/** @param {Delivered} delivered */
function result({ folder, files, photos, not_copied: missing, earlier, is_draft, is_complete }) {
  const contents = `${files.map(fileName).join(", ")} and ${counted(photos, "photo")}`;
  const what = is_draft ? "A draft" : "The delivery";
  return [
    is_complete
      ? el("p.note.good", `${what} is in ${folder}: ${contents}.`)
      : el(
          "p.note.bad",
          `${what} in ${folder} is not complete. Photos missing: ${number(missing.length)}, such as `,
          `${missing[0]}. Put the card back, or find them with linepatrol relink, and write it again.`,
        ),
    earlier && el("small", `The earlier delivery differed, and is kept in ${earlier}.`),
  ];
}

export function deliveryCard() {
  const { unreviewed = 0, not_inspected: unread = 0, severities = [] } = state.overview ?? {};
  const { name, can_resume, inspected } = state.overview ?? {};
  const { severity = "", paper = "", isWriting, written, fault } = state.delivery;
  const gaps = [
    unreviewed > 0 && `${counted(unreviewed, "finding")} unreviewed`,
    unread > 0 && `${counted(unread, "file")} not inspected`,
    can_resume && "an inspection unfinished",
    !inspected && !unread && !can_resume && "no photo inspected",
  ].filter(Boolean);
  /** @param {string} parent */
  const choose = (parent) =>
    change({ output: `${parent}${parent.includes("\\") ? "\\" : "/"}${name}-delivery` });
  const pick = () =>
    browse("Make the delivery's folder in", { wanted: "folder", start: "", choose });
  /** @type {[string, string][]} */
  const grades = severities
    .slice(0, -1)
    .map(([code], i) => [code, i ? `${code} and graver` : `only ${code}`]);
  /** @type {[string, string][]} */
  const papers = [
    ["", "as in the profile"],
    ["a4", "A4"],
    ["letter", "Letter"],
  ];
  return el(
    "section.card.stack",
    el("h2", "The whole delivery"),
    el("p.soft", "The report, the workbook, map files and the photos, in one folder."),
    el(
      "div.line.bottom",
      field(
        "Save in",
        el("input", {
          value: output(),
          onInput: (event) => change({ output: event.currentTarget.value }),
        }),
      ),
      button({ title: "Browse for the delivery's folder", act: pick }, "", "Browse…"),
    ),
    el(
      "div.even.bottom",
      field(
        "Severity",
        chooser("Severity", severity, [["", "all findings"], ...grades], (severity) =>
          change({ severity }),
        ),
      ),
      field(
        "Paper",
        chooser("Paper", paper, papers, (paper) => change({ paper })),
      ),
      button(writeAction(), "main"),
    ),
    isWriting && el("progress", { "aria-label": "Writing the delivery" }),
    faultNote(fault),
    written && result(written),
    !written &&
      gaps.length > 0 &&
      el("p.note.warn", `With ${gaps.join(" and ")}, everything is marked as a draft.`),
  );
}

/** @param {string} returned */
function readReturned(returned) {
  update({ returned: null });
  /** @param {Decision} decision */
  function onSaved(decision) {
    // With nothing to undo, the Undo beside a message would be taken for this one's.
    const message = decision.step ? state.message : "";
    update({ returned: /** @type {Returned} */ (decision), message });
  }
  decide({ verb: "returned", route: "returned", seen: {}, body: { returned }, onSaved });
}

/** @param {Returned} returned */
function Changes({ summary, orders, warnings }) {
  const element = useRef(/** @type {HTMLElement | null} */ (null));
  useLayoutEffect(() => void element.current?.scrollIntoView({ block: "nearest" }), []);
  /** @param {RepairedOrder} order */
  const row = ({ work_order, tower, is_open }) =>
    el(
      "li",
      `Work order ${work_order} at ${tower}: `,
      is_open ? badge("warn", "still open, with damage that is not covered") : badge("repaired"),
    );
  return el(
    "div.stack",
    { ref: element },
    el("p", el("b", `${summary}.`)),
    warnings.map((warning) => el("p.note.warn", warning)),
    orders.length > 0 && el("ul.changes", orders.map(row)),
  );
}

export function returnedCard() {
  const act = () =>
    browse("Choose the returned workbook", {
      wanted: "file",
      suffixes: [".xlsx", ".csv"],
      start: "",
      choose: readReturned,
    });
  return el(
    "section.card.stack",
    { id: "returned" },
    el(
      "div.line",
      el("p.soft.grow", "Has the utility filled in “Repaired on”?"),
      button({ title: "Read its workbook…", act }),
    ),
    state.returned && h(Changes, state.returned),
  );
}
