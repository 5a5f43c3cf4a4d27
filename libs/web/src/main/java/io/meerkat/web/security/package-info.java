/** Who may call a service: anyone on the same machine, or the holders of its tokens. */
@NullMarked
package io.meerkat.web.security;

import org.jspecify.annotations.NullMarked;
