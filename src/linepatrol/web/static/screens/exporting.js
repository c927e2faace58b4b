// Downloading reports and tables.
import { button } from "../parts/controls.js";
import { el } from "../parts/dom.js";
import { counted } from "../parts/words.js";
import { readOverview } from "../store/overview.js";
import { address, send } from "../store/server.js";
import { attempt, state, update } from "../store/state.js";

const FILES = [
  ["findings.pdf", "Report", "For the person who sends the crews"],
  ["findings.xlsx", "Workbook", "Work orders with pictures, towers and the re-fly list"],
  ["findings.csv", "Table", "A row a finding"],
  ["findings.html", "Page", "The report as one file with its pictures"],
  ["findings.kml", "Google Earth", "Findings and towers"],
  ["findings.gpkg", "GeoPackage", "Findings and towers, for a GIS"],
  ["findings.geojson", "GeoJSON", "Findings"],
  ["refly.csv", "Re-fly list", "Towers that were not properly seen"],
  ["refly.kml", "Re-fly map", "The same, for the pilot"],
];

/** @param {string} file */
async function download(file) {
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

function view() {
  const { unreviewed = 0, not_inspected: unread = 0, scope = [] } = state.overview ?? {};
  const gaps = [
    unreviewed > 0 && `${counted(unreviewed, "finding")} unreviewed`,
    unread > 0 && `${counted(unread, "file")} not inspected`,
  ].filter(Boolean);
  return el(
    "div.sheet.two",
    el(
      "section.card.stack",
      el("h2", "Download one file"),
      gaps.length
        ? el("p.note.warn", `With ${gaps.join(" and ")}, everything is marked as a draft.`)
        : el("p.note", "Rejected findings are left out."),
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
    ),
  );
}

/** @type {PageScreen} */
export const exporting = {
  title: "Export",
  key: "o",
  load: readOverview,
  refresh: readOverview,
  view,
  actions: downloads,
};
