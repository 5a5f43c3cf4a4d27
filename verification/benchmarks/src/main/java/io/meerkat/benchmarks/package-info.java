/** Four simulated workloads that show how the engine's cost grows with events, rules, open runs and keys. */
@NullMarked
package io.meerkat.benchmarks;

import org.jspecify.annotations.NullMarked;
