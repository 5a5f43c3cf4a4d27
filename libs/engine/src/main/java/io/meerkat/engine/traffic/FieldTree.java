package io.meerkat.engine.traffic;

import static java.util.Objects.requireNonNull;

import io.meerkat.engine.budget.SizeEstimates;
import io.meerkat.engine.rule.ValueText;
import io.meerkat.engine.snapshot.SnapshotReader;
import io.meerkat.engine.snapshot.SnapshotWriter;
import io.meerkat.model.Suggestions;
import io.meerkat.model.event.FieldPath;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The field names that events of one type have had, nested as they were. */
public final class FieldTree {
    /** The tree is bounded, because devices that use ids as field names would otherwise grow it without end. */
    private static final int MAX_CHILDREN = 100;

    private static final int MAX_NODES = 500;
    private static final int NODE_BYTES = 112;
    private static final FieldTree LEAF = new FieldTree(new int[1]);

    private final Map<String, FieldTree> children = new TreeMap<>();

    /** The number of nodes in the whole tree, in an array that all nodes share. */
    private final int[] nodes;

    FieldTree() {
        this(new int[1]);
    }

    private FieldTree(int[] nodes) {
        this.nodes = nodes;
    }

    /**
     * Returns nothing if an event has had the path. Otherwise it returns a hint at the fields seen, which may be empty.
     */
    public Optional<String> whyMissing(FieldPath path) {
        List<Object> parts = path.parts();
        boolean prefixed = parts.size() > 1 && path.head().equals("data") && !children.containsKey("data");
        FieldTree tree = this;
        for (Object part :
                children.containsKey(path.text()) ? List.of() : parts.subList(prefixed ? 1 : 0, parts.size())) {
            if (!(part instanceof String name) || tree.isFull()) {
                break;
            }
            if (!tree.children.containsKey(name)) {
                Set<String> names = tree.children.keySet();
                String hint = Suggestions.hint(name, names);
                return Optional.of(
                        hint.isEmpty() && !names.isEmpty()
                                ? "; the fields seen are " + ValueText.listFirst(names)
                                : hint);
            }
            tree = tree.children.getOrDefault(name, LEAF);
        }
        return Optional.empty();
    }

    /** Adds a field with those nested in it, and returns the size of the names that were new. */
    long add(String name, @Nullable Object value) {
        int known = nodes[0];
        FieldTree child = child(name);
        long bytes = nodes[0] > known ? NODE_BYTES + SizeEstimates.ofText(name) : 0;
        if (child != null && value instanceof Map<?, ?> object) {
            for (Map.Entry<?, ?> inner : object.entrySet()) {
                bytes += child.add(String.valueOf(inner.getKey()), inner.getValue());
            }
        }
        return bytes;
    }

    long bytes() {
        long bytes = NODE_BYTES;
        for (Map.Entry<String, FieldTree> child : children.entrySet()) {
            bytes += SizeEstimates.ofText(child.getKey()) + child.getValue().bytes();
        }
        return bytes;
    }

    void write(SnapshotWriter out) throws IOException {
        out.writeAll(children.entrySet(), child -> {
            out.writeText(child.getKey());
            child.getValue().write(out);
        });
    }

    void read(SnapshotReader in) throws IOException {
        in.readEach(() -> requireNonNull(child(in.readText())).read(in));
    }

    private @Nullable FieldTree child(String name) {
        FieldTree child = children.get(name);
        if (child == null && !isFull()) {
            child = new FieldTree(nodes);
            children.put(name, child);
            nodes[0]++;
        }
        return child;
    }

    private boolean isFull() {
        return children.size() >= MAX_CHILDREN || nodes[0] >= MAX_NODES;
    }
}
