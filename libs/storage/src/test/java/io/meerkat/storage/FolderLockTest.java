package io.meerkat.storage;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The embedded bus's tests try the lock from a second process. */
class FolderLockTest {
    @TempDir
    Path folder;

    private void assertInUse() {
        assertThatThrownBy(() -> FolderLock.acquire(folder.resolve("data/../data")))
                .isInstanceOf(FolderLock.InUseException.class);
    }

    @Test
    void aFolderHasOneHolderByAnyPathAndAFormerHolderCannotReleaseIt() throws IOException {
        FolderLock first = FolderLock.acquire(folder.resolve("data"));
        assertInUse();
        first.close();

        try (FolderLock second = FolderLock.acquire(folder.resolve("data"))) {
            first.close();
            assertInUse();
        }
    }
}
