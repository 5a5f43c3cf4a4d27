package io.meerkat.service.database;

/**
 * A service's tables: the Flyway migrations in {@code db/NAME/} on the class path ({@code V1__what.sql} and so on), with
 * a history table of their own. They are applied before any bean can reach the database.
 *
 * <pre>{@code
 * @Bean
 * static Schema producerSchema() {
 *     return new Schema("producer");
 * }
 * }</pre>
 */
public record Schema(String name) {}
