// Numbers, times and codes, as an inspector reads them.

/** @param {number} count */
export const number = (count) => Math.round(count).toLocaleString("en");

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {string | null} time In ISO 8601. */
export function when(time) {
  if (!time) return "";
  return new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

/** @param {string} path */
export const fileName = (path) => path.split(/[/\\]/).pop() ?? path;

/** @param {FindingView} finding */
export const scoreOf = ({ score }) => (score === null ? "drawn" : `score ${score.toFixed(2)}`);

/** @param {FindingView} finding */
export function stringName({ circuit, phase, position }) {
  return [circuit && `circuit ${circuit}`, phase && `phase ${phase}`, position]
    .filter(Boolean)
    .join(", ");
}

/** @type {Record<string, string>} */
const FLAWS = {
  dark: "too dark",
  hazy: "too hazy",
  distant: "too distant",
  blurred: "too blurred",
  "no string": "no string seen",
  "marked unfit": "marked as unfit",
};

/** @param {string} flaw */
export const flawOf = (flaw) => FLAWS[flaw] ?? flaw;

/** @type {Record<string, string>} */
const HIDDEN = {
  covered: "behind steel",
  "end-on": "end on",
  "out-of-frame": "out of frame",
};

/** Why a disc does not show: its state, or its view's flaw. @param {string} code */
export const hiddenAs = (code) => HIDDEN[code] ?? flawOf(code);

/** As year-month-day. */
export const today = () => new Date().toLocaleDateString("sv");

/** @param {string} day As year-month-day. */
export const onDay = (day) =>
  new Date(`${day}T12:00`).toLocaleDateString("en-GB", { dateStyle: "medium" });

/** @param {{tower_id: number | null, tower: string}} owner */
export const towerOf = ({ tower_id, tower }) => (tower_id ? `tower ${tower}` : tower);
