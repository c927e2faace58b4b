// Starting an inspection, from a folder or from photos dropped on the page.

import { currentScreen } from "./current.js";
import { isInspecting, readOverview } from "./overview.js";
import { enter } from "./place.js";
import { address, post, send } from "./server.js";
import { attempt, faultOf, keep, state, update } from "./state.js";

/** @typedef {[name: string, file: File]} Named */

/** @param {Partial<InspectForm>} changes */
export function fillIn(changes) {
  update({ form: { ...state.form, ...changes } });
  keep();
}

/** A failure shows beside the form's buttons. @param {() => Promise<unknown>} work */
function inForm(work) {
  return attempt(async () => {
    update({ formFault: null });
    await work().catch((error) => update({ formFault: faultOf(error) }));
    await readOverview();
    await currentScreen().refresh();
  });
}

async function begin() {
  const { tower_reach, strings, ...rest } = state.form;
  // What is no number goes as it was typed, for the server to name.
  const [reach, count] = [tower_reach, strings].map((text) => text.trim() || null);
  await post("inspection", { ...rest, tower_reach: reach, strings: count });
}

export const start = () => inForm(begin);
export const resume = () => inForm(() => post("inspection/resume"));
export const forgetMissing = () => inForm(() => post("inspection/forget"));

export function cancel() {
  if (state.copying) state.copying.stop.abort();
  else inForm(() => post("inspection/cancel"));
}

/** Copies them into the survey, and then inspects them. @param {Named[]} files */
export async function take(files) {
  if (!files.length) return;
  if (state.copying || isInspecting()) {
    const text =
      "Those files were not taken. Wait for this inspection to end, and drop them again.";
    return update({ formFault: { text } });
  }
  const copying = { done: 0, total: files.length, stop: new AbortController() };
  const { signal } = copying.stop;
  const { survey } = state.place;
  update({ copying, formFault: null });
  let failure = "";
  try {
    const listed = files.map(([name, file]) => [name, file.size, Math.round(file.lastModified)]);
    /** @type {{numbers: (number | null)[], folders: string[]}} */
    const { numbers, folders } = await post("drops", { files: listed });
    signal.throwIfAborted();
    fillIn({ dropped: [...new Set([...state.form.dropped, ...folders])] });
    for (const [i, [, body]] of files.entries()) {
      if (numbers[i]) await send(address(`drops/${numbers[i]}`), { method: "PUT", body, signal });
      signal.throwIfAborted();
      copying.done++;
      update();
    }
  } catch (error) {
    const counts = `${copying.done} of ${copying.total} files are copied.`;
    const why = signal.aborted ? "The copy was cancelled." : faultOf(error).text;
    failure = `${why} ${counts} Drop them all again to copy the rest: none is counted twice.`;
  }
  update({ copying: null });
  if (survey === state.place.survey)
    await inForm(() => (failure ? Promise.reject(failure) : begin()));
}

/** @param {DataTransfer} transfer */
export async function takeDrop(transfer) {
  // The browser takes the items back as soon as this waits for anything.
  const items = [...transfer.items]
    .filter((item) => item.kind === "file")
    .map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  if (!items.length) return;
  if (!state.overview) {
    return update({ fault: { text: "Make or open a survey first, and then drop the photos." } });
  }
  enter("inspect");
  const files = await attempt(() => Promise.all(items.map(filesIn)));
  await take(files?.flat() ?? []);
}

/** @param {FileSystemEntry | File | null} entry @returns {Promise<Named[]>} */
async function filesIn(entry) {
  if (!entry) return [];
  if (entry instanceof File) return [[entry.name, entry]];
  if (entry.isFile) {
    const source = /** @type {FileSystemFileEntry} */ (entry);
    return [[entry.fullPath.slice(1), await new Promise((done, fail) => source.file(done, fail))]];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  /** @type {Named[]} */
  const files = [];
  while (true) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((done, fail) => reader.readEntries(done, fail));
    if (!batch.length) return files;
    for (const inner of batch) files.push(...(await filesIn(inner)));
  }
}
