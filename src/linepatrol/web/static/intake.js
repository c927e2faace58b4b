// Starting an inspection, from a folder or from photos dropped on the page.
import { button, run } from "./actions.js";
import { get, post, send, status } from "./api.js";
import { $, arrange, counted, field, fill, h, say } from "./dom.js";

const text = (placeholder) => h("input", { placeholder, spellcheck: false });
const [survey, folder, towers, columns, crs, encoding] = ["", "such as E:\\DCIM or /media/card", "optional: the path of a CSV, XLSX, GeoJSON, KML, KMZ, GPX, GPKG or ZIP file", "tower=Mast,latitude=N,longitude=E", "EPSG:32633", "cp1252"].map(text);
const byFolder = h("input", { type: "checkbox" }), progress = h("div.stack"), unread = h("div.stack");
const replacing = h("input", { type: "checkbox" }), strings = h("input", { type: "number", min: 1, max: 999, placeholder: "optional" });
const chooser = h("input", { type: "file", multiple: true, ariaLabel: "Choose photos", onchange: () => take([...chooser.files].map((file) => [file.name, file])) });
const listChooser = h("input", { type: "file", ariaLabel: "Choose a tower list" });
const zone = h("div.drop.stack", h("b", "Or drop photos or folders here"), h("small", "They are copied into the survey's folder."), chooser);
let copying = null, batch = null;

const newBatch = () => `${new Date().toISOString().slice(0, 19).replace(/\D/g, "-")}-${Math.random().toString(36).slice(2, 6)}`;
const upload = async (to, name, body) => (await send(`dropped/${to}`, { name }, { method: "PUT", body })).json();
const changed = () => dispatchEvent(new Event("started"));

async function open() {
  if (!status.survey) await post("open", { folder: survey.value });
  Object.assign(status, await get("status"));
}

async function start() {
  await open();
  if (listChooser.files[0]) {
    towers.value = await upload(newBatch(), listChooser.files[0].name, listChooser.files[0]);
    listChooser.value = "";
  }
  await post("inspection", { photos: folder.value, batch, towers: towers.value, tower_columns: columns.value, crs: crs.value, encoding: encoding.value, towers_from_folders: byFolder.checked,
    replace_towers: replacing.checked, strings: strings.value ? Number(strings.value) : null });
  status.job = { running: true, stage: "Starting" };
  say("You can review findings while it runs.");
  changed();
}

/** `files` are [path, File]. Copying goes on beside other work. */
async function take(files) {
  try {
    if (copying || status.job?.running) throw new Error("Wait for the inspection that is running, or cancel it.");
    await open();
    [copying, batch] = [{ running: true, stage: "Copying", done: 0, total: files.length }, newBatch()];
    for (const [name, file] of files) {
      if (!copying.running) break;
      showProgress();
      await upload(batch, name, file);
      copying.done++;
    }
    if (copying.running) await start();
  } catch (error) {
    say(error.message, true);
  }
  [copying, chooser.value] = [null, ""];
  showProgress();
}

async function within(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise((done, failed) => entry.file(done, failed))]];
  const reader = entry.createReader(), found = [];
  for (let some; (some = await new Promise((done, failed) => reader.readEntries(done, failed))).length;) {
    for (const one of some) found.push(...await within(one));
  }
  return found;
}

addEventListener("dragover", (event) => { event.preventDefault(); zone.classList.add("over"); });
addEventListener("dragleave", () => zone.classList.remove("over"));
addEventListener("drop", async (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  if (!items.length) return;
  dispatchEvent(new CustomEvent("visit", { detail: { screen: "intake" } }));
  const files = await Promise.all(items.map(([entry, file]) => (entry ? within(entry) : [[file.name, file]])));
  run(() => { take(files.flat()); });
});

const begin = { key: "Enter", title: "Start", act: start };
const cancel = { key: "x", title: "Cancel", act: () => (copying ? copying.running = false : post("inspection/cancel")) };
const [startButton, cancelButton] = [button(begin, { className: "main" }), button(cancel)];
const openButton = button({ title: "Only open this survey", act: async () => { await open(); changed(); } });
const surveyField = field("Survey folder: a new one, or one to add to", survey);

export function showProgress() {
  const job = copying ?? status.job;
  [startButton.disabled, cancelButton.hidden] = [Boolean(job?.running), !job?.running];
  surveyField.hidden = openButton.hidden = Boolean(status.survey);
  fill(progress, job?.fit && h("p.soft", job.fit),
    job && (job.error ? h("p.doubt", { role: "alert" }, job.error) : h("p", job.running ? `${job.stage}${job.total ? `: ${job.done} of ${job.total}` : ""}` : job.end)),
    job?.running && h("progress", job.total ? { max: job.total, value: job.done } : {}));
}

async function reload() {
  const files = status.survey ? await get("not-inspected") : [];
  fill(unread, files.length > 0 && [h("h3", `${counted(status.not_inspected, "file")} not inspected`), files.map(([path, why]) => h("p", path, " ", h("small", why)))]);
}

export const intake = {
  key: "i",
  title: "Inspect",
  reload,
  keys: () => [begin, cancel, { key: "/", title: "Type the photos' folder", atOnce: true, act: () => folder.focus() }],
  async enter() {
    arrange([], "sheet", []);
    survey.value ||= status.suggested ?? "";
    const onkeydown = (event) => { if (event.key === "Enter" && event.target.type === "text") run(start); };
    fill($("sheet"), h("div.stack", { onkeydown }, h("h1", "Inspect a flight"),
      h("p.soft", "Everything stays on this computer, and your photos are only read."), surveyField,
      h("h3", "Towers"), field("The utility's tower list", towers), h("div.row", h("small", "or choose it:"), listChooser),
      h("div.even", field("Its columns, if they have unusual names", columns), field("Its coordinate system, if it is projected", crs), field("Its encoding, if names are misspelt", encoding)),
      h("label.tick", byFolder, "Each folder of photos is one tower"),
      h("label.tick", replacing, "This list replaces the survey's earlier ones"),
      field("The strings of each tower that the list gives no count for", strings),
      h("h3", "Photos"), field("The folder of photos", folder, "/"), zone, h("div.row", startButton, cancelButton, openButton), progress, unread));
    showProgress();
    await reload();
  },
};
