package io.meerkat.model;

/**
 * How large a definition may be. Only the process that takes one from a user applies its own settings. Every other reads
 * it under {@link #HIGHEST}, so that replicas agree on what is in force however each is set.
 *
 * @param rules how many a site may have, and how many definitions of each other kind
 */
public record DefinitionLimits(int expressionLength, int expressionDepth, int ruleSteps, int rules) {
    public static final DefinitionLimits DEFAULT = new DefinitionLimits(4096, 64, 32, 10_000);

    /**
     * The highest limits that can be set. Expressions are evaluated by recursion, and a run has one bit of an int for
     * each step.
     */
    public static final DefinitionLimits HIGHEST = new DefinitionLimits(65_536, 128, Integer.SIZE, 100_000);

    /** Why one more definition of a kind is refused. */
    public BadInputException tooMany(String kind) {
        return new BadInputException("a site may have " + rules + " " + kind + "s (the rules limit)");
    }
}
