// What is around a finding: its disc in other views, and the earlier defects that it may be.
import { address, get } from "./server.js";
import { state, update } from "./state.js";

const KEPT = 50;
/** By address. @type {Map<string, {context?: FindingContext, asOf: string}>} */
const known = new Map();

/** @param {number} id */
const pathOf = (id) => `findings/${id}/context`;

/** It may be a step behind, until `fetchContext` has run. @param {number} id */
export const contextOf = (id) => known.get(address(pathOf(id)))?.context;

/** Changes whenever a context may have. @param {FindingView} finding */
export const contextStamp = ({ id, version }) =>
  [id, version, state.overview?.last_step, state.overview?.inspected].join();

/** @param {FindingView} finding */
export async function fetchContext(finding) {
  const [key, asOf] = [address(pathOf(finding.id)), contextStamp(finding)];
  if (known.get(key)?.asOf === asOf) return;
  const entry = { ...known.get(key), asOf };
  known.delete(key);
  known.set(key, entry);
  for (const oldest of [...known.keys()].slice(0, -KEPT)) known.delete(oldest);
  try {
    entry.context = await get(pathOf(finding.id));
  } catch (error) {
    entry.asOf = "";
    throw error;
  }
  update();
}

/** So that a question is not asked again. @param {number} id @param {(it: CarriedView) => boolean} isAnswered */
export function dropQuestions(id, isAnswered) {
  const entry = known.get(address(pathOf(id)));
  if (!entry?.context) return;
  entry.context.may_be = entry.context.may_be.filter((defect) => !isAnswered(defect));
}
