// A table as a CSV file, which can be changed in a spreadsheet and uploaded again.
import { request } from "../api.js";
import { saveCsv } from "../ui/files.js";
import { url } from "../ui/html.js";

/** @param {import("./rows.js").Table} table */
export async function download({ name }) {
  await saveCsv(name, await request("GET", url`/tables/${name}/csv`));
}
