// Values over time, drawn by uPlot. Dragging zooms in, and a double click zooms out.
import uPlot from "/webjars/uplot/dist/uPlot.esm.js";
import { h } from "../dom.js";
import { clock, day, moment, number } from "../format.js";
import { empty } from "../widgets.js";

const HEIGHT = 210;
/** With fewer points than this, each is drawn. */
const FEW = 40;
const COLOURS = ["--first", "--second", "--third", "--fourth", "--fifth"];
const DAY_MILLIS = 86_400_000;

/**
 * @typedef {object} Chart
 * @property {{label: string, points: [number, number | null][], style?: "dots" | "steps"}[]} lines
 * @property {number[]} [marks] moments, drawn as upright lines
 * @property {[number, number][]} [spans] stretches of time, shaded
 * @property {number} [level] a threshold
 * @property {[number, number]} [range] of the values
 */

/** @param {string} title @param {Chart} chart */
export function timeChart(title, chart) {
  const all = chart.lines.flatMap((line) => line.points).filter(([, value]) => value !== null);
  if (all.length === 0) {
    return h("figure.chart", h("figcaption", title), empty("There is nothing to draw yet."));
  }
  const [first, last] = extent(all.map(([time]) => time));
  const [least, most] = extent(all.map(([, value]) => value));
  const box = h("div", { role: "img", "aria-label": `${title}: ${number(least)} to ${number(most)}, from ${moment(first)} to ${moment(last)}` });
  let plot = null;
  // Only a laid-out box has a width. It is also told when it leaves the page.
  const observer = new ResizeObserver(() =>
    requestAnimationFrame(() => {
      if (!box.isConnected) {
        observer.disconnect();
        plot?.destroy();
      } else if (plot === null) {
        plot = new uPlot(options(chart, box.clientWidth), columns(chart), box);
      } else if (plot.width !== box.clientWidth) {
        plot.setSize({ width: box.clientWidth, height: HEIGHT });
      }
    }),
  );
  observer.observe(box);
  return h("figure.chart", h("figcaption", title), box);
}

/**
 * The numbers in an event's data, named as the API's series are.
 * @returns {[string, number][]}
 */
export function numbersIn(data, prefix = "") {
  return Object.entries(data).flatMap(([name, value]) => {
    if (value?.constructor === Object) {
      return numbersIn(value, `${prefix}${name}.`);
    }
    const isNumeral = typeof value === "string" && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(value);
    return typeof value === "number" || typeof value === "boolean" || isNumeral ? [[prefix + name, Number(value)]] : [];
  });
}

/** @param {number[]} numbers @returns {[number, number]} */
export function extent(numbers) {
  return numbers.reduce(([least, most], each) => [Math.min(least, each), Math.max(most, each)], [Infinity, -Infinity]);
}

/** uPlot wants one list of times. A line has `undefined` where it has no point, and null for a gap. */
function columns({ lines, marks = [] }) {
  const byTime = lines.map((line) => new Map(line.style ? line.points : withGaps(line.points)));
  const times = [...new Set([...byTime.flatMap((points) => [...points.keys()]), ...marks])].sort((a, b) => a - b);
  const margin = (times.at(-1) - times[0]) / 50 || 60_000;
  const padded = [times[0] - margin, ...times, times.at(-1) + margin];
  return [padded, ...byTime.map((points) => padded.map((time) => points.get(time)))];
}

/** A line drawn across a silence would hide it. */
function withGaps(points) {
  const steps = points.slice(1).map(([time], i) => time - points[i][0]);
  const usual = [...steps].sort((a, b) => a - b)[Math.floor(steps.length * 0.9)];
  const isGap = (step) => points.length >= FEW && usual > 0 && step > 5 * usual;
  return points.flatMap((point, i) => (isGap(steps[i]) ? [point, [point[0] + 1, null]] : [point]));
}

function options(chart, width) {
  const axis = { stroke: colour("--faint"), grid: { stroke: colour("--line"), width: 1 }, ticks: { show: false }, font: "12px system-ui, sans-serif" };
  const range = (plot, least, most) => uPlot.rangeNum(Math.min(least ?? 0, chart.level ?? Infinity), Math.max(most ?? 1, chart.level ?? -Infinity), 0.15, true);
  return {
    width,
    height: HEIGHT,
    ms: 1,
    padding: [8, 28, 0, 0],
    scales: { y: { range: chart.range ?? range } },
    axes: [{ ...axis, size: 42, space: 90, values: timeLabels }, { ...axis, size: widthFor, values: (plot, ticks) => ticks.map(number) }],
    series: [{ label: "time", value: (plot, time) => (time == null ? "" : moment(time)) }, ...chart.lines.map(series)],
    hooks: { drawAxes: [(plot) => annotate(plot, chart)] },
  };
}

function series({ label, points, style }, index) {
  const stroke = colour(style === "dots" ? "--bad" : COLOURS[index % COLOURS.length]);
  return {
    label,
    stroke,
    width: 1.6,
    value: (plot, value) => (value == null ? "" : number(value)),
    points: { show: style === "dots" || points.length < FEW, size: style === "dots" ? 9 : 5, fill: stroke },
    ...(style === "dots" && { paths: () => null }),
    ...(style === "steps" && { paths: uPlot.paths.stepped({ align: 1 }) }),
  };
}

function widthFor(plot, labels) {
  return 16 + 8 * Math.max(4, ...(labels ?? []).map((label) => label.length));
}

function timeLabels(plot, ticks, axis, space, step) {
  return ticks.map((tick, i) => {
    if (step >= DAY_MILLIS) {
      return day(tick);
    }
    const time = step < 60_000 ? clock(tick) : clock(tick).slice(0, 5);
    return i === 0 || day(tick) !== day(ticks[i - 1]) ? `${time}\n${day(tick)}` : time;
  });
}

function annotate(plot, { marks = [], spans = [], level }) {
  const { ctx, bbox } = plot;
  const x = (time) => plot.valToPos(time, "x", true);
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  ctx.fillStyle = colour("--bad");
  ctx.globalAlpha = 0.16;
  spans.forEach(([from, to]) => ctx.fillRect(x(from), bbox.top, x(to) - x(from), bbox.height));
  ctx.globalAlpha = marks.length > 50 ? 0.3 : 0.75;
  marks.forEach((time) => ctx.fillRect(x(time) - devicePixelRatio / 2, bbox.top, devicePixelRatio, bbox.height));
  if (level !== undefined) {
    const y = plot.valToPos(level, "y", true);
    ctx.strokeStyle = ctx.fillStyle = colour("--ink");
    ctx.lineWidth = devicePixelRatio;
    ctx.setLineDash([6 * devicePixelRatio, 4 * devicePixelRatio]);
    ctx.beginPath();
    ctx.moveTo(bbox.left, y);
    ctx.lineTo(bbox.left + bbox.width, y);
    ctx.stroke();
    ctx.textAlign = "left";
    ctx.textBaseline = "bottom";
    ctx.fillText(`threshold ${number(level)}`, bbox.left + 6, y - 3);
  }
  ctx.restore();
}

function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(name);
}
