// The queue of findings.
import { button, chooser, run } from "./actions.js";
import { address, get, save, status } from "./api.js";
import { arrange, counted, field, fill, h, history, offer, say, state } from "./dom.js";
import * as editor from "./editor.js";
import { explain } from "./explain.js";
import { List } from "./list.js";
import { offerTowers } from "./towers.js";
import * as viewer from "./viewer.js";

const filters = Object.fromEntries(["status", "label", "severity", "tower", "score"].map((name) => [name, chooser(`Filter by ${name}`, reload)]));
const [count, head, choices, sightings, past] = ["p.soft", "div.stack", "div.stack", "div.stack", "div.stack"].map((name) => h(name));
let sighting = 0, shownId;
/** Whether another screen set the filters, to show one tower. */
let isNarrowed = false;

const picture = (seen, kind) => address(`spots/${seen.spot}/${kind}.jpg`, { box: seen.box.map(Math.round).join() });
const rated = (one) => (one.severity === "unrated" ? "" : one.severity);
const scored = (one) => (one.score === null ? "drawn" : one.score.toFixed(2));
const here = () => ({ screen: "findings", id: list.current.id });

const list = new List("Findings", {
  fetch: (id) => get("findings", { id }),
  draw: (one) => [
    h("img", { src: picture(one.sightings[0], "close"), alt: "" }),
    h("div", h("p", h("b", one.label), " ", h("small", `${scored(one)} · ${one.tower}`)), h("p", state(one.status), " ", h("small", rated(one)))),
  ],
  show,
});

/** Text is saved when its field is left. */
const texts = Object.fromEntries(["note", "circuit", "phase", "position", "disc"].map((name) => {
  const input = name === "note" ? h("textarea", { rows: 2, maxLength: 5000 }) : h("input", { maxLength: 60 });
  input.oninput = () => input.classList.add("unsaved");
  input.onblur = () => {
    if (!input.classList.contains("unsaved")) return;
    run(async () => {
      await decide({ [name]: input.value }, false, [list.current.id]);
      input.classList.remove("unsaved");
    });
  };
  return [name, input];
}));
const panel = h("div.stack", head, choices, field("Note", texts.note, "N"),
  h("div.even", field("Circuit", texts.circuit, "W"), field("Phase", texts.phase), field("Position", texts.position), field("Disc", texts.disc)), sightings, past);

function show(one) {
  editor.end();
  panel.hidden = !one;
  const chosen = list.selected.size;
  count.textContent = one ? `${(list.index + 1).toLocaleString("en")} of ${list.ids.length.toLocaleString("en")}${chosen ? `, ${chosen} selected` : ""}` : "";
  if (!one) return viewer.clear(h("h2", "No findings match"), h("p.soft", "That doesn't show that the line is sound. Towers shows what was not seen, and Audit estimates what was missed."));
  const isNew = shownId !== one.id;
  if (isNew && shownId) for (const input of Object.values(texts)) if (input !== document.activeElement) input.classList.remove("unsaved");
  [sighting, shownId] = [isNew ? 0 : Math.min(sighting, one.sightings.length - 1), one.id];
  const seen = one.sightings[sighting], pressed = (isOn) => ({ ariaPressed: isOn && !chosen });
  viewer.show(seen.photo, seen.box, seen.spot, picture(seen, "close"));
  fill(head, h("h2", `${one.label} `, h("small", `${scored(one)} · finding ${one.id}`)), h("p", state(one.status), ` · ${one.tower}`), one.whereabouts && h("p.soft", one.whereabouts),
    seen.photo.doubt && h("p.doubt", `Check the tower: ${seen.photo.doubt}.`),
    chosen > 0 && h("p.doubt", `Status, severity and label go to the ${counted(chosen, "selected finding")}. Esc clears the selection.`));
  const label = offer(chooser("Label", () => decide({ label: label.value })), [...new Set([...status.labels, one.label])].map((name) => [name]));
  label.value = one.label;
  fill(choices,
    h("div.even", button(confirm, pressed(one.status === "confirmed")), button(reject, pressed(one.status === "rejected"))),
    h("div.pairs", severities().map((key) => button(key, { ...pressed(key.code === one.severity), title: key.action }, key.code))),
    field("Label", label, "L"));
  for (const [name, input] of Object.entries(texts)) if (!input.classList.contains("unsaved")) input.value = one[name];
  const turn = (i) => button({ act: () => look(i) }, { ariaPressed: i === sighting }, i + 1);
  fill(sightings, h("h3", one.seen[0].toUpperCase() + one.seen.slice(1)),
    one.sightings.length > 1 && h("div.row", one.sightings.map((_, i) => turn(i)), button(split, {}, "Split off")),
    h("div.pairs", button(adjust, {}, "Adjust box"), button(draw, {}, "Draw missed"), button(why, {}, "Heat map"), button(whole, {}, "Open photo")),
    h("img.inset", { src: picture(seen, "whole"), alt: "Where it is in the photo" }), viewer.thermal(seen.photo),
    h("p", { title: seen.photo.path }, h("small", seen.photo.name)));
  fill(past, history(one.history));
  viewer.ready.then(() => list.upcoming.forEach(({ sightings: [next] }) => viewer.prepare(next.photo, next.box)));
}

