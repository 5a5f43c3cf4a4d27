package io.meerkat.service.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.service.recovery.DiskWatch.Room;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DiskWatchTest {
    @ParameterizedTest(name = "{0} MiB free of {1}, after {2}: {3}")
    @CsvSource(textBlock = """
            257, 1000000, ENOUGH, ENOUGH
            255, 32000,   ENOUGH, LITTLE
            300, 32000,   LITTLE, LITTLE
            321, 32000,   NONE,   ENOUGH
            60,  1000,    ENOUGH, ENOUGH
            40,  1000,    ENOUGH, LITTLE
            0,   1000,    ENOUGH, NONE
            0,   0,       ENOUGH, ENOUGH
            """)
    void aDiskIsNearlyFullOnlyIfLittleIsFreeBothInBytesAndInProportion(long free, long total, Room before, Room now) {
        assertThat(DiskWatch.roomOf(free << 20, total << 20, before)).isEqualTo(now);
    }
}
