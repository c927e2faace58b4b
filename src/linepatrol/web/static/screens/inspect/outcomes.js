// What became of every file that the survey was given.
import { badge, button } from "../../parts/controls.js";
import { el } from "../../parts/dom.js";
import { capital, counted, fileName, flawOf, number } from "../../parts/words.js";
import { forgetMissing } from "../../store/intake.js";
import { isInspecting, readOverview } from "../../store/overview.js";
import { enter, go, shift } from "../../store/place.js";
import { decide } from "../../store/saving.js";
import { get } from "../../store/server.js";
import { state, update } from "../../store/state.js";

const PAGE = 50;
const ADVICE =
  "Copy it from the card again and press Start, or else take it out. Until then, reports are drafts.";
const [UNREADABLE, OUT] = ["unreadable", "taken out"];

/** Each outcome's name, its colour, and what it means. @type {Record<string, string[]>} */
const OUTCOMES = {
  "not copied": ["not copied", "bad", "The drop stopped before this file. Drop it again."],
  waiting: ["not inspected yet", "warn", "The inspection has not reached it."],
  unreadable: ["could not be read", "bad"],
  "too poor": ["too poor to judge", "warn"],
  "no string": ["no string seen", "warn", "Defects may be missed in it."],
  findings: ["with findings", "confirmed"],
  "nothing seen": ["no defect seen", "checked"],
  copy: ["copy of another", "plain", "It counts once."],
  thermal: ["thermal", "plain", "Kept beside its photo. No temperature is read."],
  skipped: ["skipped", "plain"],
  "taken out": ["taken out", "plain", "It counts for nothing, even if it is inspected again."],
  "not a photo": ["not a photo", "plain", "It is no picture, so it was not inspected."],
};

const first = () => Number(state.place.from ?? 0);
let latest = 0;

export async function readOutcomes() {
  const turn = ++latest;
  /** @type {FileOutcomes} */
  const outcomes = await get("files", {
    outcome: state.place.outcome,
    start: first(),
    count: PAGE,
  });
  if (turn !== latest) return;
  update({ outcomes });
  // The last file of a kind, or of a page, may have been taken out or put back.
  const { screen, outcome, from } = state.place;
  if (screen === "inspect" && !outcomes.files.length && (outcome || from)) {
    await shift({ outcome: from ? outcome : undefined, from: undefined });
  }
}

/** @param {FileOutcome[]} files @param {boolean} removed */
function remove(files, removed) {
  const body = { paths: files.map(({ path }) => path), removed };
  decide({ verb: "remove-files", route: "files/removal", seen: {}, body, onSaved: readOverview });
}

/** @param {FileOutcome} file */
function removal(file) {
  if (![UNREADABLE, OUT].includes(file.outcome)) return null;
  const words = file.outcome === OUT ? "Put back" : "Take out";
  const action = {
    title: `${words} ${fileName(file.path)}`,
    disabled: state.commands.length > 0,
    act: () => remove([file], file.outcome !== OUT),
  };
  return button(action, "small", words);
}

/** @param {FileOutcome} file */
function fileRow(file) {
  const { path, outcome, reason, photo } = file;
  const [name, tone, meaning] = OUTCOMES[outcome];
  const why =
    !reason || ["waiting", "not copied", OUT].includes(outcome) ? meaning : capital(flawOf(reason));
  const shown = path.split(/[/\\]/).slice(-2).join("/");
  const open = () =>
    go({ screen: "photos", kind: outcome === OUT ? "removed" : "all", id: `${photo}` });
  return el(
    "tr",
    el(
      "td.path",
      { title: path },
      photo ? button({ title: fileName(path), about: path, act: open }, "link", shown) : shown,
    ),
    el("td", badge(tone, name), removal(file)),
    el("td.soft", why, outcome === UNREADABLE && `. ${ADVICE}`),
  );
}

/** @param {Overview} overview @param {FileOutcomes} outcomes */
export function outcomesCard(overview, { counts, files }) {
  const { inspected, not_inspected: unread, unreviewed, confirmed } = overview;
  const chosen = state.place.outcome;
  const total = counts
    .filter(([code]) => !chosen || code === chosen)
    .reduce((sum, [, count]) => sum + count, 0);
  /** @param {string} title @param {number} by @param {boolean} disabled */
  const turn = (title, by, disabled) =>
    button(
      { title, disabled, repeats: true, act: () => shift({ from: `${first() + by}` }) },
      "small",
    );
  const canForget =
    !isInspecting() &&
    !state.copying &&
    ["not copied", "waiting", UNREADABLE].includes(chosen ?? "");
  const toFindings = () => go({ screen: "findings" });
  return el(
    "section.card.stack.outcomes",
    el("h2", `Inspected ${number(inspected)} of ${counted(inspected + unread, "photo")}`),
    el(
      "p.soft",
      `${counted(unreviewed, "finding")} to review, and ${number(confirmed)} confirmed.`,
    ),
    el(
      "div.line.wrap",
      button({ title: "Review the findings", disabled: !inspected, act: toFindings }, "main"),
      button({ title: "See the towers", disabled: !inspected, act: () => enter("towers") }),
    ),
    el("h3", "Every file given"),
    el(
      "div.line.wrap",
      counts.map(([code, count]) => {
        const [name, tone] = OUTCOMES[code];
        const act = () => shift({ outcome: code === chosen ? undefined : code, from: undefined });
        const title = `${number(count)} ${name}`;
        return button({ title, pressed: code === chosen, act }, "small", badge(tone, title));
      }),
    ),
    canForget &&
      button({ title: "Stop counting the files that are not there", act: forgetMissing }),
    files.length > 1 &&
      files.every(({ outcome }) => outcome === UNREADABLE) &&
      button({ title: `Take out these ${files.length} files`, act: () => remove(files, true) }),
    total > PAGE &&
      el(
        "div.ends",
        el(
          "small",
          `${number(first() + 1)} to ${number(first() + files.length)} of ${number(total)}`,
        ),
        turn("Earlier", -PAGE, !first()),
        turn("Later", PAGE, first() + PAGE >= total),
      ),
    el("table", el("tbody", files.map(fileRow))),
  );
}
