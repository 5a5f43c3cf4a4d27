// The editor's backtest. On a small file, it runs again whenever the definitions change.
import { button } from "../ui/controls.js";
import { html, render } from "../ui/html.js";
import { messageOf } from "../ui/notices.js";
import { card, problem } from "../ui/parts.js";
import { backtestOnFile, backtestOnLog } from "./backtests.js";
import { simulatedFile } from "./examples.js";
import { FileInput } from "./file-input.js";
import { results } from "./results.js";
import { pack } from "./upload.js";

/** A larger file would keep a small server busy between keystrokes. */
const RERUN_BYTES = 2 << 20;
const TYPING_MILLIS = 350;

export class Trial {
  chooser = document.createElement("div");
  output = document.createElement("div");
  /** The numbers that were found in the readings. @type {string[]} */
  fields = [];
  #checked;
  #input;
  /** What it runs on. @type {import("./upload.js").Upload | "log" | null} */
  #readings = null;
  #skipBadRows = false;
  #running = new AbortController();
  /** @type {unknown} */
  #shown = null;
  /** The warnings of the last run, or null if the definitions have changed since. @type {string[] | null} */
  #warnings = null;

  /**
   * @param {AbortSignal} signal of the page
   * @param {() => Promise<import("./checking.js").Checked | null>} checked gives the definitions, unless they have an error
   * @param {(yaml: string) => void} adopt adds an input to the definitions
   */
  constructor(signal, checked, adopt) {
    this.#checked = checked;
    let timer = 0;
    const onInputChange = () => {
      this.outdate();
      clearTimeout(timer);
      timer = setTimeout(() => this.runIfQuick(), TYPING_MILLIS);
    };
    this.#input = new FileInput(signal, onInputChange, adopt);
    signal.addEventListener("abort", () => this.#running.abort());
    // A file may be dropped anywhere, since after a near miss the browser would leave the page to show the file.
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
      document.addEventListener(type, (drag) => this.#onDrag(drag), { signal, capture: true });
    }
    this.#draw();
  }

  outdate() {
    this.#running.abort();
    this.#warnings = null;
    this.#draw();
  }

  runIfQuick() {
    if (this.#readings !== null && this.#readings !== "log" && this.#readings.size <= RERUN_BYTES) {
      this.#run();
    }
  }

  /** What the file shows to be mistaken in the definitions as they are now. The server's own check knows the site's readings. */
  async warnings() {
    if (this.#readings === null || this.#readings === "log") {
      return [];
    }
    const found = this.#warnings ?? (await this.#run({ mustFinish: true }));
    return found.filter((warning) => /^(rule|model) '/.test(warning)).map((warning) => `In the trial, ${warning}`);
  }

  /** @param {DragEvent} drag */
  #onDrag(drag) {
    if (drag.dataTransfer?.types.includes("Files")) {
      drag.preventDefault();
      drag.stopPropagation();
      this.chooser.classList.toggle("over", drag.type === "dragover");
      if (drag.type === "drop") {
        this.#take(drag.dataTransfer.files[0]);
      }
    }
  }

  /** @param {File | "log"} readings */
  async #take(readings) {
    try {
      this.#readings = readings === "log" ? readings : await pack(readings);
      await this.#run();
    } catch (failure) {
      this.#readings = null;
      this.#show(problem(messageOf(failure)), []);
    }
    this.output.scrollIntoView({ block: "nearest" });
  }

  /**
   * A later run cuts this one off, unless it must finish. The pause after typing can start one while a save waits for the warnings.
   * @returns {Promise<string[]>} its warnings
   */
  async #run({ mustFinish = false } = {}) {
    this.outdate();
    const { signal } = (this.#running = new AbortController());
    this.#shown ??= html`<p class="empty">Running…</p>`;
    this.#draw();
    try {
      const checked = await this.#checked();
      if (checked === null) {
        throw new Error("The backtest waits until the error above is mended.");
      }
      const result = await this.#backtest(checked, mustFinish ? new AbortController().signal : signal);
      this.fields = [...new Set(result.series?.map((line) => line.field))];
      if (!signal.aborted) {
        this.#show(results(result, checked.fields), result.summary.warnings);
      }
      return result.summary.warnings;
    } catch (failure) {
      if (!signal.aborted) {
        this.#show(problem(messageOf(failure)), []);
      }
      return [];
    }
  }

  /** @param {import("./checking.js").Checked} checked @param {AbortSignal} signal */
  async #backtest(checked, signal) {
    const upload = this.#readings;
    if (upload === null || upload === "log") {
      this.#input.hide();
      return backtestOnLog(checked, signal);
    }
    const input = await this.#input.for(upload, checked.definitions);
    return backtestOnFile(checked.definitions, { base64: upload.base64, skipBadRows: this.#skipBadRows }, input, signal);
  }

  /** @param {unknown} content @param {string[]} warnings */
  #show(content, warnings) {
    this.#shown = content;
    this.#warnings = warnings;
    this.#draw();
  }

  #draw() {
    const file = this.#readings === "log" ? null : this.#readings;
    const choose = (/** @type {Event} */ change) => {
      const chooser = /** @type {HTMLInputElement} */ (change.target);
      [...(chooser.files ?? [])].forEach((chosen) => this.#take(chosen));
      chooser.value = "";
    };
    const skip = () => {
      this.#skipBadRows = !this.#skipBadRows;
      this.#run();
    };
    const zone = html`<div class="drop">
        <strong>${file?.name ?? "Drop a file of readings here"}</strong>
        <div class="row">
          <label class="button">Choose a file<input type="file" aria-label="File to backtest" @change=${choose}></label>
          ${button("Use simulated readings", () => this.#take(simulatedFile()))}
          ${button("Try on the last 7 days", () => this.#take("log"))}
        </div>
        ${file && html`<div class="row">
          ${button("Run again", () => this.#run())}
          <label><input type="checkbox" .checked=${this.#skipBadRows} @change=${skip}> Skip rows that cannot be read</label>
        </div>`}
      </div>
      <p class="hint">A backtest stores nothing and calls no action.</p>`;
    render(card("Try it", zone), this.chooser);
    const output = html`${this.#input.element}<div id="trial" class=${this.#warnings ? "" : "stale"}>${this.#shown}</div>`;
    render(this.#shown === null ? null : card("Backtest", output), this.output);
  }
}
