// Searching photos for what the model missed: by choice, or in the audit's random order.
import { button, chooser } from "./actions.js";
import { get, save } from "./api.js";
import { arrange, facts, fill, h, history, offer, say, state, when } from "./dom.js";
import * as editor from "./editor.js";
import { List } from "./list.js";
import { offerTowers, towerField } from "./towers.js";
import * as viewer from "./viewer.js";

const KINDS = [["no finding"], ["unchecked"], ["poor", "can't judge"], ["all", "all photos"]];
const AUDIT = "The model caught nothing in these photos. They come in a random order. Search each, draw what the model missed, and mark it checked. Only an unbroken run from the first counts.";
const visit = (detail) => { dispatchEvent(new CustomEvent("visit", { detail })); };

function screen(name, key, title) {
  const isAudit = name === "audit", count = h("p.soft"), panel = h("div.stack"), estimate = h("p");
  const kind = offer(chooser("Which photos", reload), KINDS), tower = chooser("Filter by tower", reload);
  const here = () => ({ screen: name, id: list.current.id });
  const open = (one) => one.marks.filter((mark) => mark.status === "unreviewed");
  const standing = (one) => (!one.checked ? "unchecked" : open(one).length ? "findings open" : "checked");

  const list = new List(title, {
    fetch: (id) => get("photos", { id }),
    draw: (one) => h("div", h("p", one.name), h("p", state(standing(one)), h("small", ` · ${one.tower}${one.flaw ? ` · ${one.flaw}` : ""}`))),
    show(one) {
      editor.end();
      const chosen = list.selected.size;
      count.textContent = one ? `${(list.index + 1).toLocaleString("en")} of ${list.ids.length.toLocaleString("en")}${chosen ? `, ${chosen} selected` : ""}` : "";
      if (!one) return fill(panel) && viewer.clear(h("h2", isAudit ? "Every photo has a finding or can't be judged, so there is none to audit" : "No photos match"));
      viewer.show(one);
      const toFinding = (mark) => button({ act: () => visit({ screen: "findings", id: mark.finding }) }, {}, [`${mark.finding} ${mark.label} `, state(mark.status)]);
      fill(panel,
        isAudit && h("div.box.stack", h("b", "Miss rate"), estimate),
        h("h2", { title: one.path }, one.name.split("/").pop()), h("p", state(standing(one))),
        facts([["Tower", one.tower], ["Taken", when(one.taken)], ["Size", `${one.width} × ${one.height}`], ["Strings", one.strings.length]]),
        one.flaw && h("p.doubt", `It doesn't count toward its tower's coverage: ${one.flaw}.`),
        one.doubt && h("p.doubt", `Check the tower: ${one.doubt}.`),
        h("div.even", button(check, { ariaPressed: one.checked }, "Checked"), button(draw, {}, "Draw missed")),
        button(judge, {}, one.flaw ? "It is good enough to judge" : "It can't be judged"),
        towerField("Move this photo to", async (to) => {
          await save("photos/assign", { ids: chosen ? [...list.selected] : [one.id], tower: to }, here());
          say(`Moved to ${to}. U undoes it.`);
          await list.refresh();
        }),
        viewer.thermal(one),
        one.marks.length > 0 && [h("h3", "Findings"), one.marks.map(toFinding)], history(one.history));
      viewer.ready.then(() => list.upcoming.forEach((next) => viewer.prepare(next)));
    },
  });

  async function audit() {
    const result = await get("audit");
    estimate.textContent = result.text ?? AUDIT;
    return result.next;
  }

  async function mark(values, words, moveOn) {
    const one = list.current, ids = list.selected.size ? [...list.selected] : [one.id];
    if (!await viewer.ready) throw new Error("Not saved: the photo can't be shown.");
    await save("photos/mark", { ids, ...values }, here());
    const left = values.checked && open(one).length ? " It still has unreviewed findings." : "";
    say(`${ids.length > 1 ? `${ids.length} photos` : one.name}: ${words}.${left} U undoes it.`);
    list.selected.clear();
    for (const id of ids) list.known.delete(id);
    if (isAudit) audit().catch(() => {});
    await list.go(list.index + (moveOn && ids.length === 1));
  }

  const onPhoto = (key, title, act, more) => ({ key, title, act: () => list.current && act(list.current), ...more });
  const check = onPhoto("c", "Checked: I searched all of it", () => mark({ checked: true }, "checked", true));
  const judge = onPhoto("r", "It can't be judged, or it can after all", (one) => mark({ judgeable: Boolean(one.flaw) }, one.flaw ? "good enough" : "can't be judged"));
  const draw = onPhoto("d", "Draw a missed defect", (one) => editor.begin(async (box, label) => {
    const id = await save(`photos/${one.id}/draw`, { box, label }, here());
    say(`Finding ${id} is drawn and confirmed. Rate it under Findings. U undoes it.`);
    await list.refresh([one.id]);
  }));

  async function reload(id = list.current?.id) {
    const ids = await get("queue/photos", isAudit ? { kind: "audit" } : { kind: kind.value, tower: tower.value });
    const next = isAudit && await audit();
    await list.fill(ids, id ?? (isAudit ? next ?? ids.at(-1) : null));
  }

  return {
    key,
    title,
    reload,
    keys: () => [
      ...list.keys, check, draw, judge,
      onPhoto("0", "Back to unchecked", () => mark({ checked: false }, "unchecked")),
      onPhoto("m", "Move it to another tower", () => panel.querySelector("input").focus(), { atOnce: true }),
      onPhoto("Enter", "Go to its findings", (one) => one.marks[0] && visit({ screen: "findings", id: (open(one)[0] ?? one.marks[0]).finding })),
      ...(isAudit ? [] : [
        onPhoto("x", "Select, for a bulk decision", (one) => list.toggle(one.id)),
        onPhoto("Escape", "Clear the selection", () => { list.selected.clear(); return list.go(list.index); }),
        { key: "/", title: "Go to the filters", atOnce: true, act: () => kind.focus() },
      ]),
      ...viewer.keys,
    ],
    async enter({ id, tower: wanted }) {
      arrange([h("div.tools.stack", !isAudit && h("div.pairs", kind, tower), count), list.element], "viewer", panel);
      await offerTowers(tower, wanted);
      if (wanted !== undefined) kind.value = "all";
      await reload(id);
      if (id && list.current?.id !== id) await list.reach(id);
    },
  };
}

export const photos = screen("photos", "p", "Photos"), audit = screen("audit", "a", "Audit");