function look(i) {
  const { length } = list.current.sightings;
  sighting = (i + length) % length;
  show(list.current);
}

/** A single finding must still be as it was shown. A bulk change of status spares those decided since. */
async function decide(values, moveOn = false, ids = [...list.selected]) {
  const one = list.current, isBulk = ids.length > 0 && String(ids) !== String(one.id);
  const now = { ...one, severity: rated(one) };
  const picked = new Set(ids.map((id) => list.picked.get(id)?.status));
  const was = (picked.size === 1 && [...picked][0]) || filters.status.value || "unreviewed";
  const seen = isBulk ? values.status && { status: was } : Object.fromEntries(Object.keys(values).map((key) => [key, now[key]]));
  await viewer.ready;
  let changed;
  try {
    changed = await save("findings/decide", { ids: isBulk ? ids : [one.id], values, seen }, here());
  } catch (error) {
    if (isBulk) list.selected.clear();
    await list.refresh().catch(() => {});
    throw error;
  }
  const words = Object.entries(values).map(([key, value]) => (key === "status" || key === "severity" || key === "label" ? value || "unrated" : `${key} saved`));
  const spared = isBulk && changed < ids.length ? ` ${ids.length - changed} had another decision, and keep it.` : "";
  const isLast = moveOn && !isBulk && list.index === list.ids.length - 1;
  say(`${isBulk ? counted(changed, "finding") : `Finding ${one.id}`}: ${words.join(", ")}.${spared}${isLast ? " That was the last in this list." : ""} U undoes it.`);
  if (!Object.keys(values).every((key) => key in texts)) list.selected.clear();
  if (!moveOn || isBulk) return list.refresh();
  // Other findings in these photos show this one's box in the colour of its status.
  const photos = one.sightings.map((seen) => seen.photo.id);
  for (const other of list.known.values()) if (other.sightings.some((seen) => photos.includes(seen.photo.id))) list.known.delete(other.id);
  return list.go(list.index + 1);
}

const onFinding = (key, title, act, more) => ({ key, title, act: () => list.current && act(list.current, list.current.sightings[sighting]), ...more });
const severities = () => status.severities.map(({ code, action }, i) => (
  onFinding(String(i + 1), `Confirm as ${code}`, () => decide({ status: "confirmed", severity: code }, true), { code, action })));
