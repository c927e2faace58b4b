// The start screen: recent surveys, New and Open.
import { button, field } from "../parts/controls.js";
import { closeDialog, form, openDialog, sendOrCancel } from "../parts/dialog.js";
import { el } from "../parts/dom.js";
import { FolderBrowser } from "../parts/folders.js";
import { counted, when } from "../parts/words.js";
import { go } from "../store/place.js";
import { get, post } from "../store/server.js";
import { attempt, state, update } from "../store/state.js";
import { useState } from "../vendor/hooks.js";
import { h } from "../vendor/preact.js";

/** @param {string} path @param {object} body */
function openWith(path, body) {
  return attempt(async () => {
    /** @type {{key: string, carried?: CarriedOver | null}} */
    const { key, carried } = await post(path, body);
    closeDialog();
    await go({ survey: key });
    if (carried) openDialog("Carried over from the earlier survey", () => carriedOver(carried));
  });
}

/** @param {CarriedOver} carried */
function carriedOver({ towers, defects, string_names, unreviewed }) {
  const gained = [
    counted(towers, "tower"),
    counted(defects, "open defect"),
    counted(string_names, "string name"),
  ];
  return [
    el("p", `${gained.join(", ")}.`),
    unreviewed > 0 &&
      el(
        "p.note.warn",
        `Not carried over: ${counted(unreviewed, "finding")} that no one reviewed.`,
      ),
    el("div.ends", button({ title: "Go on", act: closeDialog }, "main first")),
  ];
}

const open = (/** @type {string} */ folder) => openWith("/open", { folder });

function NewSurvey() {
  const [name, setName] = useState("");
  const [parent, setParent] = useState(state.program.here);
  const [earlier, setEarlier] = useState("");
  const [browsing, setBrowsing] = useState(/** @type {"folder" | "survey" | null} */ (null));
  if (browsing) {
    const cancel = () => setBrowsing(null);
    const choose = (/** @type {string} */ path) => {
      (browsing === "folder" ? setParent : setEarlier)(path);
      cancel();
    };
    return h(FolderBrowser, { wanted: browsing, start: parent, choose, cancel });
  }
  /**
   * @param {string} label
   * @param {string} value
   * @param {(text: string) => void} set
   * @param {"folder" | "survey"} wanted
   */
  const path = (label, value, set, wanted) =>
    el(
      "div.line.bottom",
      field(label, el("input", { value, onInput: (event) => set(event.currentTarget.value) })),
      button({ title: `Browse for the ${wanted}`, act: () => setBrowsing(wanted) }, "", "Browse…"),
    );
  return form(
    () => openWith("/create", { parent, name, earlier }),
    field(
      "Name",
      el("input.first", {
        value: name,
        placeholder: `North line ${new Date().getFullYear()}`,
        onInput: (event) => setName(event.currentTarget.value),
      }),
      "The survey is a new folder of this name. It keeps the findings and your decisions.",
    ),
    path("Make it in", parent, setParent, "folder"),
    path("Start from last year's survey (optional)", earlier, setEarlier, "survey"),
    el("small", "Its towers, string names, counts and open defects are carried over."),
    sendOrCancel("Make the survey", !name.trim()),
  );
}

/** @type {Action} */
const create = {
  key: "n",
  title: "New survey",
  act: () => openDialog("New survey", () => h(NewSurvey, null)),
};

/** @type {Action} */
const browse = {
  key: "o",
  title: "Open a survey",
  act: () =>
    openDialog("Open a survey", () =>
      h(FolderBrowser, { wanted: "survey", start: "", choose: open }),
    ),
};

/** @param {Recent} survey */
function recentRow({ name, path, changed }) {
  const face = [
    el("span.grow", el("b", name), el("small.path", path)),
    el("small", changed ? `Changed ${when(changed)}` : "Moved, or not connected"),
  ];
  const action = { title: `Open ${name}`, about: path, disabled: !changed, act: () => open(path) };
  return el("li", button(action, "recent", face));
}

function view() {
  const { recent } = state;
  return el(
    "div.sheet.start",
    el("h1", "Find damaged insulators in a flight's photos"),
    el("p.soft", "Make a survey for each flight or line. Everything stays on this computer."),
    el("div.line", button(create, "main large"), button(browse, "large")),
    el("h3", "Recent surveys"),
    recent && (recent.length ? el("ul.stack", recent.map(recentRow)) : el("p.soft", "None yet.")),
  );
}

const load = async () => update({ recent: await get("/recent") });

/** @type {PageScreen} */
export const start = { title: "Start", load, refresh: load, view, actions: () => [create, browse] };
