// The latest composite events, with what their actions did.
import { get } from "../api.js";
import { h, url } from "../dom.js";
import { keyName } from "../format.js";
import { panel } from "../live.js";
import { action, badge, empty, ruleLink, time } from "../widgets.js";

const FIRST = 10;

/** @param {AbortSignal} signal @param {string} filter a query for both lists, or nothing */
export function feed(signal, filter) {
  let limit = FIRST;
  const more = () => {
    limit = Math.min(1000, limit * 3);
    element.refresh();
  };
  const load = () =>
    Promise.all([
      get(`/composites?order=newest&limit=${limit}&${filter}`),
      // The history is worth showing even while no producer answers.
      get(`/executions?order=newest&limit=${Math.min(1000, 4 * limit)}&${filter}`).catch(() => ({ items: null })),
    ]);
  const element = panel(signal, load, ([composites, executions]) =>
    composites.items.length === 0
      ? empty("Nothing has fired yet.")
      : [
          executions.items === null && h("p.note.warn", "The outcomes of actions cannot be read at the moment."),
          h("ol.entries", composites.items.map((composite) => entry(composite, executions.items ?? []))),
          composites.next && limit < 1000 && action("button", "Show more", more, { "data-focus": "more" }),
        ],
    3000,
  );
  return element;
}

function entry(composite, executions) {
  const runs = executions.filter((execution) => execution.compositeId === composite.id).reverse();
  return h(
    "li",
    h("div.grow",
      h("a.message", { href: url`#/composites/${composite.id}` }, composite.message || composite.rule),
      h("div.about", time(composite.time), ruleLink(composite.rule, composite.key), h("span", keyName(composite.key)),
        runs.map((run) => badge(run.status, `${run.action}: ${run.status}`))),
    ),
    badge(composite.state),
  );
}
