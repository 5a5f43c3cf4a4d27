package io.meerkat.web.security;

import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;

/** Whoever sent the request that this thread is serving. */
public final class CurrentCaller {
    private CurrentCaller() {}

    /** Also true of a local caller at a site with no tokens. False on any thread but a request's. */
    public static boolean isAdmin() {
        Authentication caller = SecurityContextHolder.getContext().getAuthentication();
        return caller != null
                && caller.getAuthorities().stream()
                        .anyMatch(authority -> Role.ADMIN.name().equals(authority.getAuthority()));
    }
}
