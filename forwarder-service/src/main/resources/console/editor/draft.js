// Keeps the editor's text across a reload, and tracks the input that the editor guessed for a file.

const GUESSED = "---\n# How the file is read. This is a guess: look it over.\n";

export class Draft {
  /** @param {string} name under which the tab keeps it */
  constructor(name) {
    this.name = name;
    /** @type {string | null} */
    this.text = null;
    /** What the text was before the user changed it. */
    this.start = null;
    /**
     * The input that was guessed for a file. Once the user edits it, it is not found again, and so is never replaced.
     */
    this.guess = "";
    /** By path, the ETags of the versions that the text was made from. */
    this.tags = {};
    Object.assign(this, JSON.parse(sessionStorage.getItem(name)));
  }

  /** @param {string} text */
  keep(text) {
    this.text = text;
    if (this.isChanged()) {
      sessionStorage.setItem(this.name, JSON.stringify(this));
    } else {
      this.discard();
    }
  }

  discard() {
    sessionStorage.removeItem(this.name);
  }

  isChanged() {
    return this.withoutGuess().trimEnd() !== this.start?.trimEnd();
  }

  /** Whether a guessed input is there just as it was added. */
  hasPlainGuess() {
    return this.guess !== "" && this.text.endsWith(this.guess);
  }

  withoutGuess() {
    return this.hasPlainGuess() ? this.text.slice(0, -this.guess.length) : this.text;
  }

  /** The text with another guess, or with none. @param {string | null} yaml */
  guessing(yaml) {
    const own = this.withoutGuess();
    this.guess = yaml === null ? "" : GUESSED + yaml;
    return yaml === null ? own : `${own.trimEnd()}\n${this.guess}`;
  }

  /** The text on either side of a guess that the user has corrected. @returns {[string, string]} */
  aroundCorrections() {
    const own = this.withoutGuess();
    const at = own.includes(GUESSED) ? own.indexOf(GUESSED) : own.length;
    return [own.slice(0, at), own.slice(at)];
  }
}
