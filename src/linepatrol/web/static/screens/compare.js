// What has changed since an earlier survey of the same line.
import { badge, button, empty, faultNote } from "../parts/controls.js";
import { el } from "../parts/dom.js";
import { browse } from "../parts/folders.js";
import { capital, counted, fileName, number } from "../parts/words.js";
import { go, shift } from "../store/place.js";
import { address, post } from "../store/server.js";
import { faultOf, state, update } from "../store/state.js";

const AT_ONCE = 60;

/** @type {Record<string, string>} */
const MEANINGS = {
  new: "Only this flight shows it.",
  persisting: "Both flights show it.",
  unmatched: "It may be an earlier defect, or new damage.",
  gone: "A person has searched the tower's new photos, and it is not there.",
  "not seen again": "This flight does not prove that it is gone.",
};

/** @param {boolean} [isForced] */
async function compare(isForced = false) {
  const { earlier } = state.place;
  const { last_step, inspected } = state.overview ?? {};
  const asOf = [earlier, last_step, inspected].join();
  if (!earlier || (state.comparison?.asOf === asOf && !isForced)) return;
  /** @type {NonNullable<State["comparison"]>} */
  const comparison = { asOf };
  update({ comparison });
  try {
    comparison.made = await post("comparisons", { earlier });
  } catch (error) {
    Object.assign(comparison, { fault: faultOf(error), asOf: "" });
  }
  update();
}

/** @returns {Action} */
const choosing = () => ({
  key: "c",
  title: "Choose the earlier survey…",
  act: () =>
    browse("The earlier survey", {
      wanted: "survey",
      start: state.overview?.folder.replace(/[^/\\]+$/, "") ?? "",
      choose: (earlier) => go({ screen: "compare", earlier }),
    }),
});

/** @param {Comparison} made @param {number} index @param {"before" | "after"} when */
function side({ name, changes }, index, when) {
  const shown = changes[index][when];
  if (!shown)
    return el("figure", el("div.close-up"), el("figcaption", `${capital(when)}: no finding`));
  const { finding, status, rating, damage } = shown;
  const words = finding
    ? [`finding ${finding}`, status, rating, damage].filter(Boolean).join(", ")
    : "the same string, with no finding";
  const src = address(`comparisons/${name}/${index}/${when}.jpg`);
  return el(
    "figure",
    el("img.close-up", { src, alt: "Its picture can't be shown", loading: "lazy" }),
    el("figcaption", `${capital(when)}: ${words}`),
  );
}

/** @param {Comparison} made @param {number} index */
function card(made, index) {
  const { kind, label, where, why, after } = made.changes[index];
  const id = after?.finding;
  const act = () => go({ screen: "findings", status: "any", id: `${id}` });
  return el(
    "article.card.stack",
    { key: index },
    el(
      "div.line.opening",
      badge(kind),
      el("b.grow.clip", capital(label)),
      id && button({ title: `Open finding ${id}`, act }, "small"),
    ),
    el("div.pairs", side(made, index, "before"), side(made, index, "after")),
    where && el("p", capital(where)),
    why && el("p.soft", `${capital(why)}.`),
  );
}

/** @param {Comparison} made */
function result(made) {
  const { kind: only, most = AT_ONCE } = state.place;
  const wanted = [...made.changes.keys()].filter((i) => !only || made.changes[i].kind === only);
  /** @type {Map<string, number[]>} */
  const byTower = new Map();
  for (const i of wanted.slice(0, Number(most))) {
    const { tower } = made.changes[i];
    byTower.set(tower, [...(byTower.get(tower) ?? []), i]);
  }
  /** @param {[string, number]} count */
  function tile([kind, count]) {
    const pressed = kind === only;
    const act = () => shift({ kind: pressed ? undefined : kind, most: undefined });
    const face = [el("b", number(count)), badge(kind), el("small", MEANINGS[kind])];
    return button({ title: `${count} ${kind}`, pressed, act }, "tile", face);
  }
  const rest = wanted.length - Number(most);
  const more = () => shift({ most: `${Number(most) + AT_ONCE}` });
  return [
    made.warnings.map((warning) => el("p.note.warn", warning)),
    el("div.tiles", made.counts.map(tile)),
    !wanted.length && el("p.soft", only ? `No defect is ${only}.` : "Neither survey has a defect."),
    [...byTower].map(([tower, own]) =>
      el(
        "section.stack",
        { key: tower },
        el("h2", tower === "no tower" ? "No tower" : `Tower ${tower}`),
        el(
          "div.cards",
          own.map((i) => card(made, i)),
        ),
      ),
    ),
    rest > 0 && button({ title: `Show more: ${counted(rest, "change")} left`, act: more }),
  ];
}

function view() {
  const { earlier } = state.place;
  if (!earlier) {
    return empty(
      "Compare with an earlier survey",
      el(
        "p.soft",
        "See which defects of this line are new, persist or are gone. Neither survey is changed.",
      ),
      button(choosing(), "main"),
    );
  }
  const { made, fault } = state.comparison ?? {};
  return el(
    "div.sheet.comparison",
    el(
      "div.line.wrap",
      el("h1.grow.clip", { title: earlier }, `Changes since ${fileName(earlier)}`),
      button({ title: "Compare again", disabled: !made && !fault, act: () => compare(true) }),
      button(choosing()),
    ),
    faultNote(fault),
    made ? result(made) : !fault && [el("p.soft", "Comparing…"), el("progress")],
  );
}

/** @type {PageScreen} */
export const comparing = {
  title: "Compare",
  key: "",
  load: () => compare(),
  refresh: (decision) => compare(Boolean(decision)),
  view,
  actions: () => [choosing()],
};
