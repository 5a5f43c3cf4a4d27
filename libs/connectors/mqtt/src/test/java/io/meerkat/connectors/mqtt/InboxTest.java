package io.meerkat.connectors.mqtt;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class InboxTest {
    private static final int SMALL = 1;
    private static final int LARGE = 3 << 20;

    private final Inbox inbox = new Inbox(2);

    private void add(int bytes, int... packets) {
        IntStream.of(packets)
                .forEach(packet -> inbox.add(
                        new ReceivedMessage("t", new byte[bytes], null, false, packet, false, null, () -> {})));
    }

    private List<Integer> takeAll() {
        return Stream.generate(inbox::poll)
                .takeWhile(Optional::isPresent)
                .map(message -> message.orElseThrow().packet())
                .toList();
    }

    @Test
    void itHandsOutFewerThanTwoWindowsBeyondWhatTheBrokerHasConfirmed() {
        add(SMALL, 1, 2, 3, 4, 5, 6);
        assertThat(takeAll()).containsExactly(1, 2, 3);

        inbox.confirm(2);

        assertThat(takeAll()).containsExactly(4, 5);
    }

    @Test
    void afterTheEndOnlyWhatCannotBeDoubledIsLeft() {
        add(SMALL, 1, 2, 3, 4, 0, 5);

        inbox.close();

        assertThat(takeAll()).containsExactly(1, 2, 3, 0);
    }

    @Test
    void whenFullItStopsTheReadingAndDropsOnlyQos0() {
        add(LARGE, 1, 2, 3, 0);
        assertThat(inbox.wantsMore()).isFalse();

        assertThat(inbox.poll()).isPresent();

        assertThat(inbox.wantsMore()).isTrue();
        assertThat(takeAll()).containsExactly(2, 3);
        assertThat(inbox.dropped()).isEqualTo(1);
    }

    @Test
    void toReachAConfirmationItSkipsWhatHasNoRoomAndAllAfterThat() {
        add(SMALL, 1, 2, 3);
        add(LARGE, 4, 5, 6);
        assertThat(takeAll()).containsExactly(1, 2, 3);
        assertThat(inbox.wantsMore()).isTrue();
        add(SMALL, 7);

        inbox.confirm(3);
        assertThat(takeAll()).containsExactly(4, 5, 6);
        add(SMALL, 8);

        assertThat(inbox.isSpentAfter(5)).isFalse();
        assertThat(inbox.isSpentAfter(6)).isTrue();
    }
}
