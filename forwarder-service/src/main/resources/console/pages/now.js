// What needs attention, what has just happened, and what is coming in.
import { get, post } from "../api.js";
import { h, url } from "../dom.js";
import { count, keyName } from "../format.js";
import { follow, panel } from "../live.js";
import { action, badge, card, empty, heading, ruleLink, table, time, values } from "../widgets.js";
import { feed } from "./feed.js";

const ALARMS_SHOWN = 100;
const SENSORS_SHOWN = 25;

/** @param {import("../main.js").Place} place */
export function nowPage({ signal }) {
  const alarms = alarmList(signal);
  const latest = feed(signal, "");
  follow(signal, "/composites/stream", () => {
    alarms.refresh();
    latest.refresh();
  });
  return [
    heading("Now", h("a.button.primary", { href: "#/editor" }, "Write a rule")),
    panel(signal, () => get("/cluster").then((cluster) => cluster.problems.length, () => 0), healthNote),
    card("Active alarms", alarms),
    h("div.columns", card("Composite events", latest), card("Sensors", sensorList(signal))),
  ];
}

function healthNote(problems) {
  return problems > 0 && h("p.note.warn", `Meerkat itself reports ${count(problems, "problem")}. `, h("a", { href: "#/cluster" }, "See the cluster"), ".");
}

function alarmList(signal) {
  const element = panel(signal, () => get("/alarms?limit=1000"), ({ items, next }) => {
    const waiting = items.filter((alarm) => !alarm.acknowledged).length;
    if (!signal.aborted) {
      document.title = `${waiting > 0 ? `(${waiting}) ` : ""}Now · Meerkat`;
    }
    if (items.length === 0) {
      return empty("No alarm is active.");
    }
    const shown = [...items].sort((a, b) => a.acknowledged - b.acknowledged).slice(0, ALARMS_SHOWN);
    return [
      h("p.hint", { role: "status" }, `${next ? "Over " : ""}${count(items.length, "alarm")}, ${waiting} not acknowledged.`,
        shown.length < items.length && ` The first ${shown.length} are shown.`),
      h("ol.entries.alarms", shown.map((alarm) => alarmEntry(alarm, () => element.refresh()))),
    ];
  });
  return element;
}

function alarmEntry(alarm, refresh) {
  const acknowledge = () => post(url`/alarms/${alarm.id}/ack`).finally(refresh);
  return h(
    "li",
    { class: alarm.acknowledged ? "seen" : "unseen" },
    h("div.grow",
      h("a.message", { href: url`#/composites/${alarm.id}`, "data-focus": alarm.id }, alarm.message || alarm.rule),
      h("div.about", h("span", "since ", time(alarm.raisedAt)), ruleLink(alarm.rule, alarm.key), h("span", keyName(alarm.key)),
        badge(alarm.severity), alarm.muted && badge("muted")),
    ),
    alarm.acknowledged
      ? badge("acknowledged")
      : action("button", "Acknowledge", acknowledge, { "data-focus": alarm.id, "aria-label": `Acknowledge ${alarm.message}` }),
  );
}

function sensorList(signal) {
  const search = h("input", { type: "search", placeholder: "Find a sensor or type", "aria-label": "Find a sensor or type", oninput: () => list.refresh() });
  const load = async () => [search.value, await get(url`/sources?limit=${SENSORS_SHOWN}&search=${search.value}`)];
  const list = panel(signal, load, ([wanted, { items, next }]) => {
    if (items.length === 0) {
      return wanted ? empty("No sensor fits.") : firstSteps();
    }
    return [
      table(items, {
        Sensor: (event) => [h("a", { href: url`#/sensor?source=${event.source}&type=${event.type}` }, event.source), h("div.about", event.type)],
        "Last values": (event) => values(event.data),
        Time: (event) => time(event.time),
      }),
      next && h("p.hint", `These are the first ${SENSORS_SHOWN} by name. Search for the others.`),
    ];
  });
  return [search, list];
}

function firstSteps() {
  const reading = '{"type": "temperature", "source": "freezer-1", "celsius": 9.1}';
  return [empty("No reading has arrived since Meerkat started. Send one:"), h("pre", `curl ${location.origin}/api/v1/events \\\n  -d '${reading}'`)];
}
