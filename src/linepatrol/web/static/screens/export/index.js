// Handing the work over: the whole delivery, or one file.

import { button } from "../../parts/controls.js";
import { el } from "../../parts/dom.js";
import { readOverview } from "../../store/overview.js";
import { whenSaved } from "../../store/saving.js";
import { address, send } from "../../store/server.js";
import { attempt, state, update } from "../../store/state.js";
import { deliveryCard, detailsCard, readDetails, returnedCard, writeAction } from "./delivery.js";

const FILES = [
  ["findings.pdf", "Report", "For the person who sends the crews"],
  ["findings.xlsx", "Workbook", "Work orders with pictures, towers and the re-fly list"],
  ["findings.csv", "Table", "A row a finding"],
  ["findings.html", "Page", "The report as one file with its pictures"],
  ["findings.kml", "Google Earth", "Findings and towers"],
  ["findings.gpkg", "GeoPackage", "Findings and towers, for a GIS"],
  ["findings.geojson", "GeoJSON", "Findings"],
  ["strings.csv", "Strings", "A row a string, with the discs that were seen"],
  ["refly.csv", "Re-fly list", "Towers that were not properly seen"],
  ["refly.kml", "Re-fly map", "The same, for the pilot"],
];

/** @param {string} file */
async function download(file) {
  await whenSaved();
  const name = `${state.overview?.name}-${file}`;
  update({ message: `Writing ${name}…`, fault: null });
  const answer = await send(address(`export/${file}`)).finally(() => update({ message: "" }));
  const href = URL.createObjectURL(await answer.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  update({ message: `Downloaded ${name}.` });
}

/** @returns {Action[]} */
const downloads = () =>
  FILES.map(([file, title], i) => ({
    key: `${i + 1}`,
    title,
    act: () => attempt(() => download(file)),
  }));

function downloadsCard() {
  const scope = state.overview?.scope ?? [];
  return el(
    "section.card.stack",
    el("h2", "Or download one file"),
    downloads().map((action, i) =>
      el(
        "div.download",
        button(action),
        el("span.soft", `${FILES[i][2]} (.${FILES[i][0].split(".")[1]})`),
      ),
    ),
    el(
      "details",
      el("summary", "What the program looks for, and what it does not"),
      scope.map((line) => el("p.soft", line)),
    ),
  );
}

const view = () =>
  el(
    "div.sheet.two",
    el("div.stack", detailsCard(), deliveryCard()),
    el("div.stack", downloadsCard(), returnedCard()),
  );
const load = () => Promise.all([readOverview(), readDetails()]);

/** @type {PageScreen} */
export const exporting = {
  title: "Export",
  key: "o",
  load,
  refresh: load,
  view,
  actions: () => [writeAction(), ...downloads()],
};
