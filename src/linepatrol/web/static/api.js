// Talking to the server.
import { $ } from "./dom.js";

const token = new URLSearchParams(location.search).get("token");

/** What the server last said about the survey. */
export const status = {};

export function address(path, values = {}) {
  const pairs = Object.entries({ ...values, token }).flatMap(([name, x]) => [x].flat().map((one) => [name, one]));
  return `/api/${path}?${new URLSearchParams(pairs.filter(([, x]) => x !== ""))}`;
}

export async function send(path, values, options) {
  const answer = await fetch(address(path, values), options).catch(() => {
    throw new Error("linepatrol review is not answering, so nothing can be saved. Start it again.");
  });
  if (answer.ok) return answer;
  const text = await answer.text();
  throw Object.assign(new Error(text.startsWith("{") ? JSON.parse(text).detail : text), { code: answer.status });
}

export const get = async (path, values) => (await send(path, values)).json();

export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  return (await send(path, {}, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

const steps = JSON.parse(sessionStorage.getItem(token) ?? "[]");
const keepSteps = () => sessionStorage.setItem(token, JSON.stringify(steps.slice(-500)));

function signed(body) {
  if (!$("who").value.trim()) throw new Error("Not saved: type your name at the top first.");
  return { ...body, who: $("who").value };
}

/** Save a decision. `from` is the screen and entry to go back to if it is undone. */
export async function save(path, body, from) {
  const { step, result } = await post(path, signed(body));
  if (step) steps.push({ step, ...from });
  keepSteps();
  dispatchEvent(new Event("saved"));
  return result;
}

/** Undo this tab's last decision, and give where it was made. */
export async function undo() {
  const body = signed({}), last = steps.pop();
  if (!last) throw new Error("There is nothing to undo in this tab.");
  await post(`steps/${last.step}/undo`, body).catch((error) => {
    if (error.code !== 409) steps.push(last);  // it may work next time
    throw error;
  }).finally(keepSteps);
  dispatchEvent(new Event("saved"));
  return last;
}