const confirm = onFinding("c", "Confirm", () => decide({ status: "confirmed" }, true));
const reject = onFinding("r", "Reject", () => decide({ status: "rejected" }, true));
const why = onFinding("e", "Heat map and point cloud", (one, seen) => { explain(one, seen.spot); });
const whole = onFinding("v", "Open this photo in Photos", (_, seen) => { dispatchEvent(new CustomEvent("visit", { detail: { screen: "photos", id: seen.photo.id } })); });
const adjust = onFinding("b", "Adjust the box", (_, seen) => editor.begin(async (box) => {
  await save(`spots/${seen.spot}/box`, { box }, here());
  say("Box saved. U undoes it.");
  await list.refresh();
}, seen.box));
const draw = onFinding("d", "Draw a missed defect", (_, seen) => editor.begin(async (box, label) => {
  const id = await save(`photos/${seen.photo.id}/draw`, { box, label }, here());
  say(`Finding ${id} is drawn and confirmed. U undoes it.`);
  await list.reach(id);
}));
const split = onFinding("s", "Split this sighting off, or take it off its string", async (_, seen) => {
  const ids = await save(`spots/${seen.spot}/split`, {}, here());
  list.ids.splice(list.index, 1, ...ids);
  say(`It is now finding ${ids[0]}, on a string of its own.${ids.length > 1 ? " Decide on both again." : ""} U undoes it.`);
  await list.refresh();
});
const join = onFinding("g", "Join the selected findings", async () => {
  const ids = [...list.selected];
  if (ids.length < 2) throw new Error("Select two or more findings with X first.");
  const id = await save("findings/join", { ids }, here());
  list.ids = list.ids.filter((one) => one === id || !list.selected.has(one));
  list.selected.clear();
  say(`They are now finding ${id}. U undoes it.`);
  await list.reach(id);
});
const selectAll = onFinding("*", "Select all in the list", () => { list.picked.clear(); list.selected = new Set(list.ids); return list.go(list.index); });

async function reload(id = list.current?.id) {
  const { score, ...rest } = Object.fromEntries(Object.entries(filters).map(([name, select]) => [name, select.value]));
  const [least, most] = score.split(" ");
  await list.fill(await get("queue/findings", { ...rest, least, most }), id);
}

export const findings = {
  key: "q",
  title: "Findings",
  reload,
  keys: () => [
    ...list.keys, confirm, reject, ...severities(),
    onFinding("0", "Back to unreviewed and unrated", () => decide({ status: "unreviewed", severity: "" })),
    onFinding("l", "Next label", (one) => decide({ label: status.labels[(status.labels.indexOf(one.label) + 1) % status.labels.length] })),
    onFinding("n", "Write a note", () => texts.note.focus(), { atOnce: true }),
    onFinding("w", "Name the string: circuit, phase, position, disc", () => texts.circuit.focus(), { atOnce: true }),
    adjust, draw, why, whole,
    onFinding("]", "Next sighting", () => look(sighting + 1)), onFinding("[", "Previous sighting", () => look(sighting - 1)), split,
    onFinding("x", "Select, for a bulk decision or a join", (one) => list.toggle(one.id)), selectAll, join,
    onFinding("Escape", "Clear the selection", () => { list.selected.clear(); return list.go(list.index); }),
    { key: "/", title: "Go to the filters", atOnce: true, act: () => filters.status.focus() },
    ...viewer.keys,
  ],
  async enter({ id, tower }) {
    arrange([h("div.tools.stack", h("div.pairs", Object.values(filters), button(selectAll, {}, "Select all")), h("div.row", count)), list.element], "viewer", panel);
    const isFirst = !filters.status.length || isNarrowed;
    if (isNarrowed && !id) [filters.tower.value, filters.status.value] = ["", "unreviewed"];
    isNarrowed = tower !== undefined || (isNarrowed && Boolean(id));
    offer(filters.status, [["unreviewed"], ["confirmed"], ["rejected"], ["", "any status"]]);
    offer(filters.label, [["", "any label"], ...status.labels.map((name) => [name])]);
    offer(filters.severity, [["", "any severity"], ...status.severities.map(({ code }) => [code]), ["unrated"]]);
    offer(filters.score, [["0 1", "any score"], ["0.7 1", "0.7 and up"], ["0.5 1", "0.5 and up"], ["0 0.5", "up to 0.5"], ["0 0.3", "up to 0.3"]]);
    await offerTowers(filters.tower, tower);
    if (tower !== undefined || (isFirst && !status.findings.unreviewed)) filters.status.value = "";
    await reload(id);
    if (id && list.current?.id !== id) await list.reach(id);
  },
};
