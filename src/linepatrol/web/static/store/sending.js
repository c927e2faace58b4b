// Sending decisions, one at a time and in order. Each names the versions that were on show.
import { outdate } from "./cache.js";
import { currentId, currentScreen } from "./current.js";
import { pollIn } from "./overview.js";
import { shownBefore, tellOfMerging, tellOfPairing } from "./regrouping.js";
import { post, Refusal } from "./server.js";
import { attempt, faultOf, keep, state, update } from "./state.js";

/** @type {Promise<unknown>} */
let sending = Promise.resolve();

/** @param {Command} command */
export function submit(command) {
  update({ commands: [...state.commands, command], message: "" });
  sending = sending.then(() => attempt(() => carryOut(command)));
  return sending;
}

/** @param {Command} command */
export function forgetFailed(command) {
  update({ failed: state.failed.filter((other) => other !== command), fault: null });
  keep();
}

export const whenSent = () => sending;

/** @param {Versions} versions */
export const entriesOf = (versions) =>
  /** @type {[keyof Versions, Seen][]} */ (Object.entries(versions));

/** @param {Command} command */
export function forgetUndone({ undoes }) {
  update({ done: state.done.filter((done) => done !== undoes) });
}

/** @param {Command} command @param {Decision} decision */
function rememberUndo({ place }, { step, summary, versions }) {
  const undo = { verb: "undo", body: { step, summary }, seen: versions, place };
  if (step) state.done.push({ summary, undo });
}

/** @param {Command} command */
async function carryOut(command) {
  const { survey } = command.place;
  try {
    const isUndo = command.verb === "undo";
    const named = isUndo ? { versions: command.seen } : { seen: Object.values(command.seen)[0] };
    const body = { who: state.who, ...command.body, ...named };
    /** @type {Decision} */
    let decision;
    try {
      const route = command.route ?? `decisions/${command.verb}`;
      decision = await post(`/surveys/${survey}/${route}`, body);
    } catch (error) {
      return await refused(command, error);
    }
    if (survey !== state.place.survey) return;
    const before = shownBefore(command);
    accept(command, decision);
    await command.onSaved?.(decision);
    const heir = isUndo ? undefined : await tellOfMerging(before, decision);
    // The next finding need not wait for this.
    tellOfPairing(before, decision).catch(() => {});
    await currentScreen().refresh(decision, heir);
  } finally {
    update({ commands: state.commands.filter((other) => other !== command) });
    keep();
  }
}

/** @param {Command} command @param {Decision} decision */
function accept(command, decision) {
  const seen = structuredClone(command.seen);
  for (const [kind, versions] of entriesOf(seen)) {
    for (const [id, old] of Object.entries(versions)) {
      follow(kind, Number(id), old, decision.versions[kind]?.[Number(id)] ?? old);
    }
  }
  if (command.undoes) forgetUndone(command);
  else rememberUndo(command, decision);
  if (command.undoes && command.body.step === state.returned?.step) update({ returned: null });
  if (command.usesSelection) update({ selection: new Map(), selectionUsedAt: state.place });
  if (state.queue.key.startsWith("finding")) fitList(seen.finding ?? {}, decision);
  update({ message: `${decision.summary}.`, fault: null });
  outdate();
  pollIn(400);
}

/**
 * What was seen before a decision of one's own is as good as seen after it.
 * @param {keyof Versions} kind @param {number} id @param {number} old @param {number} version
 */
function follow(kind, id, old, version) {
  for (const { seen } of [...state.commands, ...state.failed, ...Object.values(state.drafts)]) {
    const versions = seen[kind];
    if (versions?.[id] === old) versions[id] = version;
  }
  if (kind === "repair") return;
  for (const holder of [state.cache[kind].get(id), state.selection.get(id)]) {
    if (holder?.version === old) holder.version = version;
  }
  if (state.queue.versions.get(id) === old) state.queue.versions.set(id, version);
}

/**
 * Findings that were made or brought back go beside the current one.
 * @param {Seen} before @param {Decision} decision
 */
function fitList(before, decision) {
  const { queue } = state;
  const after = decision.versions.finding ?? {};
  const returned = Object.keys(before)
    .map(Number)
    .filter((id) => !before[id] && after[id]);
  const added = [...new Set([...decision.findings, ...returned])].filter(
    (id) => !queue.ids.includes(id),
  );
  const ids = queue.ids.toSpliced(queue.ids.indexOf(currentId() ?? -1) + 1, 0, ...added);
  queue.ids = ids.filter((id) => after[id] !== 0 || id === currentId());
}

/** @param {Command} command @param {unknown} error */
async function refused(command, error) {
  const draft = command.draft && state.drafts[command.draft];
  const { text, fields } = faultOf(error);
  if (draft) draft.error = text;
  if (error instanceof Refusal && error.changes.length) {
    const earlier = state.conflict ?? {
      commands: [],
      changes: error.changes,
      versions: error.versions,
    };
    const conflict = { ...earlier, commands: [...earlier.commands, command] };
    update({ conflict, dialog: null, fault: null, message: "" });
    return showAgain(error.versions);
  }
  const isFinal = error instanceof Refusal && error.status === 400;
  if (isFinal && !fields?.length) forgetUndone(command);
  if (!isFinal && !draft) update({ failed: [...state.failed, command] });
  const what = draft ? `${draft.title} is not saved.` : "Not saved.";
  update({ fault: { text: `${what} ${text}`, fields }, message: "" });
  // These are refused for what has changed meanwhile, which the screen must then show.
  if (isFinal && ["accept", "remove-files"].includes(command.verb)) {
    await showAgain(command.seen);
  }
}

/** @param {Versions} versions */
function showAgain(versions) {
  outdate();
  return currentScreen().refresh({ step: null, summary: "", findings: [], versions });
}
