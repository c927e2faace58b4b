// The frame: screens, keys, undo and the survey's status.
import { button, keyName, press, run } from "./actions.js";
import { get, status, undo } from "./api.js";
import { $, counted, facts, fill, h, popUp, say } from "./dom.js";
import * as editor from "./editor.js";
import { exports } from "./exports.js";
import { findings } from "./findings.js";
import { intake, showProgress } from "./intake.js";
import { audit, photos } from "./photos.js";
import { towers } from "./towers.js";

const SCREENS = { findings, photos, audit, towers, intake, exports };
let current = intake, timer;

async function enter({ screen, ...wanted }) {
  editor.end();
  current = status.survey ? SCREENS[screen] : intake;
  showStatus();
  await current.enter(wanted);
}

const tabs = Object.entries(SCREENS).map(([screen, { key, title }]) => ({ key, title, screen, act: () => enter({ screen }) }));
const help = { key: "?", title: "These keys", atOnce: true, act: showKeys };
const back = { key: "u", also: "Control+z", title: "Undo", act: async () => { await enter(await undo()); say("Undone."); } };
const everywhere = [back, ...tabs, help];

function showKeys() {
  const table = (keys) => facts(keys.filter((one) => one.title).map((one) => [h("kbd", keyName(one.key).replace("ARROWLEFT", "←")), one.title]));
  const own = current.keys(), half = Math.ceil(own.length / 2);
  popUp(`Keys: ${current.title}`, h("div.columns", [own.slice(0, half), own.slice(half), everywhere].map(table)));
}

function showStatus() {
  const { survey, job, findings: counts = {} } = status, total = Object.values(counts).reduce((sum, n) => sum + n, 0);
  document.title = survey ? `${survey} · linepatrol` : "linepatrol";
  Object.assign($("survey"), { textContent: survey ?? "", title: status.folder ?? "" });
  if (!$("tabs").children.length) fill($("tabs"), tabs.map((one) => button(one)));
  tabs.forEach((one, i) => Object.assign($("tabs").children[i], { ariaCurrent: SCREENS[one.screen] === current, disabled: !survey && one.screen !== "intake" }));
  $("tally").textContent = survey ? `${(total - (counts.unreviewed ?? 0)).toLocaleString("en")} of ${total.toLocaleString("en")} reviewed` : "";
  const unread = status.not_inspected > 0 && `${counted(status.not_inspected, "file")} not inspected: see Inspect.`;
  const notices = [status.notice, job?.running ? `${job.stage}${job.total ? `: ${job.done} of ${job.total}` : ""}. Press Q for the findings so far.` : unread].filter(Boolean);
  Object.assign($("banner"), { textContent: notices.join(" "), hidden: !notices.length });
  showProgress();
}

async function poll() {
  const wasRunning = status.job?.running;
  try {
    Object.assign(status, await get("status"));
    showStatus();
    const isBusy = editor.isActive() || document.querySelector(".unsaved");
    if (wasRunning && !status.job.running && !isBusy) run(() => current.reload());
  } catch (error) {
    say(error.message, true);
  }
  pollIn(status.job?.running ? 700 : 10_000);
}

function pollIn(milliseconds) {
  clearTimeout(timer);
  timer = setTimeout(poll, milliseconds);
}

addEventListener("keydown", (event) => {
  if ($("dialog").open || event.altKey || event.isComposing) return;
  if (event.target.matches("input, textarea, select")) {
    const isDone = event.key === "Escape" || (event.key === "Enter" && !event.shiftKey && event.target.type !== "file");
    if (!isDone) return;
    event.preventDefault();
    return event.target.blur();
  }
  if (event.key === "Enter" && event.target.matches("button")) return;
  const plain = event.key.length > 1 ? "Shift+".repeat(event.shiftKey) + event.key : event.key.toLowerCase();
  const name = "Control+".repeat(event.ctrlKey || event.metaKey) + plain;
  const find = () => (editor.isActive() ? editor.keys : [...current.keys(), ...everywhere]).find((one) => [one.key, one.also].includes(name));
  const now = find();
  if (now) event.preventDefault();
  if (event.repeat && !now?.repeats) return;
  if (now?.atOnce) press(now);
  else run(() => find()?.act());  // an action that is still waiting may change what the key means
});
addEventListener("visit", (event) => run(() => enter(event.detail)));
addEventListener("saved", () => pollIn(500));
addEventListener("started", () => { showStatus(); pollIn(300); });
addEventListener("beforeunload", (event) => { if (document.querySelector(".unsaved")) event.preventDefault(); });
$("help-button").onclick = showKeys;
$("who").onchange = () => localStorage.setItem(`reviewer ${status.who}`, $("who").value);

run(async () => {
  await poll();
  $("who").value = localStorage.getItem(`reviewer ${status.who}`) ?? status.who;
  await enter({ screen: status.photos ? "findings" : "intake" });
  if (status.photos) say("C confirms, R rejects, a number rates, U undoes. ? lists every key.");
});
