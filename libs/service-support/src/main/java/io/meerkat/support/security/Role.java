package io.meerkat.support.security;

/** What a caller may do. */
enum Role {
    ADMIN,
    INGEST,
    READ
}
