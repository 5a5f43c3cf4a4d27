package io.meerkat.producer.history;

import io.meerkat.jpa.HistoryIndexes;
import io.meerkat.messages.execution.Execution;
import io.meerkat.messages.execution.ExecutionStatus;
import io.meerkat.model.value.Json;
import jakarta.persistence.Column;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import org.hibernate.annotations.Immutable;
import org.springframework.data.domain.Persistable;

/** A row of the history. {@code state} is the whole execution as JSON, and the other columns serve to find it. */
@SuppressWarnings("UnusedVariable") // Hibernate reads the fields.
@Entity
@Immutable
@Table(name = "producer_execution")
final class ExecutionEntity implements Persistable<Long> {
    /** How many row numbers one {@linkplain HistoryIndexes part} of the table has, as in the migration that defines {@code part}. */
    static final long PART_SIZE = 32_768;

    @Id
    private long seq;

    /** The database computes this from {@code seq}. */
    @Column(insertable = false)
    private long part;

    @Column(name = "id")
    private String executionId = "";

    private String actionName = "";
    private String ruleName = "";
    private String keyDigest = "";
    private String compositeId = "";
    private String status = "";
    private long changedAt;

    /** Without the annotation, Hibernate would copy an array to see whether it changes. */
    @Immutable
    private byte[] state = {};

    /** Hibernate needs this constructor. */
    ExecutionEntity() {}

    ExecutionEntity(HistoryRow row) {
        Execution execution = row.execution();
        seq = row.seq();
        executionId = execution.id();
        actionName = execution.action();
        ruleName = execution.cause().rule();
        keyDigest = HistoryIndexes.digestOf(execution.cause().key());
        compositeId = execution.cause().compositeId();
        status = row.status().name();
        changedAt = row.changedAt();
        state = Json.MAPPER.writeValueAsBytes(execution);
    }

    HistoryRow toRow() {
        return new HistoryRow(
                seq, changedAt, ExecutionStatus.valueOf(status), Json.MAPPER.readValue(state, Execution.class));
    }

    @Override
    public Long getId() {
        return seq;
    }

    /** A row is replaced and never updated, so saving one need not look for it first. */
    @Override
    public boolean isNew() {
        return true;
    }
}
