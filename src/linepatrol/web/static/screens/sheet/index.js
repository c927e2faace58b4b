// The string sheet: a tower's strings as straightened strips, one under another.
import { badge, button, empty } from "../../parts/controls.js";
import { el } from "../../parts/dom.js";
import { capital, counted, flawOf } from "../../parts/words.js";
import { go } from "../../store/place.js";
import { state, update } from "../../store/state.js";
import { useLayoutEffect } from "../../vendor/hooks.js";
import { h } from "../../vendor/preact.js";
import { countDiscs, drawOnDisc, nameOf, rename } from "./correcting.js";
import { openFinding, towerDefects } from "./defects.js";
import { forgetShown, showingOf, WatchedStrip } from "./shown.js";
import { markWords, stripAddress, stripMarks } from "./strip.js";
import { takeBackLook } from "./vouching.js";

/** So many strips share one screen. More are scrolled to. */
const MOST_ROWS = 9;

/** @returns {Action} */
export const enlargeAction = () => ({
  key: "f",
  title: "Large strips",
  about: "Strips as wide as the sheet, or a whole tower on one screen",
  pressed: state.hasLargeStrips,
  act: () => update({ hasLargeStrips: !state.hasLargeStrips }),
});

/** Its findings, and the alarms that are none. @param {StringView} string */
function chips({ findings, strips }) {
  const marks = strips[0].marks;
  const rejected = marks.flatMap(({ finding, status }) => (status === "rejected" && finding) || []);
  const overruled = marks.filter(({ finding }) => !finding);
  return [
    [...findings, ...rejected].map((id) => {
      const finding = state.cache.finding.get(id);
      const about = finding && capital(`${finding.label}, ${finding.status}`);
      const look = finding?.repair.day ? "repaired" : (finding?.status ?? "");
      const action = { title: `Finding ${id}`, about, act: () => openFinding(id) };
      return button(action, "link", badge(look, `#${id}`));
    }),
    overruled.length > 0 &&
      el(
        "span.soft",
        { title: overruled.map(markWords).join("; ") },
        `${overruled.length} overruled`,
      ),
  ];
}

/** @param {TowerContents} contents @param {StringView} string */
function standing(contents, string) {
  const { looked_by, state } = string;
  if (!looked_by) return el("span.standing-of", { "data-state": state }, state);
  const about = `${looked_by} has looked along it. Click to take that back`;
  const action = { title: "Take back the look", about, act: () => takeBackLook(contents, string) };
  const words = state === "seen" ? "✓ looked along" : `✓ ${state}`;
  return button(
    action,
    "link",
    el("span.standing-of", { "data-state": state === "seen" ? "checked" : state }, words),
  );
}

/** @param {TowerContents} contents @param {StringView} string */
function row(contents, string) {
  const { key, where, kind, discs, missing, is_oriented, strips } = string;
  const count = discs ? counted(discs, "disc") : "no count";
  const naming = {
    title: `Rename ${nameOf(string)}`,
    about: `${capital(where || nameOf(string))}. Click to rename it`,
  };
  const counting = {
    title: `Correct the count: ${count}`,
    act: () => countDiscs(contents, string),
  };
  /** @param {Strip} strip */
  function view(strip) {
    const onCell = (/** @type {number} */ i) => drawOnDisc(contents, string, strip, i);
    const act = () =>
      go({ screen: "photos", kind: "all", tower: `${contents.id}`, id: `${strip.photo}` });
    return el(
      "div.view",
      { key: stripAddress(strip) },
      h(WatchedStrip, { strip }, stripMarks(string, strip, onCell, openFinding)),
      button({ title: `Open ${strip.name}`, act }, "quiet open", "↗"),
    );
  }
  const trouble = [
    showingOf(string) === "failed" && "its photo can't be read",
    missing || (strips[0].flaw && flawOf(strips[0].flaw)),
  ].filter(Boolean);
  return el(
    "article.string",
    {
      key,
      id: `string ${key}`,
      "aria-label": nameOf(string),
      "data-shown": showingOf(string) === "shown",
    },
    el(
      "header",
      button(
        { ...naming, act: () => rename(contents, string) },
        "link name",
        capital(nameOf(string)),
      ),
      el(
        "p",
        kind && kind !== "disc" && el("span", kind),
        (discs || !["composite", "pin"].includes(kind)) && button(counting, "link", count),
        standing(contents, string),
        chips(string),
        where && !is_oriented && el("span.soft", "tower end unknown"),
      ),
      trouble.length > 0 && el("p.missing", `${capital(trouble.join("; "))}.`),
    ),
    el("div.strips", strips.map(view)),
  );
}

/** @param {{contents: TowerContents}} props */
function Sheet({ contents }) {
  useLayoutEffect(() => forgetShown, []);
  const listed = contents.strings.filter(({ is_listed }) => is_listed);
  const others = contents.strings.filter(({ is_listed }) => !is_listed);
  const rows = listed.reduce((sum, { strips }) => sum + strips.length, 0);
  return el(
    "div.strings",
    {
      class: state.hasLargeStrips && "large",
      style: { "--rows": rows > MOST_ROWS ? MOST_ROWS - 1 : rows || 1 },
    },
    listed.map((string) => row(contents, string)),
    others.length > 0 &&
      el("h3", `${counted(others.length, "other")}: these may be more views of the strings above`),
    others.map((string) => row(contents, string)),
    towerDefects(contents),
  );
}

/** @param {TowerView} tower @param {TowerContents | undefined} contents */
export function stringSheet(tower, contents) {
  if (!contents) return el("div.stage");
  const { strings, findings, carried } = contents;
  if (!tower.id && !carried.length) {
    return empty(
      "These photos have no tower",
      el(
        "p.soft",
        "Move each visit to its tower, under Details. Its strings are then shown there.",
      ),
    );
  }
  if (!strings.length && !findings.length && !carried.length) {
    const why = tower.photos ? "No string was found in its photos" : "This tower has no photo";
    return empty(why, el("p.soft", "That doesn't show that it is sound."));
  }
  return h(Sheet, { key: tower.id, contents });
}
