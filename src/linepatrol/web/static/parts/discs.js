// A string as a row of discs, with the damaged ones marked.
import { el } from "./dom.js";

/** @param {number | null} count @param {{at_disc: number | null, status: Status}[]} findings */
export function discRow(count, findings) {
  if (!count) return null;
  const discs = Array.from({ length: count }, (_, i) => {
    const there = findings.filter(({ at_disc }) => at_disc === i + 1).map(({ status }) => status);
    const worst = there.includes("confirmed")
      ? "confirmed"
      : there.find((it) => it === "unreviewed");
    return el("i", { "data-state": worst, title: `Disc ${i + 1}` });
  });
  const isUnplaced = findings.some(({ at_disc, status }) => !at_disc && status !== "rejected");
  return [
    el("div.discs", el("small", "tower"), el("span", discs), el("small", "line")),
    isUnplaced && el("small", "Not marked: damage whose disc is not known. Give it under Disc."),
  ];
}
