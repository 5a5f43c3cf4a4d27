// One sensor's latest readings.
import { get } from "../api.js";
import { h, url } from "../dom.js";
import { timeChart } from "../drawing/time-chart.js";
import { panel } from "../live.js";
import { action, card, empty, heading } from "../widgets.js";

/** @param {import("../main.js").Place} place */
export function sensorPage({ query, signal }) {
  const source = query.get("source") ?? "";
  const load = () => get(url`/sources/readings?source=${source}&type=${query.get("type") ?? ""}`);
  // It does not poll, since drawing again would undo a zoom.
  const charts = panel(signal, load, draw, Infinity);
  return [heading(source || "Sensor", action("button", "Refresh", () => charts.refresh())), card("Latest readings", charts)];
}

function draw({ items }) {
  if (items.length === 0) {
    return empty("No numbers from this sensor have arrived since Meerkat started.");
  }
  return h("div.columns", items.map(({ type, field, points }) => timeChart(`${field} (${type})`, { lines: [{ label: field, points }] })));
}
