// A plain text area, which every keyboard and screen reader knows, over a copy that has the colours and line numbers.
import { fill, h } from "../dom.js";

/** Indentation and a name, the value, and a comment outside quotes. */
const LINE = /^(\s*(?:- )?[\w.-]+:(?=\s|$))?((?:"[^"]*"|'[^']*'|\S#|[^#])*)(#.*)?$/;
const LONGEST_COLOURED = 1000;

/** @param {() => void} onChange */
export function codeArea(onChange) {
  const copy = h("div.copy", { "aria-hidden": "true" });
  const area = h("textarea", { "aria-label": "Definitions, in YAML", "aria-describedby": "verdict", spellcheck: "false", autocapitalize: "off", autocomplete: "off" });
  let faulty = 0;

  function paint() {
    fill(copy, area.value.split("\n").map((line, i) => h("div", i + 1 === faulty && { class: "faulty" }, coloured(line))));
  }

  area.addEventListener("input", () => {
    paint();
    onChange();
  });
  area.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.isComposing) {
      const line = area.value.slice(0, area.selectionStart).split("\n").at(-1);
      const indent = " ".repeat(line.match(/^ *(- )?/)[0].length + (line.trimEnd().endsWith(":") ? 2 : 0));
      // Unlike setting the value, this can be undone.
      if (document.execCommand("insertText", false, `\n${indent}`)) {
        event.preventDefault();
      }
    }
  });

  return {
    element: h("div.code", copy, area),
    text: () => area.value,
    /** @param {string} text */
    set(text) {
      area.value = text;
      paint();
      onChange();
    },
    /** @param {number} line from 1, or 0 for none */
    markFaulty(line) {
      faulty = line;
      area.ariaInvalid = String(line > 0);
      paint();
    },
    /** @param {number} line */
    goTo(line) {
      const end = area.value.split("\n").slice(0, line).join("\n").length;
      area.focus();
      area.setSelectionRange(end, end);
    },
  };
}

function coloured(line) {
  const [, name, value = line, comment] = (line.length < LONGEST_COLOURED && line.match(LINE)) || [];
  return [name && h("span.property", name), value, comment && h("span.comment", comment)];
}
