// A decision can make findings one, or tie one to an earlier survey's defect, or part it from that.
import { need } from "./cache.js";
import { currentId } from "./current.js";
import { state, update } from "./state.js";

const MOST = 20;

/**
 * The findings that a decision names, as they were on show.
 * @param {Command} command @returns {FindingView[]}
 */
export function shownBefore({ seen }) {
  const ids = Object.keys(seen.finding ?? {}).map(Number);
  return ids.length > MOST ? [] : ids.flatMap((id) => state.cache.finding.get(id) ?? []);
}

/**
 * Says which have become part of another. Gives that one, if the finding on show is among them.
 * @param {FindingView[]} before @param {Decision} decision
 */
export async function tellOfMerging(before, decision) {
  const versions = decision.versions.finding ?? {};
  const gone = before.filter(({ id }) => versions[id] === 0);
  if (!gone.length || decision.findings.length) return;
  const others = Object.keys(versions)
    .map(Number)
    .filter((id) => versions[id])
    .slice(0, MOST);
  await need("finding", others);
  /** @type {Map<number | null, number>} */
  const heirs = new Map();
  for (const { id, sightings } of gone) {
    const heir = others.find((other) =>
      state.cache.finding.get(other)?.sightings.some(({ spot }) => spot === sightings[0].spot),
    );
    if (!heir) continue;
    add(decision, `Finding ${id} is now part of finding ${heir}.`);
    heirs.set(id, heir);
  }
  return heirs.get(currentId());
}

/** @param {FindingView[]} before @param {Decision} decision */
export async function tellOfPairing(before, decision) {
  const left = before.filter(({ id }) => decision.versions.finding?.[id]);
  const ids = left.map(({ id }) => id);
  await need("finding", ids);
  for (const { id, carried_from: earlier, repair, tower } of left) {
    const now = state.cache.finding.get(id);
    if (!now || Boolean(now.carried_from) === Boolean(earlier)) continue;
    add(
      decision,
      earlier
        ? `Work order ${repair.work_order} of ${earlier} is on its own again, at ${tower}.`
        : `Finding ${id} is the defect of ${now.carried_from}, work order ${now.repair.work_order}.`,
    );
  }
}

/** @param {Decision} decision @param {string} words */
function add({ summary }, words) {
  if (state.message.startsWith(summary)) update({ message: `${state.message} ${words}` });
}
