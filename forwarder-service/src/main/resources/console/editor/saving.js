// Registers what is in the editor, and overwrites nothing unasked.
import { request } from "../api.js";
import { h, url } from "../dom.js";
import { ask, warnings as warningNotes } from "../widgets.js";

/** A rule comes last, so that it never runs without what it names. */
const ORDER = ["input", "model", "action", "sink", "rule"];

export function pathOf({ kind, name }) {
  return url`/${kind}s/${name}`;
}

/**
 * @param {{definitions: object[], warnings: string[]}} checked
 * @param {Record<string, string>} tags by path, the ETags of the versions that the text was made from; they are kept up to date
 * @param {{kind: string, name: string}} [edited] the definition that was opened
 * @returns {Promise<object[] | null>} the answers, or null if the user drew back
 */
export async function save({ definitions, warnings }, tags, edited) {
  const ordered = [...definitions].sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind));
  const current = await Promise.all(ordered.map(currentTag));
  const unseen = ordered.filter((definition, i) => current[i] !== null && current[i] !== tags[pathOf(definition)]);
  const why = (definition) => `The ${definition.kind} ${definition.name} ${tags[pathOf(definition)] ? "has changed since you opened it" : "exists already"}.`;
  const doubts = [...unseen.map((definition) => h("p", why(definition), " Saving replaces it.")), ...warningNotes(warnings)];
  const isRenamed = edited && definitions.every((definition) => pathOf(definition) !== pathOf(edited));
  const deleteOld = h("input", { type: "checkbox" });
  if (isRenamed) {
    doubts.push(h("p", `The ${edited.kind} ${edited.name} is not among these, and goes on running beside them.`), h("label", deleteOld, ` Delete ${edited.name} afterwards`));
  }
  if (doubts.length > 0 && !(await ask("Before you save", "Save anyway", doubts))) {
    return null;
  }
  const answers = [];
  for (const [i, definition] of ordered.entries()) {
    try {
      const headers = current[i] === null ? {} : { "If-Match": current[i] };
      const response = await request("PUT", pathOf(definition), { headers, body: JSON.stringify(definition) });
      tags[pathOf(definition)] = response.headers.get("ETag");
      answers.push(await response.json());
    } catch (failure) {
      const done = answers.length > 0 ? ` Saved before it: ${answers.map((answer) => answer.name).join(", ")}.` : "";
      throw new Error(`Saving the ${definition.kind} ${definition.name} failed: ${failure.message}${done}`);
    }
  }
  if (deleteOld.checked) {
    await request("DELETE", pathOf(edited));
  }
  return answers;
}

async function currentTag(definition) {
  try {
    return (await request("GET", pathOf(definition))).headers.get("ETag");
  } catch (failure) {
    if (failure.status === 404) {
      return null;
    }
    throw failure;
  }
}
