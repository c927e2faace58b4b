// The towers by state, on a map that needs no tiles, and their visits.
import { button, chooser, run } from "./actions.js";
import { get, save, status } from "./api.js";
import { arrange, counted, facts, field, fill, h, offer, say, state, when } from "./dom.js";
import { List } from "./list.js";

const TONES = { "needs a crew": "#ff7a6b", "to review": "#ffc857", "not photographed": "#9aa7b5", "could not judge": "#c9a0ff", "partly seen": "#c9a0ff", "not verified": "#8fc7e8", "no defect seen": "#6fd3a8" };
const HOLLOW = ["not photographed", "could not judge", "not verified"], LABELLED = 60;
const filter = offer(chooser("Which towers", () => reload()), [["", "all towers"], ["refly", "to fly again"], ["doubt", "with a doubtful visit"], ...Object.keys(TONES).map((name) => [name])]);
const panel = h("div.stack"), count = h("p.soft"), suggestions = document.body.appendChild(h("datalist", { id: "tower-names" }));
let all = new Map(), names, map, dots, labels, picked, visits = [];

/** Fill a filter with the towers' names. With thousands of them, that waits until it is needed. */
export async function offerTowers(select, wanted) {
  const complete = async () => offer(select, [["", "any tower"], ...await towerNames()]);
  if (!select.length) offer(select, [["", "any tower"]]);
  select.onfocus = select.onpointerenter = () => { select.onfocus = select.onpointerenter = null; complete(); };
  if (wanted !== undefined) (await complete()).value = wanted;
}

function towerNames() {
  return names ??= get("towers/names").finally(() => setTimeout(() => { names = null; }, 2000));
}

export function towerField(title, chosen) {
  const onfocus = async () => fill(suggestions, (await towerNames()).filter(([id]) => id).map(([, name]) => h("option", { value: name })));
  const onkeydown = ({ key, target }) => { if (key === "Enter" && target.value.trim()) run(() => chosen(target.value.trim())); };
  const input = h("input", { placeholder: "a tower's name, then Enter", onfocus, onkeydown });
  input.setAttribute("list", suggestions.id);
  return field(title, input, "M");
}

const at = (one) => [one.latitude, one.longitude];
const visit = (screen) => () => list.current && void dispatchEvent(new CustomEvent("visit", { detail: { screen, tower: list.current.id } }));
const toFindings = { key: "Enter", title: "Its findings", act: visit("findings") }, toPhotos = { key: "v", title: "Its photos", act: visit("photos") };

const signOff = { key: "s", title: "Sign off: I saw every string", act: () => list.current?.id && change("sign-off", { signed: !list.current.signed_by }, list.current.signed_by ? "sign-off withdrawn" : "signed off") };

async function change(what, values, words, { id, title } = list.current) {
  await save(`towers/${id}/${what}`, values, { screen: "towers", id });
  say(`${title}: ${words}. U undoes it.`);
  await reload();
}

function countField(tower) {
  const onchange = ({ target: { value } }) => run(() => change("strings", { strings: value ? Number(value) : null }, value ? counted(Number(value), "string") : "strings as listed", tower));
  return field("Strings that it has", h("input.count", { type: "number", min: 1, max: 999, value: tower.expected ?? "", onchange }), "N");
}

const list = new List("Towers", {
  fetch: async (ids) => ids.map((id) => all.get(id)).filter(Boolean),
  draw: (one) => h("div", h("p", h("b", one.title)), h("p", state(one.state), h("small", ` · ${counted(one.photos, "photo")}${one.doubtful ? " · in doubt" : ""}`))),
  show(one) {
    count.textContent = counted(list.ids.length, "tower");
    picked.clearLayers();
    visits = [];
    if (!one) return fill(panel);
    const below = h("div.stack"), strings = one.strings !== null && `${one.strings}${one.expected ? ` of ${one.expected}` : ""} judged`;
    const place = one.position_of && `${at(one).map((x) => x.toFixed(6)).join(", ")} (the ${one.position_of}'s)`;
    fill(panel, h("h2", one.title), h("p", state(one.state)), one.remarks && h("p.doubt", `${one.remarks}.`),
      facts([
        ["Coverage", one.coverage + (one.needs_flying ? ": fly again" : "")], ["Findings", `${one.confirmed} confirmed, ${one.unreviewed} to review`],
        ["Photos", `${one.photos}: ${one.judged} judged, ${one.checked} checked`], ["Strings", strings], ["Position", place], ...Object.entries(one.extra),
      ]), h("div.even", button(toFindings), button(toPhotos)), one.id > 0 && [countField(one), one.photos > 0 && button(signOff, { ariaPressed: Boolean(one.signed_by) }, one.signed_by ? "Withdraw the sign-off" : signOff.title)], below);
    if (one.position_of) {
      L.circleMarker(at(one), { radius: 14, color: "#5ab0ff", fill: false, interactive: false }).addTo(picked);
      map.panInside(at(one), { padding: [60, 60], animate: false });
    }
    run(() => list.current === one && showVisits(one, below));
  },
});

