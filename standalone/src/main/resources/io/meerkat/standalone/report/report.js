// Replaces the title of each chart of a report by the chart. ReportAssets joins this file to the console's modules.
import { timeChart } from "/console/drawing/time-chart.js";

for (const title of document.querySelectorAll("[data-chart]")) {
  title.replaceWith(timeChart(title.textContent, JSON.parse(title.dataset.chart)));
}
