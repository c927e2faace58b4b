// The strings, findings and visits of the tower on show. The next tower's are fetched ahead.
import { currentId } from "../../store/current.js";
import { upcoming } from "../../store/queue.js";
import { address, get } from "../../store/server.js";
import { state, update } from "../../store/state.js";
import { stripAddress } from "../sheet/strip.js";

const STRIPS_AHEAD = 16;
/** @type {{url: string, contents: Promise<TowerContents | null>} | null} */
let ahead = null;
let latest = 0;

export const currentContents = () =>
  state.towerContents?.id === currentId() ? state.towerContents : undefined;

export function forgetAhead() {
  ahead = null;
}

/** @param {TowerContents} towerContents */
function show(towerContents) {
  for (const finding of towerContents.findings) state.cache.finding.set(finding.id, finding);
  update({ towerContents });
}

/** What was fetched ahead is shown at once, and then read again in case it has changed. */
export async function readContents() {
  const [id, turn] = [currentId(), ++latest];
  if (id === null) return;
  if (!currentContents() && ahead?.url === address(`towers/${id}`)) {
    const early = await ahead.contents;
    if (early && turn === latest) show(early);
  }
  /** @type {TowerContents} */
  const contents = await get(`towers/${id}`);
  if (turn === latest) show(contents);
}

/** The browser keeps the strips. They come one by one, after those on show. */
export async function fetchAhead() {
  const [id] = upcoming();
  if (id === undefined || state.place.view !== "strings") return;
  const url = address(`towers/${id}`);
  if (ahead?.url === url) return;
  /** @type {Promise<TowerContents | null>} */
  const contents = get(`towers/${id}`).catch(() => null);
  const own = { url, contents };
  ahead = own;
  const strips = (await contents)?.strings.flatMap((string) => string.strips) ?? [];
  for (const strip of strips.slice(0, STRIPS_AHEAD)) {
    if (ahead !== own || state.place.screen !== "towers") return;
    await Object.assign(new Image(), { src: stripAddress(strip), fetchPriority: "low" })
      .decode()
      .catch(() => {}); // the sheet says so when it gets there
  }
}
