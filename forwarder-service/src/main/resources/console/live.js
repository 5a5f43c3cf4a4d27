// Keeps a page up to date while it is in view, and never shows old figures as if they were new.
import { request } from "./api.js";
import { fill, h } from "./dom.js";
import { clock } from "./format.js";
import { problem } from "./widgets.js";

/** However fast events come, a panel loads no more often than this. */
const REST_MILLIS = 400;

/**
 * An element that shows what `load` gives, and is drawn again when that changes.
 * @template T
 * @param {AbortSignal} signal of the page
 * @param {() => Promise<T>} load
 * @param {(data: T) => import("./dom.js").Child} draw
 * @param {number} [everyMillis] or Infinity, to load only when asked to `refresh`
 * @param {boolean} [evenHidden] whether it goes on in a tab that is out of view
 * @returns {HTMLElement & {refresh: () => void}}
 */
export function panel(signal, load, draw, everyMillis = 5000, evenHidden = false) {
  const trouble = h("div");
  const content = h("div", h("p.empty", "Loading…"));
  const element = h("div", { "aria-busy": "true" }, trouble, content);
  let shown = null;
  let loadedAt = null;
  let busy = false;
  let wanted = false;
  let timer;

  async function update() {
    try {
      const data = await load();
      const text = JSON.stringify(data);
      loadedAt = Date.now();
      fill(trouble);
      if (text !== shown) {
        fill(content, draw(data));
        shown = text;
      }
    } catch (failure) {
      const words = failure.message + (loadedAt === null ? "" : ` This is how things stood at ${clock(loadedAt)}.`);
      if (trouble.textContent !== words) {
        fill(trouble, problem(words));
      }
      content.hidden = loadedAt === null;
    }
    content.hidden &&= loadedAt === null;
    content.classList.toggle("stale", trouble.hasChildNodes());
    element.ariaBusy = null;
  }

  async function refresh() {
    wanted = true;
    if (busy) {
      return;
    }
    busy = true;
    clearTimeout(timer);
    while (wanted && !signal.aborted && (evenHidden || !document.hidden)) {
      wanted = false;
      await update();
      await pause(REST_MILLIS);
    }
    busy = false;
    const next = trouble.hasChildNodes() ? 5000 : everyMillis;
    if (next < Infinity && !signal.aborted) {
      timer = setTimeout(refresh, next);
    }
  }

  document.addEventListener("visibilitychange", refresh, { signal });
  refresh();
  return Object.assign(element, { refresh });
}

/**
 * Calls back when a stream of server-sent events has news. A hidden tab lets go of it, since a browser has few connections.
 * @param {AbortSignal} signal
 * @param {string} path
 * @param {() => void} onNews
 */
export async function follow(signal, path, onNews) {
  let connection = new AbortController();
  signal.addEventListener("abort", () => connection.abort());
  document.addEventListener("visibilitychange", () => connection.abort(), { signal });
  while (!signal.aborted) {
    connection = new AbortController();
    try {
      // EventSource cannot send a token.
      const body = document.hidden ? null : (await request("GET", path, { signal: connection.signal })).body;
      const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
      for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader.read()) {
        if (chunk.value.includes("data:")) {
          onNews();
        }
      }
    } catch {
      // The panels poll as well, and say what is wrong.
    }
    await pause(3000);
  }
}

/** @param {number} millis */
export function pause(millis) {
  return new Promise((resolve) => setTimeout(resolve, millis));
}
