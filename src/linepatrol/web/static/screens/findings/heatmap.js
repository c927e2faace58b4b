// What made the program report a finding.
import { faultNote } from "../../parts/controls.js";
import { openDialog } from "../../parts/dialog.js";
import { el } from "../../parts/dom.js";
import { closeUp } from "../../parts/pictures.js";
import { counted, number } from "../../parts/words.js";
import { get } from "../../store/server.js";
import { faultOf } from "../../store/state.js";
import { useEffect, useRef, useState } from "../../vendor/hooks.js";
import { h } from "../../vendor/preact.js";

/** @param {FindingView} finding @param {SightingView} sighting */
export function showHeatMap({ id, label }, sighting) {
  openDialog(`Why finding ${id} was reported as ${label}`, () => h(HeatMap, sighting), true);
}

/** @param {SightingView} sighting */
function HeatMap(sighting) {
  const [made, setMade] = useState(/** @type {SpotExplanation | null} */ (null));
  const [fault, setFault] = useState(/** @type {Fault | null} */ (null));
  useEffect(() => {
    /** @type {Promise<SpotExplanation>} */
    const answer = get(`spots/${sighting.spot}/explanation`);
    answer.then(setMade, (error) => setFault(faultOf(error)));
  }, []);
  if (fault) return faultNote(fault);
  if (!made) return [el("p.soft", "Making the heat map takes some seconds."), el("progress")];
  return [
    el(
      "p.note",
      el("b", "The colours are not temperature. "),
      "They show which parts of the photo the program relied on.",
    ),
    made.heat &&
      !made.is_sound &&
      el(
        "p.note.warn",
        "This map is no better than chance, so don't rely on it. Judge by the photo.",
      ),
    made.remark && el("p.note.warn", made.remark),
    el(
      "div.pairs.figures",
      el("figure", closeUp(sighting), el("figcaption", "The photo")),
      made.heat &&
        el(
          "figure",
          el("img", { src: made.heat, alt: "Heat map" }),
          el(
            "figcaption.ramp",
            el("span", "Grey: ignored"),
            el("i"),
            el("span", "Yellow: relied on most"),
          ),
        ),
    ),
    made.heat &&
      el(
        "p",
        "Yellow on the damage supports the finding. Yellow on steel, sky or ground suggests " +
          "a false alarm.",
      ),
    h(Clouds, made),
  ];
}

/** @param {SpotExplanation} made */
function Clouds({ cloud, counts, palette }) {
  const row = useRef(/** @type {HTMLElement | null} */ (null));
  useEffect(() => void (row.current && showClouds(row.current, cloud, palette)), []);
  /** @param {keyof typeof counts} kind @param {string} name */
  const figure = (kind, name) => {
    const removed = kind === "raw" ? "" : ` kept, ${number(counts.raw - counts[kind])} removed`;
    const canvas = { width: 480, height: 360, tabIndex: 0, role: "img", "aria-label": name };
    return el(
      "figure",
      el("canvas", { ...canvas, "data-kind": kind }),
      el("figcaption", `${name}: ${counted(counts[kind], "point")}${removed}`),
    );
  };
  return el(
    "details",
    el("summary", "The box as a relief"),
    el(
      "p.soft",
      "Each point is a pixel, and its height is brightness, not depth. Dark is low and " +
        "purple; bright is high and yellow. Drag to turn it.",
    ),
    el(
      "div.even.figures",
      { ref: row },
      figure("raw", "Every pixel"),
      figure("sor", "Without odd points"),
      figure("ror", "Without lone points"),
    ),
  );
}
