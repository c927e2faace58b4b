// Downloading reports and tables.
import { button } from "./actions.js";
import { send, status } from "./api.js";
import { $, arrange, counted, fill, h, say } from "./dom.js";

const FILES = [
  ["findings.pdf", "Report", "Summary, coverage, a page a tower and a sign-off"],
  ["findings.xlsx", "Workbook", "Work orders with crops, towers and the re-fly list"],
  ["findings.csv", "Table", "A row a finding"],
  ["findings.html", "Page", "The report as one file with its pictures"],
  ["findings.kml", "Google Earth", "Findings and towers"],
  ["findings.gpkg", "GeoPackage", "Findings and towers, for a GIS"],
  ["findings.geojson", "GeoJSON", "Findings"],
  ["refly.csv", "Re-fly list", "Towers that were not properly seen"],
  ["refly.kml", "Re-fly map", "The same, for the pilot"],
];

async function download(file) {
  say(`Writing ${file}…`);
  const href = URL.createObjectURL(await (await send(`export/${file}`)).blob());
  h("a", { href, download: `${status.survey}-${file}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  say(`Downloaded ${file}.`);
}

const keys = FILES.map(([file, title], i) => ({ key: String(i + 1), title, atOnce: true, act: () => download(file).catch((error) => say(error.message, true)) }));

function enter() {
  const left = status.findings.unreviewed;
  arrange([], "sheet", []);
  fill($("sheet"), h("div.stack", h("h1", "Export"),
    left ? h("p.doubt", `With ${counted(left, "finding")} unreviewed, reports are marked as drafts.`) : h("p.soft", "Rejected findings are left out."),
    FILES.map(([file, , about], i) => h("div.file", button(keys[i]), h("span.soft", `${about} (.${file.split(".")[1]})`))),
    h("p.soft", "For photos by tower, or training labels, use linepatrol export with --photos or --labels."),
    h("h3", "What the model covers, and what it does not"), status.scope.map((line) => h("p.soft", line))));
}

export const exports = { key: "o", title: "Export", keys: () => keys, enter, reload: enter };
