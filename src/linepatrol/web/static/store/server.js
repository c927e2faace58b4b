// Talking to the server.
import { state } from "./state.js";

const token = new URLSearchParams(location.search).get("token") ?? "";
export const NO_ANSWER =
  "linepatrol is not answering, so nothing can be saved. Check that it is still running.";

/** @typedef {Record<string, string | number | (string | number)[] | null | undefined>} Query */

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {{detail: string, fields?: string[], changes?: Change[], versions?: Versions}} body
   */
  constructor(status, { detail, fields = [], changes = [], versions = {} }) {
    super(detail);
    this.status = status;
    this.fields = fields;
    this.changes = changes;
    this.versions = versions;
  }
}

/**
 * A path that starts with a slash is the program's; any other is the open survey's.
 * @param {string} path @param {Query} [query]
 */
export function address(path, query = {}) {
  const search = new URLSearchParams();
  for (const [name, values] of Object.entries({ ...query, token })) {
    for (const value of [values].flat()) {
      if (value !== "" && value !== null && value !== undefined) search.append(name, `${value}`);
    }
  }
  const whole = path.startsWith("/") ? path : `/surveys/${state.place.survey}/${path}`;
  return `/api${whole}?${search}`;
}

/** @param {string} url @param {RequestInit} [options] */
export async function send(url, options) {
  const answer = await fetch(url, options).catch(() => {
    throw new Error(NO_ANSWER);
  });
  if (answer.ok) return answer;
  const isJson = answer.headers.get("Content-Type")?.includes("json");
  const text = answer.status >= 500 ? "linepatrol failed; its terminal says why." : null;
  const body = isJson ? await answer.json() : { detail: text ?? (await answer.text()) };
  throw new Refusal(answer.status, body);
}

/**
 * An answer for a survey that has been left meanwhile never comes.
 * @template T @param {string} path @param {Query} [query] @returns {Promise<T>}
 */
export async function get(path, query) {
  const url = address(path, query);
  const result = await (await send(url)).json();
  if (url !== address(path, query)) throw new DOMException("Another survey is open.", "AbortError");
  return result;
}

/** @template T @param {string} path @param {object} [body] @returns {Promise<T>} */
export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  const options = { method: "POST", headers, body: JSON.stringify(body) };
  return (await send(address(path), options)).json();
}
