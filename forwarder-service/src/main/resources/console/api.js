// The public REST API, which is all that the console uses.
import { askForToken, authorization, token } from "./shell/access.js";

/** A refusal, with the RFC 9457 problem if the server gave one. Its status is 0 if there was no answer. */
export class ApiError extends Error {
  /** @param {number} status @param {string} message @param {Partial<Api<"Problem">>} [problem] */
  constructor(status, message, problem = {}) {
    super(message);
    this.status = status;
    this.problem = problem;
  }
}

/** Requests time out, so that a server that hangs is not mistaken for one that has no news. */
const READ_MILLIS = 15_000;

/**
 * @typedef {Omit<RequestInit, "headers"> & {headers?: Record<string, string>, unasked?: boolean}} Options
 * `unasked` says that no press of the user's is behind the request.
 */

/**
 * @param {string} method
 * @param {string} path under `/api/v1`
 * @param {Options} [options]
 * @returns {Promise<Response>} only if it succeeded
 */
export async function request(method, path, options = {}) {
  for (;;) {
    const used = token();
    const headers = { ...options.headers, ...authorization(used) };
    const signal = options.signal ?? (method === "GET" ? AbortSignal.timeout(READ_MILLIS) : null);
    const response = await fetch(`/api/v1${path}`, { ...options, method, headers, signal }).catch(() => {
      throw new ApiError(0, "Meerkat does not answer.");
    });
    if (response.ok) {
      return response;
    }
    const lacksRight = response.status === 401 || (response.status === 403 && used !== null);
    const isDeliberate = method !== "GET" && !options.unasked;
    if (!lacksRight || (used === token() && !(await askForToken(why(response.status, used), isDeliberate)))) {
      throw await refusal(response);
    }
  }
}

/** @param {number} status @param {string | null} used */
function why(status, used) {
  if (status === 403) {
    return "Your token does not allow this.";
  }
  return used === null ? "This site needs a token." : "Your token is no longer accepted.";
}

/** @param {Response} response */
async function refusal(response) {
  const problem = await response.json().catch(() => ({}));
  let message = problem.detail ?? `The server answered ${response.status} ${response.statusText}.`;
  if (response.status === 401) {
    message = "This site needs a token. Reload the page to give one.";
  } else if (response.status === 404 && message.startsWith("there is no route")) {
    message = "This address serves the forwarder alone. Open the console through the front door, which reaches all five services.";
  }
  return new ApiError(response.status, message, problem);
}

/**
 * The answer's type is that of the place where it is used, such as `Page<Api<"Alarm">>`.
 * @template T
 * @param {string} path
 * @returns {Promise<T>}
 */
export async function get(path) {
  return (await request("GET", path)).json();
}

/**
 * @template T
 * @param {string} path
 * @param {unknown} [body]
 * @param {Options} [options]
 * @returns {Promise<T>}
 */
export async function post(path, body, options) {
  return (await request("POST", path, { ...options, body: body === undefined ? null : JSON.stringify(body) })).json();
}

/**
 * For definitions and readings, whose numbers must keep every digit that they came with.
 * @template T
 * @param {Response} response
 * @returns {Promise<T>}
 */
export async function verbatim(response) {
  return JSON.parse(await response.text(), (_, value, context) =>
    typeof value === "number" && context?.source && context.source !== String(value) ? JSON.rawJSON(context.source) : value,
  );
}

/**
 * Every page of a list.
 * @template T
 * @param {string} path
 * @returns {Promise<T[]>}
 */
export async function getAll(path) {
  const items = [];
  for (let /** @type {Page<T>["next"]} */ cursor = ""; cursor != null; ) {
    /** @type {Page<T>} */
    const page = await get(`${path}${path.includes("?") ? "&" : "?"}limit=1000&cursor=${encodeURIComponent(cursor)}`);
    items.push(...page.items);
    cursor = page.next;
  }
  return items;
}

/**
 * Gives null in place of a 404.
 * @template T
 * @param {Promise<T>} answer
 */
export function unlessMissing(answer) {
  return answer.catch((failure) => (failure instanceof ApiError && failure.status === 404 ? null : Promise.reject(failure)));
}