async function assign(photos, tower) {
  await save("photos/assign", { ids: photos, tower }, { screen: "towers", id: list.current.id });
  say(`${counted(photos.length, "photo")} now at ${tower}. U undoes it.`);
  await reload();
}

async function showVisits(tower, below) {
  visits = (await get(`towers/${tower.id}/visits`)).sort((a, b) => Boolean(b.doubt) - Boolean(a.doubt));
  fill(below, visits.length > 0 && h("h3", counted(visits.length, "visit")), visits.slice(0, 100).map((one, i) => h("div.box.stack",
    h("p", [when(one.taken), counted(one.photos.length, "photo")].filter(Boolean).join(" · "), h("br"), h("small", `from ${one.first}`)),
    one.doubt && h("p.doubt", `In doubt: ${one.doubt}.`),
    one.doubt && tower.id > 0 && button({ key: i ? null : "c", act: () => assign(one.photos, tower.title) }, {}, "It is this tower"),
    towerField("Move this visit to", (name) => assign(one.photos, name)))));
  for (const [latitude, longitude, yaw] of visits.flatMap((one) => one.cameras).slice(0, 2000)) {
    const style = { radius: 2.5, color: "#5ab0ff", weight: 1, fillOpacity: 1, interactive: false }, turn = yaw * Math.PI / 180, length = 4e-5;
    L.circleMarker([latitude, longitude], style).addTo(picked);
    const ahead = [latitude + length * Math.cos(turn), longitude + length * Math.sin(turn) / Math.cos(latitude * Math.PI / 180)];
    if (yaw !== null) L.polyline([[latitude, longitude], ahead], style).addTo(picked);
  }
}

function makeMap() {
  map = L.map("map", { preferCanvas: true, keyboard: false, attributionControl: false, zoomAnimation: false, zoomSnap: 0.25, maxZoom: 21 }).setView([0, 0], 2);
  if (status.tiles) L.tileLayer(status.tiles, { maxNativeZoom: 19, maxZoom: 21 }).addTo(map);
  [dots, labels, picked] = [0, 1, 2].map(() => L.featureGroup().addTo(map));
  L.control.scale().addTo(map);
  const key = Object.keys(TONES).map((name) => Object.assign(state(name), { className: `${state(name).className}${HOLLOW.includes(name) ? " hollow" : ""}` }));
  Object.assign(L.control({ position: "bottomright" }), { onAdd: () => h("div.legend", key, h("small", "Blue: cameras. North is up.")) }).addTo(map);
  map.on("moveend", label);
}

function label() {
  const inSight = [...all.values()].filter((one) => one.position_of && map.getBounds().contains(at(one)));
  labels.clearLayers();
  for (const one of inSight.length > LABELLED ? [] : inSight) {
    L.tooltip(at(one), { content: h("span", one.title), permanent: true, direction: "right", offset: [10, 0] }).addTo(labels);
  }
}

function fit() {
  if (dots.getLayers().length) map.fitBounds(dots.getBounds(), { padding: [70, 70], maxZoom: 18, animate: false });
}

async function reload(id = list.current?.id) {
  const isFirst = !dots.getLayers().length;
  all = new Map((await get("towers")).map((one) => [one.id, one]));
  dots.clearLayers();
  for (const one of [...all.values()].filter((tower) => tower.position_of)) {
    const style = { radius: 7, color: TONES[one.state], weight: 2, fillOpacity: HOLLOW.includes(one.state) ? 0 : 1 };
    L.circleMarker(at(one), style).on("click", () => run(() => list.reach(one.id))).addTo(dots);
  }
  if (isFirst) fit();
  label();
  const tests = { "": () => true, refly: (one) => one.needs_flying, doubt: (one) => one.doubtful || !one.id };
  await list.fill([...all.values()].filter(tests[filter.value] ?? ((one) => one.state === filter.value)).map((one) => one.id), id);
}

export const towers = {
  key: "t",
  title: "Towers",
  reload,
  keys: () => [
    ...list.keys, toFindings, toPhotos,
    { key: "c", title: "The doubtful visit is of this tower", act: () => visits[0]?.doubt && list.current.id && assign(visits[0].photos, list.current.title) },
    { key: "m", title: "Move a visit to another tower", atOnce: true, act: () => panel.querySelector("input[list]")?.focus() },
    signOff, { key: "n", title: "Give its count of strings", atOnce: true, act: () => panel.querySelector("input.count")?.select() },
    { key: "z", title: "Zoom in on this tower", act: () => list.current?.position_of && map.setView(at(list.current), 19, { animate: false }) },
    { key: "f", title: "Show all towers", act: fit },
    { key: "/", title: "Go to the filter", atOnce: true, act: () => filter.focus() },
  ],
  async enter({ id }) {
    arrange([h("div.tools.stack", filter, count), list.element], "map", panel);
    if (!map) makeMap();
    map.invalidateSize();
    await reload(id);
  },
};
