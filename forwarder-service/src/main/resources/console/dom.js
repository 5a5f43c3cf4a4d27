// Every element is built here, from nodes and text. Nothing parses HTML, so whatever a sensor is called stays text.

/** @typedef {Node | string | number | false | null | undefined | Child[]} Child */

/**
 * @param {string} spec a tag with any classes, as in `p.hint`
 * @param {...(Child | Record<string, unknown>)} parts children, and objects of attributes and `on…` listeners
 * @returns {HTMLElement}
 */
export function h(spec, ...parts) {
  return build(spec, parts, (tag) => document.createElement(tag));
}

/** As {@link h}, for SVG. */
export function svg(spec, ...parts) {
  return build(spec, parts, (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
}

function build(spec, parts, create) {
  const [tag, ...classes] = spec.split(".");
  const element = create(tag);
  element.classList.add(...classes);
  for (const part of parts) {
    if (part?.constructor !== Object) {
      element.append(...nodes(part));
      continue;
    }
    for (const [name, value] of Object.entries(part)) {
      if (name.startsWith("on")) {
        element.addEventListener(name.slice(2), value);
      } else if (name === "class") {
        element.classList.add(value);
      } else if (value !== false && value != null) {
        element.setAttribute(name, value === true ? "" : value);
      }
    }
  }
  return element;
}

function nodes(children) {
  return [children].flat(Infinity).filter((child) => child !== false && child != null && child !== "");
}

/**
 * Replaces an element's content. A keyboard keeps its place, and a wide table its scroll.
 * @param {Element} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const identity = (control) => control?.dataset.focus ?? control?.getAttribute("href");
  const focused = element.contains(document.activeElement) ? identity(document.activeElement) : null;
  const scrolls = [...element.querySelectorAll(".scroll")].map((box) => box.scrollLeft);
  element.replaceChildren(...nodes(children));
  element.querySelectorAll(".scroll").forEach((box, i) => (box.scrollLeft = scrolls[i] ?? 0));
  if (focused) {
    [...element.querySelectorAll("[data-focus], a")].find((control) => identity(control) === focused)?.focus({ preventScroll: true });
  }
}

/**
 * A template tag for addresses, which escapes every value put into it.
 * @returns {string}
 */
export function url(texts, ...values) {
  return texts.reduce((all, text, i) => all + encodeURIComponent(wellFormed(String(values[i - 1]))) + text);
}

function wellFormed(text) {
  return text.toWellFormed?.() ?? text;
}
