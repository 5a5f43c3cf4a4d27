// The list of rules.
import { getAll } from "../api.js";
import { fill, h, url } from "../dom.js";
import { number } from "../format.js";
import { panel } from "../live.js";
import { badge, empty, heading, table } from "../widgets.js";

const SHOWN = 200;

/** @param {import("../main.js").Place} place */
export function rulesPage({ signal }) {
  return [
    heading("Rules", h("a.button.primary", { href: "#/editor" }, "Write a rule")),
    h("section.card", panel(signal, () => getAll("/rules"), draw, Infinity)),
  ];
}

function draw(rules) {
  if (rules.length === 0) {
    return empty("There are no rules yet. ", h("a", { href: "#/editor" }, "Start from an example"), ".");
  }
  const list = h("div");
  const show = (text) => {
    const found = rules.filter((rule) => `${rule.name} ${gist(rule)}`.toLowerCase().includes(text.toLowerCase()));
    fill(
      list,
      found.length === 0
        ? empty("No rule fits.")
        : table(found.slice(0, SHOWN), {
            Rule: (rule) => [h("a", { href: url`#/rules/${rule.name}` }, rule.name), " ", rule.enabled === false && badge("disabled"), h("div.about", rule.description)],
            Watches: (rule) => h("code", gist(rule)),
            Actions: (rule) => [rule.actions ?? []].flat().map((choice) => choice.name ?? choice).join(", "),
            Version: (rule) => rule.version,
          }),
      found.length > SHOWN && h("p.hint", `These are the first ${SHOWN} of ${number(found.length)}.`),
    );
  };
  show("");
  return [h("input", { type: "search", placeholder: "Find a rule", "aria-label": "Find a rule", oninput: (event) => show(event.target.value) }), list];
}

function gist(rule) {
  if (rule.pattern) {
    return [rule.pattern].flat().map((step) => `${step.not ? "no " : ""}${step.type}${step.where ? `: ${step.where}` : ""}`).join(" → ");
  }
  return rule.silentFor ? `no ${rule.type} for ${rule.silentFor}` : `${rule.type}: ${rule.when}${rule.for ? ` for ${rule.for}` : ""}`;
}
