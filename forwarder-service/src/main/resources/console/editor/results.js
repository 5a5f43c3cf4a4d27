// What a backtest found, on charts of the file's readings.
import { fill, h } from "../dom.js";
import { timeChart } from "../drawing/time-chart.js";
import { count, keyName, moment, number } from "../format.js";
import { badge, empty, field, table, time, warnings } from "../widgets.js";

const CHARTS_AT_ONCE = 6;
const LISTED = 100;

/** @param {string} rules their text, by which the fields that they read come first */
export function results({ composites, summary, series }, rules) {
  const fields = [...new Set(series.map((line) => line.field))];
  const read = fields.filter((name) => rules.includes(name));
  const lines = [...series].sort((a, b) => read.includes(b.field) - read.includes(a.field));
  const sources = [...new Set(series.map((line) => line.source))];
  const charts = h("div.columns");
  const show = (source) => {
    const chosen = lines.filter((line) => (source === undefined ? read.length === 0 || read.includes(line.field) : line.source === source));
    fill(charts, chosen.slice(0, source === undefined ? CHARTS_AT_ONCE : Infinity).map((line) => chart(line, composites, summary)));
  };
  const picker = h("select", { onchange: () => show(sources[picker.selectedIndex - 1]) }, h("option", "The first few"), sources.map((source) => h("option", source)));
  show(undefined);
  return [
    h("p.summary", { role: "status" }, h("strong", count(composites.length, "composite event")), ` in ${count(summary.events, "reading")}, from ${moment(summary.from)} to ${moment(summary.to)}.`),
    warnings(summary.warnings),
    fields.length > 0 && h("p.hint", "Numbers in the file: ", fields.map((name, i) => [i > 0 && ", ", h("code", name)]), ". Red lines are matches, and red bands are alarms."),
    series.length > 1 && h("div.row.chooser", field("Sensor", picker)),
    charts,
    composites.length === 0
      ? empty("Nothing fired. Change the rule, and the backtest runs again.")
      : table(composites.slice(0, LISTED), {
          Time: (composite) => time(composite.time),
          Rule: (composite) => composite.rule,
          Key: (composite) => keyName(composite.key),
          State: (composite) => badge(composite.state),
          Message: (composite) => composite.message,
        }),
    composites.length > LISTED && h("p.hint", `These are the first ${LISTED} of ${number(composites.length)}.`),
  ];
}

function chart({ source, field, points }, composites, summary) {
  const involves = (composite) => composite.source === source || Object.values(composite.steps).flat().some((event) => event.source === source);
  const ends = new Map(composites.filter((composite) => composite.state === "cleared").map((composite) => [composite.alarmId, composite.time]));
  const starts = composites.filter((composite) => (composite.state === "raised" || composite.state === "matched") && involves(composite));
  return timeChart(`${field} of ${source}`, {
    lines: [{ label: field, points }],
    marks: starts.map((composite) => Date.parse(composite.time)),
    spans: starts.filter((composite) => composite.alarmId).map((composite) => [Date.parse(composite.time), Date.parse(ends.get(composite.alarmId) ?? summary.to)]),
  });
}
