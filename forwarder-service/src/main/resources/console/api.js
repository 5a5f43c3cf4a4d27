// The public REST API, which is all that the console uses.
import { askForToken, token } from "./token.js";

/** A refusal, with the RFC 9457 problem if the server gave one. Its status is 0 if there was no answer. */
export class ApiError extends Error {
  constructor(status, message, problem = {}) {
    super(message);
    this.status = status;
    this.problem = problem;
  }
}

/** Requests time out, so that a server that hangs is not mistaken for one that has no news. */
const READ_MILLIS = 15_000;

/**
 * @param {string} method
 * @param {string} path under `/api/v1`
 * @param {RequestInit & {unasked?: boolean}} [options] `unasked` if no press of the user's is behind it
 * @returns {Promise<Response>} only if it succeeded
 */
export async function request(method, path, options = {}) {
  for (;;) {
    const used = token();
    const headers = { ...options.headers, ...(used && { Authorization: `Bearer ${used}` }) };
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

function why(status, used) {
  if (status === 403) {
    return "Your token does not allow this.";
  }
  return used === null ? "This site needs a token." : "That token was not accepted.";
}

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

export async function get(path) {
  return (await request("GET", path)).json();
}

export async function post(path, body, options) {
  return (await request("POST", path, { ...options, body: body === undefined ? null : JSON.stringify(body) })).json();
}

/** For definitions, whose numbers must go back with every digit that they came with. @param {Response} response */
export async function verbatim(response) {
  return JSON.parse(await response.text(), (name, value, context) =>
    typeof value === "number" && context && context.source !== String(value) ? JSON.rawJSON(context.source) : value,
  );
}

/** Every page of a list. */
export async function getAll(path) {
  const items = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await get(`${path}${path.includes("?") ? "&" : "?"}limit=1000&cursor=${cursor}`);
    items.push(...page.items);
    cursor = page.next;
  }
  return items;
}
