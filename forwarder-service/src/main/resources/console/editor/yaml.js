// Writes definitions as YAML. Only the server reads it.

const KEYWORD = /^(true|false|null|yes|no|on|off|y|n)$/i;
const PLAIN = /^([A-Za-z_]([ -~]*[!-~])?|(\d+(ms|[smhd]))+)$/;
const WORD = /^[A-Za-z_][\w.-]*$/;

/**
 * Its `comments` go back above and beside their properties, as `meerkat get` puts them.
 * @param {Record<string, any>} definition
 */
export function toYaml({ comments, ...definition }) {
  const left = new Map(Object.entries(comments ?? {}));
  const take = (path) => {
    const comment = left.get(path);
    left.delete(path);
    return comment === undefined ? [] : String(comment).split("\n").map((line) => `#${line}`);
  };
  const text = lines(definition, "", { by: definition.by ?? "source", commented: [...left.keys()] }).flatMap(([paths, line]) => [
    ...paths.flatMap(take).map((comment) => line.match(/^ */)[0] + comment),
    [line, ...paths.flatMap((path) => take(`${path}#`))].join(" "),
  ]);
  const atEnd = [...left.keys()].filter((path) => !path.startsWith("rows")).flatMap(take);
  return `${[...text, ...atEnd].join("\n")}\n`;
}

/** Each line, after the paths of what starts on it. A table's row goes by its key. */
function lines(value, path, context) {
  if (Array.isArray(value)) {
    return value.flatMap((item, index) => {
      const below = `${path}[${(path === "rows" && item?.[context.by]) || index}]`;
      const inner = isBlock(item, below, context) ? lines(item, below, context) : [[[], inline(item)]];
      return inner.map(([at, line], i) => (i === 0 ? [[below, ...at], `- ${line}`] : [at, `  ${line}`]));
    });
  }
  return Object.entries(value).flatMap(([name, item]) => {
    const below = path ? `${path}.${name}` : name;
    return isBlock(item, below, context)
      ? [[[below], `${word(name)}:`], ...lines(item, below, context).map(([at, line]) => [at, `  ${line}`])]
      : [[[below], `${word(name)}: ${inline(item)}`]];
  });
}

function isBlock(value, path, { commented }) {
  if (Array.isArray(value)) {
    return value.some(isNested) || (value.length > 0 && commented.some((other) => other.startsWith(`${path}[`)));
  }
  return isNested(value) && Object.keys(value).length > 0;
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
