package io.meerkat.service.audit;

import static java.util.Objects.requireNonNull;

import io.meerkat.messages.AuditEntry;
import io.meerkat.messages.catalog.Outcome;
import io.meerkat.model.definition.Kind;
import io.meerkat.model.value.Json;
import io.meerkat.replication.definitions.AppliedChange;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;

/** What the audit list will say of a change that is being made. One thread uses it. */
public final class AuditedChange {
    static final String ATTRIBUTE = AuditedChange.class.getName();

    // These two bound the size of an entry.
    private static final int MOST_DETAILS = 20;
    private static final int LONGEST_TEXT = 1_000;

    private final String id;
    private final long time;
    private final String author;
    private final Map<String, Object> details = new LinkedHashMap<>();
    private String operation = "";
    private String target = "";
    private boolean withdrawn;
    private boolean showsBody = true;

    AuditedChange(String id, long time, String author) {
        this.id = id;
        this.time = time;
        this.author = author;
    }

    /** The change that this thread's request makes, to which its route may add what the request itself does not say. */
    public static AuditedChange current() {
        return (AuditedChange) requireNonNull(RequestContextHolder.currentRequestAttributes()
                .getAttribute(ATTRIBUTE, RequestAttributes.SCOPE_REQUEST));
    }

    /** Null is left out. Whoever may read gets to see the value, so it must not be a secret. */
    public AuditedChange detail(String name, @Nullable Object value) {
        if (value != null && details.size() < MOST_DETAILS) {
            String text = value instanceof String string ? string : Json.write(value);
            details.putIfAbsent(cut(name), text.length() > LONGEST_TEXT ? cut(text) : value);
        }
        return this;
    }

    /** Names a write of a whole definition by what it did. The document stays out of the list, since it can hold keys. */
    public void defined(AppliedChange applied) {
        Kind kind = applied.change().kind();
        Outcome outcome = applied.outcome();
        String verb = outcome instanceof Outcome.Created
                ? "create"
                : outcome instanceof Outcome.Deleted ? "delete" : "change";
        describe(
                verb + "-" + kind.spelling(),
                kind.plural() + "/" + applied.change().name());
        showsBody = false;
        madeVersion(applied);
    }

    /** Adds the version that a write has made, or withdraws the change if it made none. */
    public void madeVersion(AppliedChange applied) {
        if (applied.outcome().isChange()) {
            details.remove("version");
            applied.outcome().inForce().ifPresent(now -> detail("version", now.version()));
        } else {
            withdraw();
        }
    }

    /** Says that nothing was changed after all. */
    public void withdraw() {
        withdrawn = true;
    }

    /** Names the change, where its route's method and path do not say what it was. */
    public void describe(String newOperation, String newTarget) {
        operation = newOperation;
        target = cut(newTarget);
    }

    void addBody(@Nullable Object document) {
        if (showsBody && document instanceof Map<?, ?> properties) {
            properties.forEach((name, value) -> detail(String.valueOf(name), value));
        }
    }

    boolean isWithdrawn() {
        return withdrawn;
    }

    AuditEntry toEntry(AuditEntry.Phase phase) {
        return new AuditEntry(id, time, author, operation, target, new LinkedHashMap<>(details), phase);
    }

    private static String cut(String text) {
        return text.codePointCount(0, text.length()) <= LONGEST_TEXT
                ? text
                : text.substring(0, text.offsetByCodePoints(0, LONGEST_TEXT)) + "…";
    }
}
