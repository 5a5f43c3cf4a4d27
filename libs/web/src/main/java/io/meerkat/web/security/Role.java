package io.meerkat.web.security;

/** What a caller may do. */
enum Role {
    ADMIN,
    INGEST,
    READ
}
