// Making, undoing and overriding decisions.
import { currentScreen } from "./current.js";
import { saveDraftsInHand } from "./drafts.js";
import { go } from "./place.js";
import { entriesOf, forgetUndone, submit, whenSent } from "./sending.js";
import { state, update } from "./state.js";

/**
 * A decision comes after whatever was typed or drawn for it.
 * @param {Omit<Command, "place">} command
 */
export function decide(command) {
  saveDraftsInHand();
  return submit({ ...command, place: state.place });
}

/** Resolves once all that was typed or decided has been sent. */
export function whenSaved() {
  saveDraftsInHand();
  return whenSent();
}

/** @type {Promise<unknown>} */
let undoing = Promise.resolve();

/** Undoes this tab's last decision, once those on their way have arrived. */
export function undo() {
  undoing = undoing.then(undoLast);
}

async function undoLast() {
  await whenSaved();
  const last = state.done.at(-1);
  if (!last || state.conflict) return;
  // Rows that the decision took out of the list may belong in it again.
  const onSaved = () => go(last.undo.place).then(() => currentScreen().refresh());
  await submit({ ...structuredClone(last.undo), undoes: last, onSaved });
}

/** Makes the refused decisions again, over the change that was shown. */
export function override() {
  const { commands = [], versions = {} } = state.conflict ?? {};
  update({ conflict: null });
  for (const command of commands) {
    for (const [kind, newer] of entriesOf(versions)) {
      const named = command.seen[kind] ?? {};
      const own = Object.entries(newer).filter(([id]) => id in named || command.verb === "undo");
      if (own.length) command.seen[kind] = { ...named, ...Object.fromEntries(own) };
    }
    submit(command);
  }
}

/** Makes a refused bulk decision again, on those that no one has changed. */
export function decideTheRest() {
  const { commands = [], versions = {} } = state.conflict ?? {};
  update({ conflict: null });
  for (const command of commands) {
    for (const [kind, seen] of entriesOf(command.seen)) {
      for (const id of Object.keys(versions[kind] ?? {})) delete seen[Number(id)];
      if (Object.keys(seen).length) submit(command);
    }
  }
}

/** Lets the other change stand. Anything typed or drawn stays a draft. */
export function giveWay() {
  for (const command of state.conflict?.commands ?? []) {
    if (command.usesSelection) update({ selection: new Map() });
    forgetUndone(command);
  }
  update({ conflict: null, message: "The other change stands." });
}
