// The editor's backtest: takes a file, and runs again whenever the definitions change.
import { fill, h } from "../dom.js";
import { action, card, problem, warnings } from "../widgets.js";
import { simulatedFile } from "./examples.js";
import { results } from "./results.js";
import { backtest, guessInput, pack } from "./upload.js";

/** A larger file would keep a small server busy between keystrokes. */
const RERUN_BYTES = 2 << 20;

/**
 * @param {AbortSignal} signal of the page
 * @param {{definitions: () => Promise<object[] | null>, setInput: (yaml: string | null) => void, hasPlainGuess: () => boolean}} editor
 */
export function trial(signal, editor) {
  const output = h("div");
  const doubts = h("div");
  const outputCard = card("Backtest", doubts, output);
  const fileName = h("strong", "Drop a CSV or JSON file here");
  const skip = h("input", { type: "checkbox", onchange: () => run() });
  const chooser = h("input", { type: "file", "aria-label": "File to backtest", onchange: () => take(chooser.files[0]) });
  const again = h("div.row", { hidden: true }, action("button", "Run again", () => run()), h("label", skip, " Skip rows that cannot be read"));
  const zone = h("div.drop", fileName, h("div.row", h("label.button", "Choose a file", chooser), action("button", "Use simulated readings", () => take(simulatedFile()))), again);
  let upload = null;
  /** The file that the last guess was made for. */
  let guessedFor = null;
  let running = new AbortController();
  outputCard.hidden = true;

  function outdate() {
    output.classList.add("stale");
  }

  /** Shows what a guess leaves open, with a choice among the inputs that fit the file. */
  function offer(guess) {
    const choose = (yaml) => {
      if (editor.hasPlainGuess()) {
        editor.setInput(yaml);
      }
      run();
    };
    const choices = (guess?.choices ?? []).map(({ label, yaml }, i) =>
      h("label", h("input", { type: "radio", name: "guess", checked: i === 0, onchange: () => choose(yaml) }), ` ${label}`),
    );
    fill(doubts, warnings((guess?.doubts ?? []).map((doubt) => `Check the input: ${doubt}.`)), choices.length > 1 ? h("div.row", { role: "radiogroup", "aria-label": "How to read the file" }, choices) : []);
  }

  async function take(file) {
    if (file === undefined) {
      return;
    }
    try {
      upload = await pack(file);
    } catch (failure) {
      upload = null;
      outputCard.hidden = false;
      output.classList.remove("stale");
      fill(output, problem(failure.message));
      return;
    } finally {
      chooser.value = "";
    }
    fileName.textContent = file.name;
    again.hidden = false;
    await run();
    outputCard.scrollIntoView({ block: "nearest" });
  }

  async function run() {
    running.abort();
    const own = (running = new AbortController());
    outputCard.hidden = false;
    outdate();
    output.ariaBusy = "true";
    let shown;
    try {
      let definitions = await editor.definitions();
      const lacksInput = definitions?.every(({ kind }) => kind !== "input");
      if (lacksInput || (definitions && editor.hasPlainGuess() && guessedFor !== upload)) {
        const guess = await guessInput(upload, definitions);
        if (own.signal.aborted) {
          return;
        }
        guessedFor = upload;
        if (guess !== null || !lacksInput) {
          editor.setInput(guess?.choices[0].yaml ?? null);
        }
        offer(guess);
        definitions = await editor.definitions();
      }
      // Once the user has edited the guess, a choice would add a second input.
      doubts.hidden = !editor.hasPlainGuess();
      const rules = JSON.stringify(definitions?.filter(({ kind }) => kind !== "input"));
      shown = definitions ? results(await backtest(upload, definitions, skip.checked, own.signal), rules) : problem("The backtest waits until the error above is mended.");
    } catch (failure) {
      shown = problem(failure.message);
    }
    if (!own.signal.aborted) {
      output.classList.remove("stale");
      output.ariaBusy = null;
      fill(output, shown);
    }
  }

  // A file may be dropped anywhere, since after a near miss the browser would leave the page to show the file.
  for (const type of ["dragover", "dragleave", "drop"]) {
    const onDrag = (event) => {
      if (event.dataTransfer.types.includes("Files")) {
        event.preventDefault();
        zone.classList.toggle("over", type === "dragover");
        take(type === "drop" ? event.dataTransfer.files[0] : undefined);
      }
    };
    document.addEventListener(type, onDrag, { signal });
  }

  return {
    zone: card("Try it on a file", zone, h("p.hint", "A backtest stores nothing and calls no action.")),
    output: outputCard,
    outdate,
    onChange() {
      if (upload?.size <= RERUN_BYTES) {
        run();
      } else {
        outdate();
      }
    },
  };
}
