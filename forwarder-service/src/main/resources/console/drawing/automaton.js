// A rule's states in a row. Conditions are too long to stand on the edges, so those are numbered and listed below.
import { h, svg } from "../dom.js";
import { number } from "../format.js";

const WIDTH = 92;
const HEIGHT = 52;
const PITCH = 148;
const LONGEST_NAME = 10;

/**
 * @param {{form: string, states: {name: string, kind: string, count: number}[], edges: {from: number, to: number, label: string}[]}} diagram
 * @param {boolean} isLive whether it has counts
 */
export function automaton({ form, states, edges }, isLive) {
  const routes = edges.map(route);
  const top = Math.min(0, ...routes.map(({ y }) => y - 10)) - 6;
  const height = Math.max(HEIGHT, ...routes.map(({ y }) => y + 10)) + 6 - top;
  const width = (states.length - 1) * PITCH + WIDTH + 8;
  const unit = form === "pattern" ? "run" : "key";
  const tally = ({ kind, count }) => isLive && (form !== "pattern" || kind === "waiting") && `${number(count)} ${unit}${count === 1 ? "" : "s"}`;
  const drawing = svg(
    "svg",
    { viewBox: `-4 ${top} ${width} ${height}`, role: "img", "aria-label": `States: ${states.map((state) => [state.name, tally(state)].filter(Boolean).join(" with ")).join(", ")}` },
    svg("marker", { id: "arrow", viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 6, markerHeight: 6, orient: "auto" }, svg("path", { d: "M0 0L10 5L0 10z" })),
    routes.map(({ d }) => svg("path.edge", { d, "marker-end": "url(#arrow)" })),
    routes.map(({ x, y }, i) => svg("g.number", svg("circle", { cx: x, cy: y, r: 9 }), svg("text", { x, y: y + 4 }, i + 1))),
    states.map((state, i) => box(state, i, tally(state))),
  );
  drawing.style.maxWidth = `${width}px`;
  drawing.style.minWidth = `${width * 0.6}px`;
  return h(
    "figure.automaton",
    h("div.scroll", { tabindex: states.length > 3 ? 0 : null, "data-focus": "automaton" }, drawing),
    h("ol", edges.map(({ from, to, label }) => h("li", h("span.name", `${states[from].name} → ${states[to].name}`), " ", h("code", label)))),
  );
}

function box({ name, kind, count }, index, tally) {
  const x = index * PITCH;
  return svg(
    "g.state",
    { class: kind },
    count > 0 && { class: "occupied" },
    svg("title", name),
    svg("rect", { x, width: WIDTH, height: HEIGHT, rx: HEIGHT / 2.6 }),
    kind === "match" && svg("rect", { x: x + 4, y: 4, width: WIDTH - 8, height: HEIGHT - 8, rx: HEIGHT / 2.6 - 4 }),
    svg("text", { x: x + WIDTH / 2, y: tally ? 22 : 31 }, name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME - 1)}…` : name),
    tally && svg("text.tally", { x: x + WIDTH / 2, y: 40 }, tally),
  );
}

/** An edge to the next state is straight. Loops and skips arch above, and ways back below. */
function route({ from, to }, index, edges) {
  const twins = edges.slice(0, index).filter((other) => other.from === from && other.to === to).length;
  const [start, end] = [from * PITCH + WIDTH / 2, to * PITCH + WIDTH / 2];
  if (to === from + 1 && twins === 0) {
    return { d: `M${start + WIDTH / 2} ${HEIGHT / 2}H${end - WIDTH / 2}`, x: (start + end) / 2 - 4, y: HEIGHT / 2 };
  }
  const reach = Math.min(6, Math.abs(to - from));
  const [base, bend] = to < from ? [HEIGHT, 14 + 22 * reach] : [0, -(42 + 14 * reach + 28 * twins)];
  const inset = to === from ? -14 : Math.sign(to - from) * Math.max(0, 32 - 10 * reach);
  const [a, b] = [start + inset, end - inset];
  const bulge = to === from ? 14 : 0;
  return { d: `M${a} ${base}C${a - bulge} ${base + bend} ${b + bulge} ${base + bend} ${b} ${base}`, x: (a + b) / 2, y: base + 0.75 * bend };
}
