/** What a process does about a full disk and a failed or damaged database, and how it tells of them. */
@NullMarked
package io.meerkat.service.recovery;

import org.jspecify.annotations.NullMarked;
