// Saves a sensor's readings as the event CSV of docs/events.md, which a spreadsheet opens and Meerkat reads back.
import { request } from "../api.js";
import { count, moment } from "../format.js";
import { field } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { saveCsv } from "../ui/files.js";
import { html, url } from "../ui/html.js";
import { notify } from "../ui/notices.js";

const SPANS = { "24h": "Last 24 hours", "7d": "Last 7 days", "30d": "Last 30 days" };

/** @param {string} source @param {AbortSignal} signal */
export function askToExport(source, signal) {
  const spans = Object.entries(SPANS).map(([span, words]) => html`<option value=${span}>${words}</option>`);
  const content = html`${field("Readings that arrived in the", html`<select name="since">${spans}</select>`)}<p class="hint">The file is CSV, and its times are in UTC.</p>`;
  return ask(`Export ${source}`, "Export", content, async ({ since }) => {
    const answer = await request("GET", url`/readings/csv?source=${source}&since=${since}`, { signal });
    const readings = Number(answer.headers.get("Meerkat-Readings"));
    const gaps = Number(answer.headers.get("Meerkat-Log-Gaps"));
    if (readings === 0) {
      throw new Error("The log has no readings of this sensor from that time.");
    }
    await saveCsv(source, answer);
    const missing = gaps > 0 ? ` It has ${count(gaps, "gap")} in that time, so readings may be missing.` : "";
    notify(`Exported ${count(readings, "reading")}. The log goes back to ${moment(answer.headers.get("Meerkat-Log-Oldest") ?? "")}.${missing}`);
  });
}
