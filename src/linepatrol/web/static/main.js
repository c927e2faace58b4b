// Starting the page.
import { commonActions, Frame } from "./parts/frame.js";
import { comparing } from "./screens/compare.js";
import { exporting } from "./screens/export/index.js";
import { findings } from "./screens/findings/index.js";
import { inspect } from "./screens/inspect/index.js";
import { audit, photos } from "./screens/photos/index.js";
import { start } from "./screens/start.js";
import { towers } from "./screens/towers/index.js";
import { screens } from "./store/current.js";
import { takeDrop } from "./store/intake.js";
import { onKey } from "./store/keys.js";
import { followUrl } from "./store/place.js";
import { get } from "./store/server.js";
import { attempt, keep, onUpdate, state, update } from "./store/state.js";
import { h, render } from "./vendor/preact.js";

Object.assign(screens, {
  start,
  inspect,
  findings,
  towers,
  photos,
  audit,
  compare: comparing,
  exporting,
});

onUpdate(() => {
  render(h(Frame, null), document.body);
  document.body.ariaBusy = `${state.waiting + state.commands.length > 0}`;
  document.title = state.overview ? `${state.overview.name} · linepatrol` : "linepatrol";
});

addEventListener("keydown", (event) => onKey(event, commonActions()));
addEventListener("popstate", followUrl);
addEventListener("pagehide", keep);
addEventListener("beforeunload", (event) => {
  const hasDrafts = Object.values(state.drafts).some(
    (draft) => "field" in draft || draft.isTouched,
  );
  if (hasDrafts || state.commands.length || state.failed.length || state.copying)
    event.preventDefault();
});
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  event.preventDefault();
  if (event.dataTransfer) takeDrop(event.dataTransfer);
});

attempt(async () => {
  /** @type {Program} */
  const program = await get("/program");
  update({ program, who: localStorage.getItem(`reviewer ${program.who}`) ?? program.who });
  await followUrl();
});
