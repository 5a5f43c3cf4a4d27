package io.meerkat.standalone.cli;

import io.meerkat.model.BadInputException;
import picocli.CommandLine.Option;

/** How results are printed. */
public enum OutputFormat {
    TABLE,
    CSV,
    JSON;

    /** The options that choose one. */
    public static final class Options {
        @Option(names = "--json", description = "Print one JSON object a line.")
        private boolean json;

        @Option(names = "--csv", description = "Print CSV, for a spreadsheet.")
        private boolean csv;

        public OutputFormat chosen() {
            if (json && csv) {
                throw new BadInputException("--csv", "cannot be combined with --json");
            }
            return json ? JSON : csv ? CSV : TABLE;
        }
    }
}
