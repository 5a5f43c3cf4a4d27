/** A backtest as one HTML page. */
@NullMarked
package io.meerkat.standalone.report;

import org.jspecify.annotations.NullMarked;
