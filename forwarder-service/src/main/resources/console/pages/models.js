// The list of models.
import { getAll } from "../api.js";
import { h, url } from "../dom.js";
import { panel } from "../live.js";
import { empty, heading, table } from "../widgets.js";

/** @param {import("../main.js").Place} place */
export function modelsPage({ signal }) {
  return [heading("Models"), h("section.card", panel(signal, () => getAll("/models"), draw, Infinity))];
}

function draw(models) {
  if (models.length === 0) {
    return empty("There are no models yet. A model learns a rule's thresholds from the readings. ", h("a", { href: "#/editor?example=learned" }, "Start from an example"), ".");
  }
  return table(models, {
    Model: (model) => [h("a", { href: url`#/models/${model.name}` }, model.name), h("div.about", model.description)],
    "Event type": (model) => model.type,
    Features: (model) => [model.features].flat().join(", "),
    Periods: (model) => [model.contexts ?? { name: "all" }].flat().map((context) => context.name).join(", "),
  });
}
