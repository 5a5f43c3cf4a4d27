// Meerkat itself: its replicas, and its connections to the outside.
import { get, getAll } from "../api.js";
import { h, url } from "../dom.js";
import { number } from "../format.js";
import { panel } from "../live.js";
import { badge, card, empty, heading, problem, table, time } from "../widgets.js";

/** The number is limited because each takes a request of its own. */
const SINKS_SHOWN = 50;

/** @param {import("../main.js").Place} place */
export function clusterPage({ signal }) {
  return [
    heading("Cluster"),
    card("Replicas", panel(signal, () => get("/cluster"), drawReplicas, 2000)),
    card("Sinks", panel(signal, loadSinks, drawSinks)),
  ];
}

function drawReplicas({ site, problems, replicas }) {
  return [
    problems.length === 0 ? h("p.note.good", `All is well at the site ${site}.`) : problems.map((words) => problem(words)),
    table(replicas, {
      Service: (replica) => h("strong", replica.service),
      Replica: (replica) => replica.name,
      State: (replica) => badge(replica.state),
      Lag: (replica) => h("span", { title: replica.readers.map((reader) => `${reader.name}: ${reader.lag}`).join("\n") }, number(replica.lag)),
      "Up for": (replica) => replica.uptime,
      Lease: (replica) => replica.leases.length > 0 && badge("info", "held"),
      ...(replicas.some((replica) => replica.digest) && { Digest: (replica) => replica.digest && h("code", replica.digest.slice(0, 8)) }),
    }),
    h("p.hint", "Lag is in messages behind the furthest reader. Of each service, only the holder of the lease calls out."),
  ];
}

async function loadSinks() {
  const sinks = await getAll("/sinks");
  return [sinks.length, await Promise.all(sinks.slice(0, SINKS_SHOWN).map((sink) => get(url`/sinks/${sink.name}/status`)))];
}

function drawSinks([total, sinks]) {
  if (total === 0) {
    return empty("There are no sinks. A sink passes every composite event on, by HTTP, MQTT, AMQP, Kafka or JDBC.");
  }
  return [
    table(sinks, {
      Sink: (sink) => h("strong", sink.name),
      State: (sink) => badge(sink.state),
      Lag: (sink) => number(sink.lag),
      Delivered: (sink) => number(sink.delivered),
      "Dead letters": (sink) => number(sink.deadLetters),
      "Last error": ({ lastError }) => lastError && [time(lastError.time), " ", lastError.detail],
    }),
    total > sinks.length && h("p.hint", `These are the first ${sinks.length} of ${number(total)}.`),
  ];
}
