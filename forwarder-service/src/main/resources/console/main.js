// Chooses the page that the address names.
import { fill, h } from "./dom.js";
import { editorPage } from "./editor/page.js";
import { clusterPage } from "./pages/cluster.js";
import { compositePage } from "./pages/composite.js";
import { modelPage } from "./pages/model.js";
import { modelsPage } from "./pages/models.js";
import { nowPage } from "./pages/now.js";
import { rulePage } from "./pages/rule.js";
import { rulesPage } from "./pages/rules.js";
import { sensorPage } from "./pages/sensor.js";
import { empty, heading } from "./widgets.js";

/**
 * @typedef {object} Place
 * @property {string} name what follows the route's slash
 * @property {URLSearchParams} query
 * @property {AbortSignal} signal aborted when the page is left
 */

/** Each page, with its section in the menu. */
const ROUTES = new Map([
  ["", [nowPage, "now"]],
  ["composites/", [compositePage, "now"]],
  ["sensor", [sensorPage, "now"]],
  ["rules", [rulesPage, "rules"]],
  ["rules/", [rulePage, "rules"]],
  ["editor", [editorPage, "editor"]],
  ["models", [modelsPage, "models"]],
  ["models/", [modelPage, "models"]],
  ["cluster", [clusterPage, "cluster"]],
]);

const main = document.querySelector("main");
let visit = new AbortController();

function show() {
  visit.abort();
  visit = new AbortController();
  const [, route, name, query] = location.hash.match(/^#?\/?([^/?]*\/?)([^?]*)\??(.*)$/s);
  const [page, section] = ROUTES.get(route) ?? [missingPage];
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = section && link.dataset.section === section ? "page" : null;
  }
  fill(main, page({ name: decoded(name), query: new URLSearchParams(query), signal: visit.signal }));
}

function decoded(name) {
  try {
    return decodeURIComponent(name);
  } catch {
    return name;
  }
}

function missingPage() {
  return [heading("No such page"), empty("Go back to ", h("a", { href: "#/" }, "what is happening now"), ".")];
}

addEventListener("hashchange", () => {
  show();
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
});
document.getElementById("skip").addEventListener("click", () => main.focus());
show();
