package io.meerkat.bus.rabbit;

import static org.assertj.core.api.Assertions.assertThat;

import io.meerkat.bus.protocol.SendBuffer;
import io.meerkat.bus.protocol.SendBuffer.Message;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Four messages, of which three are sent. */
class UnconfirmedMessagesTest {
    private final UnconfirmedMessages backlog = new UnconfirmedMessages();

    @BeforeEach
    void send() {
        var sendBuffer = new SendBuffer();
        for (int tag = 1; tag <= 4; tag++) {
            assertThat(sendBuffer.add(new byte[0], backlog::add)).isNotDone();
        }
        List.of(1, 2, 3).forEach(backlog::next);
    }

    @Test
    void aRefusedTailIsSentAgainInOrder() {
        backlog.confirm(1, false);
        backlog.refuse(2, false);
        assertThat(backlog.hasNext()).isFalse();
        assertThat(backlog.awaitsNewChannel()).isFalse();
        backlog.refuse(3, true);

        assertThat(backlog.awaitsNewChannel()).isTrue();
        assertThat(backlog.rewind()).isEmpty();
        assertThat(sequences(backlog.removeWhile(message -> true))).containsExactly(2L, 3L, 4L);
    }

    @Test
    void aRefusedMessageFailsIfALaterOneWasStored() {
        backlog.refuse(1, false);
        assertThat(sequences(backlog.confirm(2, true))).containsExactly(2L);
        backlog.refuse(3, false);

        assertThat(sequences(backlog.rewind())).containsExactly(1L);
        assertThat(sequences(backlog.removeWhile(message -> true))).containsExactly(3L, 4L);
    }

    @Test
    void aRefusedMessageFailsIfALaterOneWasNeverAnswered() {
        backlog.refuse(message -> message.stamp().sequence() == 2);

        assertThat(sequences(backlog.rewind())).containsExactly(2L);
        assertThat(sequences(backlog.removeWhile(message -> true))).containsExactly(1L, 3L, 4L);
    }

    private static List<Long> sequences(List<Message> messages) {
        return messages.stream().map(message -> message.stamp().sequence()).toList();
    }
}
