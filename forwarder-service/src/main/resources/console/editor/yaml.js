// Writes definitions as YAML. Only the server reads it.

const KEYWORD = /^(true|false|null|yes|no|on|off|y|n)$/i;
const PLAIN = /^([A-Za-z_]([ -~]*[!-~])?|(\d+(ms|[smhd]))+)$/;
const WORD = /^[A-Za-z_][\w.-]*$/;

/** @param {Record<string, unknown>} definition */
export function toYaml(definition) {
  return `${lines(definition).join("\n")}\n`;
}

function lines(value) {
  if (Array.isArray(value)) {
    return value.flatMap((item) => (isBlock(item) ? lines(item) : [inline(item)]).map((line, i) => (i === 0 ? "- " : "  ") + line));
  }
  return Object.entries(value).flatMap(([name, item]) =>
    isBlock(item) ? [`${word(name)}:`, ...lines(item).map((line) => `  ${line}`)] : [`${word(name)}: ${inline(item)}`],
  );
}

function isBlock(value) {
  return Array.isArray(value) ? value.some(isNested) : isNested(value) && Object.keys(value).length > 0;
}

function isNested(value) {
  return typeof value === "object" && value !== null && !JSON.isRawJSON?.(value);
}

function inline(value) {
  if (Array.isArray(value)) {
    return `[${value.map(word).join(", ")}]`;
  }
  return typeof value === "string" && PLAIN.test(value) && !KEYWORD.test(value) && !/: | #|:$/.test(value) ? value : quoted(value);
}

function word(value) {
  return typeof value === "string" && WORD.test(value) && !KEYWORD.test(value) ? value : quoted(value);
}

/** JSON leaves some characters bare that YAML takes for line breaks, or refuses. */
function quoted(value) {
  return JSON.stringify(value).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
