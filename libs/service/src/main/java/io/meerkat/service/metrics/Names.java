package io.meerkat.service.metrics;

import io.meerkat.model.definition.Kind;
import io.meerkat.replication.definitions.Definitions;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which definitions have a label value of their own. It depends on their names alone, so replicas agree. */
public final class Names {
    /** Stands for all the rest. No definition can have this name. */
    public static final String OTHER = "(other)";

    static final int MOST = 100;

    private final Set<String> own;

    public Names(Collection<String> names) {
        own = names.stream().sorted().limit(MOST).collect(Collectors.toSet());
    }

    /** Tells the listener of the names of one kind now, and after each change. Call it before the followers start. */
    public static void follow(Definitions definitions, Kind kind, Consumer<Names> listener) {
        Runnable tell = () -> listener.accept(new Names(definitions.list(kind).stream()
                .map(entry -> entry.definition().name())
                .toList()));
        definitions.onChange(kind, applied -> tell.run());
        tell.run();
    }

    public String label(String name) {
        return own.contains(name) ? name : OTHER;
    }

    List<String> labels() {
        return Stream.concat(own.stream(), Stream.of(OTHER)).toList();
    }
}
