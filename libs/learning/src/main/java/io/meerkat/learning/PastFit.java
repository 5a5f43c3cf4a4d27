package io.meerkat.learning;

/**
 * How clear the two states were in one fit. Silhouettes are kept to four decimals.
 *
 * @param time on the key's own clock
 */
public record PastFit(long time, Fit.Status status, double silhouette, double simplifiedSilhouette) {}
